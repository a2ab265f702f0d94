#include "tests/builtins/reference/scalar_type.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tuff::test {
namespace {

int greatestExponent(const ScalarType& type) { return (1 << (type.bits - type.precision - 1)) - 1; }

template <class Visitor>
void withHostFloat(const ScalarType& type, Visitor visit) {
  if (type.bits == 16) visit(_Float16());
  if (type.bits == 32) visit(float());
  if (type.bits == 64) visit(double());
}

}  // namespace

const RoundingMode nearestEven{"_rte", nearbyintl}, towardZero{"_rtz", truncl}, upward{"_rtp", ceill},
    downward{"_rtn", floorl};

const ScalarType charType{"char", 8}, ucharType{"uchar", 8, false}, shortType{"short", 16},
    ushortType{"ushort", 16, false}, intType{"int", 32}, uintType{"uint", 32, false}, longType{"long", 64},
    ulongType{"ulong", 64, false};
const ScalarType halfType{"half", 16, true, 11}, floatType{"float", 32, true, 24}, doubleType{"double", 64, true, 53};

Number ScalarType::least() const { return isFloat() ? -greatest() : isSigned ? -greatest() - 1 : 0; }

Number ScalarType::greatest() const {
  return isFloat() ? ldexpl(1 - ldexpl(1, -precision), greatestExponent(*this) + 1) : ldexpl(1, bits - isSigned) - 1;
}

Number ScalarType::leastNormal() const { return ldexpl(1, 1 - greatestExponent(*this)); }

Number ScalarType::ulp(Number value) const {
  return ldexpl(1, ilogbl(std::max(fabsl(value), leastNormal())) + 1 - precision);
}

Number ScalarType::round(Number value, const RoundingMode& mode) const {
  if (!std::isfinite(value)) return value;
  const Number rounded = mode.toWhole(value / ulp(value)) * ulp(value);
  if (fabsl(rounded) <= greatest()) return rounded;
  const bool roundsInward = mode.toWhole(copysignl(0.75, value)) == 0;
  return copysignl(roundsInward ? greatest() : INFINITY, value);
}

Number ScalarType::wrap(__int128 value) const {
  const auto low = Number(static_cast<uint64_t>(value) << (64 - bits) >> (64 - bits));
  return low > greatest() ? low - ldexpl(1, bits) : low;
}

Numbers ScalarType::decode(const std::vector<std::byte>& bytes) const {
  Numbers values;
  for (size_t offset = 0; offset < bytes.size(); offset += bits / 8) {
    const auto read = [&](auto value) {
      std::memcpy(&value, &bytes[offset], bits / 8);
      return value;
    };
    if (isFloat())
      withHostFloat(*this, [&](auto zero) { values.push_back(double(read(zero))); });
    else
      values.push_back(wrap(read(uint64_t())));
  }
  return values;
}

std::vector<std::byte> ScalarType::encode(const Numbers& values) const {
  std::vector<std::byte> bytes(values.size() * bits / 8);
  for (size_t index = 0; index < values.size(); ++index) {
    const auto write = [&](auto value) { std::memcpy(&bytes[index * bits / 8], &value, bits / 8); };
    if (isFloat())
      withHostFloat(*this, [&](auto zero) { write(decltype(zero)(double(values[index]))); });
    else
      write(static_cast<__int128>(values[index]));
  }
  return bytes;
}

Numbers ScalarType::edgeValues() const {
  if (isFloat())
    return {0, -0.0L, 1, -1, 0.5, -2.5, leastNormal(), ulp(0), least(), greatest(), INFINITY, -INFINITY, NAN};
  return {0, 1, 2, wrap(-1), wrap(-2), least(), least() + 1, greatest() - 1, greatest(), ldexpl(1, bits / 2)};
}

Numbers ScalarType::samples(size_t randomCount) const {
  Numbers values = edgeValues();
  for (int exponent = 0; exponent <= 64; ++exponent) {
    const Number power = ldexpl(1, exponent);
    const Number step = isFloat() ? ulp(power) : 1;
    for (const Number value : {power - step, power - 0.5L, power, power + 0.5L, power + step, power + 3 * step})
      for (const Number signedValue : {value, -value})
        values.push_back(isFloat() ? round(signedValue) : wrap(static_cast<__int128>(signedValue)));
  }
  for (const Number value : decode(randomValues<std::byte>(randomCount * bits / 8))) values.push_back(value);
  return values;
}

std::vector<ScalarType> integerTypes() {
  return {charType, ucharType, shortType, ushortType, intType, uintType, longType, ulongType};
}

ScalarType integerType(int bits, bool isSigned) {
  const auto types = integerTypes();
  return *std::ranges::find_if(types, [=](const auto& type) { return type.bits == bits && type.isSigned == isSigned; });
}

std::vector<ScalarType> floatTypes(const TestDevice& device) {
  std::vector types{floatType};
  if (device.has("cl_khr_fp64")) types.push_back(doubleType);
  if (device.has("cl_khr_fp16")) types.push_back(halfType);
  return types;
}

std::vector<ScalarType> allTypes(const TestDevice& device) {
  std::vector types = integerTypes();
  for (const ScalarType& type : floatTypes(device)) types.push_back(type);
  return types;
}

bool mayFlush(const TestDevice& device, const ScalarType& type, Number value) {
  if (!type.isFloat() || value == 0 || !(fabsl(value) < type.leastNormal())) return false;
  const cl_device_info configuration = type.bits == 64 ? CL_DEVICE_DOUBLE_FP_CONFIG : CL_DEVICE_SINGLE_FP_CONFIG;
  return type.bits > 16 && (device.info<cl_device_fp_config>(configuration) & CL_FP_DENORM) == 0;
}

std::string declareAsT(const ScalarType& type) {
  std::string lines = "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n";
  for (const char* width : {"", "2", "3", "4", "8", "16"})
    lines += fmt::format("typedef {0}{1} T{1};\n", type.name, width);
  return lines;
}

}  // namespace tuff::test

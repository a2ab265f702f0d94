#include "conformance/accuracy/format.hpp"

#include <bit>
#include <cmath>
#include <cstring>

namespace accuracy {

double Format::fromBits(uint64_t bits) const {
  switch (bytes) {
    case 2:  return std::bit_cast<_Float16>(static_cast<uint16_t>(bits));
    case 4:  return std::bit_cast<float>(static_cast<uint32_t>(bits));
    default: return std::bit_cast<double>(bits);
  }
}

uint64_t Format::toBits(long double value) const {
  switch (bytes) {
    case 2:  return std::bit_cast<uint16_t>(static_cast<_Float16>(value));
    case 4:  return std::bit_cast<uint32_t>(static_cast<float>(value));
    default: return std::bit_cast<uint64_t>(static_cast<double>(value));
  }
}

double Format::leastNormal() const { return std::ldexp(1.0, 1 - maxExponent); }

std::vector<uint8_t> Format::pack(std::span<const double> values) const {
  std::vector<uint8_t> buffer(values.size() * bytes);
  for (size_t index = 0; index < values.size(); ++index) {
    const uint64_t bits = toBits(values[index]);
    std::memcpy(&buffer[index * bytes], &bits, bytes);
  }
  return buffer;
}

std::vector<double> Format::unpack(std::span<const uint8_t> buffer) const {
  std::vector<double> values(buffer.size() / bytes);
  for (size_t index = 0; index < values.size(); ++index) {
    uint64_t bits = 0;
    std::memcpy(&bits, &buffer[index * bytes], bytes);
    values[index] = fromBits(bits);
  }
  return values;
}

}  // namespace accuracy

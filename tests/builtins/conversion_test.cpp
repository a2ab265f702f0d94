#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tests/builtins/reference/componentwise.hpp"

namespace tuff::test {
namespace {

std::vector<RoundingMode> modesWithDefault(const RoundingMode& implied) {
  return {{"", implied.toWhole}, nearestEven, towardZero, upward, downward};
}

std::vector<Expression> conversionsToFloat(const ScalarType& target) {
  std::vector<Expression> expressions;
  for (const RoundingMode& mode : modesWithDefault(nearestEven))
    expressions.push_back({fmt::format("convert_{}${}(a)", target.name, mode.suffix), target,
                           [=](Operands x) { return target.round(x.a, mode); }});
  return expressions;
}

std::vector<Expression> saturatingConversions(const ScalarType& target) {
  std::vector<Expression> expressions;
  for (const RoundingMode& mode : modesWithDefault(towardZero))
    expressions.push_back({fmt::format("convert_{}$_sat{}(a)", target.name, mode.suffix), target, [=](Operands x) {
                             return std::isnan(x.a) ? 0
                                                    : std::clamp(mode.toWhole(x.a), target.least(), target.greatest());
                           }});
  return expressions;
}

/// Values on and next to the midpoints between numbers of `narrow`, where rounding twice would show.
Numbers nearMidpoints(const ScalarType& type, const ScalarType& narrow) {
  Numbers values;
  for (const Number below : narrow.samples(100)) {
    if (!std::isfinite(below)) continue;
    const Number midpoint = below + narrow.ulp(below) / 2;
    if (!type.isFloat() && (midpoint <= type.least() || midpoint >= type.greatest())) continue;
    for (const int side : {-1, 0, 1})
      values.push_back(type.isFloat() ? type.round(midpoint + side * type.ulp(midpoint))
                                      : truncl(midpoint) + side + 0.0L);
  }
  return values;
}

std::vector<Operands> conversionInputs(const ScalarType& type) {
  Numbers values = type.samples(200);
  for (const ScalarType& narrow : {halfType, floatType, doubleType})
    std::ranges::copy(nearMidpoints(type, narrow), std::back_inserter(values));
  return asFirstOperands(type.decode(type.encode(values)));
}

TEST_CASE("conversions to floating point round as their names say") {
  const TestDevice device = GENERATE(everyDevice());
  for (const ScalarType& source : allTypes(device)) {
    std::vector<Expression> expressions;
    for (const ScalarType& target : floatTypes(device))
      std::ranges::copy(conversionsToFloat(target), std::back_inserter(expressions));
    checkComponentwise(device, source, source.isSigned ? 2 : 1, conversionInputs(source), expressions);
  }
}

TEST_CASE("saturating conversions clamp, round as their names say, and take NaN to zero") {
  const TestDevice device = GENERATE(everyDevice());
  for (const ScalarType& source : allTypes(device)) {
    std::vector<Expression> expressions;
    for (const ScalarType& target : integerTypes())
      std::ranges::copy(saturatingConversions(target), std::back_inserter(expressions));
    checkComponentwise(device, source, source.isSigned ? 2 : 1, asFirstOperands(source.samples(200)), expressions);
  }
}

TEST_CASE("conversions without saturation round floats and wrap integers") {
  const TestDevice device = GENERATE(everyDevice());
  std::vector<Expression> rounding;
  std::vector<Expression> wrapping;
  for (const ScalarType& target : integerTypes()) {
    for (const RoundingMode& mode : modesWithDefault(towardZero)) {
      const std::string text = fmt::format("convert_{}${}(a)", target.name, mode.suffix);
      rounding.push_back({text, target, [=](Operands x) { return mode.toWhole(x.a); }});
      wrapping.push_back({text, target, [=](Operands x) { return target.wrap(__int128(x.a)); }});
    }
  }
  checkComponentwise(device, floatType, 4, asFirstOperands({0, 0.25, 0.5, 1.5, 2.5, 2.75, 100, 126.5}), rounding);
  checkComponentwise(device, intType, 4, asFirstOperands(intType.samples(20)), wrapping);
}

TEST_CASE("vstore_half rounds once, as its name says, and needs no extension") {
  const TestDevice device = GENERATE(everyDevice());
  for (const ScalarType& source : floatTypes(device)) {
    if (source.bits == 16) continue;
    Numbers values;
    for (const Operands& x : conversionInputs(source))
      if (!mayFlush(device, source, x.a)) values.push_back(x.a);
    for (const RoundingMode& mode : modesWithDefault(nearestEven)) {
      std::vector<std::byte> halves(2 * values.size());
      device
          .build(fmt::format("kernel void k(global half* out, global {}* in) {{"
                             "  vstore_half{}(in[get_global_id(0)], get_global_id(0), out); }}",
                             source.name, mode.suffix))
          .run("k", {.global = {values.size()}}, halves, source.encode(values));
      CAPTURE(source.name, mode.suffix);
      CHECK(std::ranges::equal(halfType.decode(halves), values, [&](Number stored, Number value) {
        return agrees(device, halfType, stored, halfType.round(value, mode));
      }));
    }
  }
}

TEST_CASE("vload_half is exact for every half") {
  const TestDevice device = GENERATE(everyDevice());
  std::vector<std::byte> halves;
  for (unsigned bits = 0; bits <= 0xFFFF; ++bits) halves.insert(halves.end(), {std::byte(bits), std::byte(bits >> 8)});
  const auto floats = device.run<cl_float>(
      "kernel void k(global float* out, global half* in) { size_t i = get_global_id(0); out[i] = vload_half(i, in); }",
      {.global = {0x10000}}, halves);
  CHECK(std::ranges::equal(floats, halfType.decode(halves),
                           [&](Number x, Number y) { return agrees(device, floatType, x, y); }));
}

}  // namespace
}  // namespace tuff::test

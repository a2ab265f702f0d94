#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "tests/builtins/reference/componentwise.hpp"

namespace tuff::test {
namespace {

using Wide = __int128;

uint64_t bitsOf(const ScalarType& type, Number value) {
  return static_cast<uint64_t>(integerType(type.bits, false).wrap(Wide(value)));
}

/// The product of two ulongs needs all 128 bits, so it is unsigned.
Wide highProduct(const ScalarType& type, Operands x) {
  if (type.isSigned) return Wide(x.a) * Wide(x.b) >> type.bits;
  return Wide(static_cast<unsigned __int128>(x.a) * static_cast<unsigned __int128>(x.b) >> type.bits);
}

std::vector<Expression> arithmetic(const ScalarType& type) {
  const ScalarType magnitude = integerType(type.bits, false);
  const auto saturate = [=](Number value) { return std::clamp(value, type.least(), type.greatest()); };
  const auto multiplyAdd = [=](Operands x) {
    return saturate(fabsl(x.a * x.b) > 0x1p100L ? x.a * x.b : Number(Wide(x.a) * Wide(x.b) + Wide(x.c)));
  };
  return {
      {"abs(a)", magnitude, [](Operands x) { return fabsl(x.a); }},
      {"abs_diff(a, b)", magnitude, [](Operands x) { return fabsl(x.a - x.b); }},
      {"add_sat(a, b)", type, [=](Operands x) { return saturate(x.a + x.b); }},
      {"sub_sat(a, b)", type, [=](Operands x) { return saturate(x.a - x.b); }},
      {"hadd(a, b)", type, [](Operands x) { return (Wide(x.a) + Wide(x.b)) >> 1; }},
      {"rhadd(a, b)", type, [](Operands x) { return (Wide(x.a) + Wide(x.b) + 1) >> 1; }},
      {"min(a, b)", type, [](Operands x) { return std::min(x.a, x.b); }},
      {"max(a, b)", type, [](Operands x) { return std::max(x.a, x.b); }},
      {"clamp(a, min(b, c), max(b, c))", type,
       [](Operands x) { return std::clamp(x.a, std::min(x.b, x.c), std::max(x.b, x.c)); }},
      {"mul_hi(a, b)", type, [=](Operands x) { return highProduct(type, x); }},
      {"mad_hi(a, b, c)", type, [=](Operands x) { return type.wrap(highProduct(type, x) + Wide(x.c)); }},
      {"mad_sat(a, b, c)", type, multiplyAdd},
  };
}

std::vector<Expression> bitwise(const ScalarType& type, int width) {
  const auto rotate = [=](Operands x) {
    const Wide shifted = Wide(bitsOf(type, x.a)) << bitsOf(type, x.b) % type.bits;
    return type.wrap(shifted | shifted >> type.bits);
  };
  const auto select = [=](Operands x) {
    return (width == 1 ? x.c != 0 : bitsOf(type, x.c) >> (type.bits - 1)) ? x.b : x.a;
  };
  std::vector<Expression> expressions{
      {"clz(a)", type, [=](Operands x) { return type.bits - std::bit_width(bitsOf(type, x.a)); }},
      {"ctz(a)", type, [=](Operands x) { return std::min(type.bits, std::countr_zero(bitsOf(type, x.a))); }},
      {"popcount(a)", type, [=](Operands x) { return std::popcount(bitsOf(type, x.a)); }},
      {"rotate(a, b)", type, rotate},
      {"select(a, b, c)", type, select},
      {"bitselect(a, b, c)", type, [](Operands x) { return (Wide(x.a) & ~Wide(x.c)) | (Wide(x.b) & Wide(x.c)); }},
  };
  if (type.bits < 64)
    expressions.push_back({fmt::format("upsample(a, as_{}$(b))", integerType(type.bits, false).name),
                           integerType(2 * type.bits, type.isSigned),
                           [=](Operands x) { return ldexpl(x.a, type.bits) + bitsOf(type, x.b); }});
  if (type.bits == 32)
    expressions.push_back({"mad24(a >> 8, b >> 8, c) - mul24(a >> 9, b >> 9)", type, [=](Operands x) {
                             const auto product = [=](int shift) {
                               return (Wide(x.a) >> shift) * (Wide(x.b) >> shift);
                             };
                             return type.wrap(product(8) + Wide(x.c) - product(9));
                           }});
  return expressions;
}

std::vector<Expression> bitFields(const ScalarType& type, int offset, int count) {
  const Wide mask = (Wide(1) << count) - 1;
  const auto field = [=](Operands x) { return Wide(x.a) >> offset & mask; };
  const std::string place = fmt::format("{}, {}", offset, count);
  return {
      {"bitfield_insert(a, b, " + place + ")", type,
       [=](Operands x) { return type.wrap((Wide(x.a) & ~(mask << offset)) | (Wide(x.b) & mask) << offset); }},
      {"bitfield_extract_unsigned(a, " + place + ")", integerType(type.bits, false), field},
      {"bitfield_extract_signed(a, " + place + ")", integerType(type.bits, true),
       [=](Operands x) { return field(x) > mask / 2 ? field(x) - mask - 1 : field(x); }},
  };
}

TEST_CASE("integer functions are exact for every type") {
  const TestDevice device = GENERATE(everyDevice());
  const int width = GENERATE(1, 3);
  for (const ScalarType& type : integerTypes()) {
    auto expressions = arithmetic(type);
    std::ranges::copy(bitwise(type, width), std::back_inserter(expressions));
    checkComponentwise(device, type, width, triplesOf(type, 500), expressions);
  }
}

TEST_CASE("bit fields may be empty, partial or whole, and bits reverse") {
  const TestDevice device = GENERATE(everyDevice());
  for (const ScalarType& type : {charType, ushortType, intType, ulongType}) {
    std::vector<Expression> expressions{{"bit_reverse(a)", type, [=](Operands x) {
                                           uint64_t reversed = 0;
                                           for (int bit = 0; bit < type.bits; ++bit)
                                             reversed = reversed << 1 | (bitsOf(type, x.a) >> bit & 1);
                                           return type.wrap(reversed);
                                         }}};
    for (const auto& [offset, count] : {std::pair{0, 0}, {type.bits, 0}, {0, type.bits}, {2, 5}, {type.bits - 3, 3}})
      std::ranges::copy(bitFields(type, offset, count), std::back_inserter(expressions));
    checkComponentwise(device, type, 2, triplesOf(type, 100), expressions);
  }
}

TEST_CASE("integer dot products extend each side by its own signedness, and saturate") {
  const TestDevice device = GENERATE(everyDevice());
  const auto dot = [](Operands x, const ScalarType& left, const ScalarType& right) {
    Number sum = 0;
    for (const int shift : {0, 8, 16, 24}) sum += left.wrap(Wide(x.a) >> shift) * right.wrap(Wide(x.b) >> shift);
    return sum;
  };
  std::vector<Expression> expressions;
  for (const ScalarType& left : {charType, ucharType}) {
    for (const ScalarType& right : {charType, ucharType}) {
      const ScalarType type = integerType(32, left.isSigned || right.isSigned);
      const auto plain = [=](Operands x) { return dot(x, left, right); };
      const auto saturated = [=](Operands x) {
        return std::clamp(plain(x) + type.wrap(Wide(x.c)), type.least(), type.greatest());
      };
      const auto vectors = fmt::format("as_{}4(a), as_{}4(b)", left.name, right.name);
      const auto packed = fmt::format("4x8packed_{}{}_{}", "us"[left.isSigned], "us"[right.isSigned], type.name);
      expressions.push_back({fmt::format("dot({})", vectors), type, plain});
      expressions.push_back({fmt::format("dot_{}(a, b)", packed), type, plain});
      expressions.push_back({fmt::format("dot_acc_sat({}, as_{}(c))", vectors, type.name), type, saturated});
      expressions.push_back({fmt::format("dot_acc_sat_{}(a, b, as_{}(c))", packed, type.name), type, saturated});
    }
  }
  checkComponentwise(device, uintType, 1, triplesOf(uintType, 200), expressions);
}

TEST_CASE("Clang's checked arithmetic finds carries, borrows and overflow") {
  const TestDevice device = GENERATE(everyDevice());
  for (const ScalarType& type : {uintType, ulongType}) {
    const auto overflows = [=](Number exact) { return exact < type.least() || exact > type.greatest(); };
    const auto check = [](const char* name) {
      return fmt::format("({{ T r; (int)__builtin_{}_overflow(a, b, &r); }})", name);
    };
    checkComponentwise(device, type, 1, triplesOf(type, 100),
                       {{check("add"), intType, [=](Operands x) { return overflows(x.a + x.b); }},
                        {check("sub"), intType, [=](Operands x) { return overflows(x.a - x.b); }},
                        {check("mul"), intType, [=](Operands x) { return overflows(x.a * x.b); }}});
  }
}

TEST_CASE("any and all test the top bits") {
  const TestDevice device = GENERATE(everyDevice());
  checkComponentwise(
      device, shortType, 1, triplesOf(shortType, 50),
      {{"any((T3)(a, b, c))", intType, [](Operands x) { return x.a < 0 || x.b < 0 || x.c < 0; }},
       {"all((T16)((T8)a, (T4)b, (T4)c))", intType, [](Operands x) { return x.a < 0 && x.b < 0 && x.c < 0; }},
       {"any(a)", intType, [](Operands x) { return x.a < 0; }}});
}

}  // namespace
}  // namespace tuff::test

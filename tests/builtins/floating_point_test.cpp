// The common, relational and geometric functions.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tests/builtins/reference/componentwise.hpp"

namespace tuff::test {
namespace {

/// Triples between `least` and `limit`.
std::vector<Operands> moderateTriples(const ScalarType& type, double least, double limit) {
  const auto values = randomValues<double>(600, least, limit);
  std::vector<Operands> triples;
  for (size_t index = 0; index < values.size(); index += 3)
    triples.push_back({type.round(values[index]), type.round(values[index + 1]), type.round(values[index + 2])});
  return triples;
}

Number lengthOf(Operands x) { return sqrtl(x.a * x.a + x.b * x.b + x.c * x.c); }

/// The first component of normalize((T3)(a, b, c)), with the special cases of the specification.
Number normalised(Operands x) {
  if (std::isnan(lengthOf(x))) return NAN;
  if (std::isinf(lengthOf(x)))
    for (Number* component : {&x.a, &x.b, &x.c}) *component = copysignl(std::isinf(*component), *component);
  return lengthOf(x) == 0 ? x.a : x.a / lengthOf(x);
}

TEST_CASE("relational functions give 1 for a scalar and all ones for a vector") {
  const TestDevice device = GENERATE(everyDevice());
  const int width = GENERATE(1, 4);
  for (const ScalarType& type : floatTypes(device)) {
    const std::pair<const char*, std::function<bool(Operands)>> predicates[] = {
        {"isnan(a)", [](Operands x) { return std::isnan(x.a); }},
        {"isinf(a)", [](Operands x) { return std::isinf(x.a); }},
        {"isfinite(a)", [](Operands x) { return std::isfinite(x.a); }},
        {"isnormal(a)", [=](Operands x) { return std::isfinite(x.a) && fabsl(x.a) >= type.leastNormal(); }},
        {"signbit(a)", [](Operands x) { return std::signbit(x.a); }},
        {"isequal(a, b)", [](Operands x) { return x.a == x.b; }},
        {"isnotequal(a, b)", [](Operands x) { return x.a != x.b; }},
        {"isgreaterequal(a, b)", [](Operands x) { return x.a >= x.b; }},
        {"isless(a, b)", [](Operands x) { return x.a < x.b; }},
        {"islessgreater(a, b)", [](Operands x) { return std::islessgreater(x.a, x.b); }},
        {"isunordered(a, b)", [](Operands x) { return std::isunordered(x.a, x.b); }},
    };
    std::vector<Expression> expressions;
    for (const auto& [text, holds] : predicates)
      expressions.push_back({text, width == 1 ? intType : integerType(type.bits, true),
                             [=](Operands x) { return holds(x) * (width == 1 ? 1 : -1); }});
    checkComponentwise(device, type, width, triplesOf(type, 100), expressions);
  }
}

TEST_CASE("sign, step and the selections handle zeros, infinities and NaN") {
  const TestDevice device = GENERATE(everyDevice());
  for (const ScalarType& type : floatTypes(device)) {
    checkComponentwise(device, type, 3, triplesOf(type, 100),
                       {{"sign(a)", type, [](Operands x) { return std::isnan(x.a) ? 0 : copysignl(x.a != 0, x.a); }},
                        {"step(a, b)", type, [](Operands x) { return !(x.b < x.a); }},
                        {"select(a, b, isless(c, (T$)1))", type, [](Operands x) { return x.c < 1 ? x.b : x.a; }},
                        {"bitselect(a, b, (T$)(T)-0.0f)", type, [](Operands x) { return copysignl(x.a, x.b); }},
                        {"clamp(a, (T)1, (T)2)", type, [](Operands x) { return fminl(fmaxl(x.a, 1), 2); }}});
  }
}

TEST_CASE("common functions and products are accurate") {
  const TestDevice device = GENERATE(everyDevice());
  const auto smoothstep = [](Operands x) {
    const Number t = std::clamp<Number>((x.a - 0.25) / 0.5, 0, 1);
    return t * t * (3 - 2 * t);
  };
  for (const ScalarType& type : floatTypes(device)) {
    checkComponentwise(
        device, type, 1, moderateTriples(type, 0.125, 1),
        {{"degrees(a)", type, [](Operands x) { return x.a * 180 / M_PIl; }, 2},
         {"radians(a)", type, [](Operands x) { return x.a * M_PIl / 180; }, 2},
         {"max(a, b)", type, [](Operands x) { return std::max(x.a, x.b); }},
         {"min(a, b)", type, [](Operands x) { return std::min(x.a, x.b); }},
         {"mix(a, b, c)", type, [](Operands x) { return x.a + (x.b - x.a) * x.c; }, 8},
         {"smoothstep((T)0.25f, (T)0.75f, a)", type, smoothstep, 4},
         {"dot((T3)(a, b, c), (T3)(b, c, a))", type, [](Operands x) { return x.a * x.b + x.b * x.c + x.c * x.a; }, 3},
         {"cross((T3)(a, b, c), (T3)(-c, a, 0)).z", type, [](Operands x) { return x.a * x.a + x.b * x.c; }, 2},
         {"cross((T4)(a, b, c, 1), (T4)(c, a, -b, 1)).y", type, [](Operands x) { return x.c * x.c + x.a * x.b; }, 2},
         {"cross((T4)(a, b, c, 1), (T4)(c, a, b, 1)).w", type, [](Operands) { return 0; }},
         {"distance((T2)(a, b), (T2)(-c, 0))", type, [](Operands x) { return hypotl(x.a + x.c, x.b); }, 3}});
  }
}

TEST_CASE("length and normalize neither overflow nor underflow on the way") {
  const TestDevice device = GENERATE(everyDevice());
  for (const ScalarType& type : floatTypes(device)) {
    checkComponentwise(device, type, 1, triplesOf(type, 1000),
                       {{"length((T3)(a, b, c))", type, lengthOf, 2.75},
                        {"length(a)", type, [](Operands x) { return fabsl(x.a); }},
                        {"normalize((T4)(a, b, c, 0)).x", type, normalised, 4},
                        {"normalize(a)", type, [](Operands x) { return normalised({x.a}); }}});
  }
}

TEST_CASE("the fast geometric functions are accurate in range, and leave a zero vector alone") {
  const TestDevice device = GENERATE(everyDevice());
  auto operands = moderateTriples(floatType, -100, 100);
  operands.push_back({});
  checkComponentwise(device, floatType, 1, operands,
                     {{"fast_length((T3)(a, b, c))", floatType, lengthOf, 8},
                      {"fast_distance((T4)(a, b, 0, 1), (T4)(0, 0, c, 1))", floatType, lengthOf, 8},
                      {"fast_normalize((T3)(a, b, c)).x", floatType, normalised, 8}});
}

}  // namespace
}  // namespace tuff::test

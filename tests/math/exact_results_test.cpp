// Results for which an error bound is not enough. Zeros, infinities and NaNs are left to accuracy_test.cpp, whose judge
// takes only the exact ones.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/math/evaluate.hpp"

using namespace accuracy;
using namespace tuff::test;

namespace {

struct Case {
  Sample arguments;
  double result;
};

struct Cases {
  const char* expression;
  std::vector<Case> cases;
};

/// One kernel serves all the expressions, and z picks among them.
void checkExact(const TestDevice& device, const Format& format, const std::vector<Cases>& groups) {
  if (!supports(device, format)) return;
  std::string expression;
  std::vector<Sample> samples;
  for (size_t group = 0; group < groups.size(); ++group) {
    expression += "z == " + std::to_string(group) + " ? " + groups[group].expression + " : ";
    for (const auto& [given, result] : groups[group].cases)
      samples.push_back({given.x, given.y, double(group), given.n});
  }
  const std::vector<double> results = format.unpack(evaluate(device, expression + "0", {samples, format}, format));
  auto actual = results.begin();
  for (const Cases& group : groups) {
    for (const auto& [given, result] : group.cases) {
      INFO(format.name << ' ' << group.expression << " at " << given.x << ", " << given.y << ", " << given.n);
      CHECK(*actual++ == format.round(result));
    }
  }
}

constexpr double infinity = INFINITY;
constexpr double pi = std::numbers::pi;

}  // namespace

TEST_CASE("results that the specification prescribes are exact") {
  const TestDevice device = GENERATE(everyDevice());
  checkExact(
      device, GENERATE(halfFormat, floatFormat, doubleFormat),
      {{"cos(x)", {{{0}, 1}, {{-0.0}, 1}}},
       {"(sincos(x, &other), other)", {{{0}, 1}}},
       {"cospi(x)", {{{0}, 1}, {{1}, -1}, {{-2}, 1}}},
       {"cosh(x)", {{{0}, 1}}},
       {"exp(x)", {{{0}, 1}}},
       {"exp10(x)", {{{0}, 1}}},
       {"expm1(x)", {{{-infinity}, -1}}},
       {"tanh(x)", {{{infinity}, 1}, {{-infinity}, -1}}},
       {"erf(x)", {{{infinity}, 1}, {{-infinity}, -1}}},
       {"erfc(x)", {{{-infinity}, 2}, {{0}, 1}}},
       {"atan(x)", {{{infinity}, pi / 2}}},
       {"atanpi(x)", {{{infinity}, 0.5}, {{-infinity}, -0.5}}},
       {"atan2(x, y)",
        {{{0, -0.0}, pi}, {{-1, 0}, -pi / 2}, {{infinity, infinity}, pi / 4}, {{infinity, -infinity}, 0.75 * pi}}},
       {"atan2pi(x, y)",
        {{{-0.0, -1}, -1}, {{1, -0.0}, 0.5}, {{infinity, infinity}, 0.25}, {{-infinity, -infinity}, -0.75}}},
       {"pow(x, y)", {{{NAN, 0}, 1}, {{1, NAN}, 1}, {{-1, infinity}, 1}, {{-1, 3}, -1}}},
       {"powr(x, y)", {{{3, 0}, 1}, {{1, 1000}, 1}}},
       {"pown(x, n)", {{{.x = NAN, .n = 0}, 1}, {{.x = -1, .n = (1 << 24) + 1}, -1}}}});
}

TEST_CASE("results that programs expect to be whole numbers are") {
  const TestDevice device = GENERATE(everyDevice());
  checkExact(device, GENERATE(floatFormat, doubleFormat),
             {{"exp2(x)", {{{10}, 1024}, {{-3}, 0.125}}},
              {"log2(x)", {{{1024}, 10}, {{0x1p-100}, -100}}},
              {"log10(x)", {{{10}, 1}, {{100}, 2}, {{1000}, 3}, {{1e4}, 4}, {{1e5}, 5}, {{1e6}, 6}, {{1e9}, 9}}},
              {"pow(x, y)",
               {{{2, 3}, 8},
                {{2, 10}, 1024},
                {{2, 31}, 0x1p31},
                {{2, -20}, 0x1p-20},
                {{-7, 2}, 49},
                {{10, 2}, 100},
                {{10, 3}, 1000},
                {{10, 6}, 1e6},
                {{3, 5}, 243},
                {{4, 0.5}, 2},
                {{16, 5}, 0x1p20}}},
              {"pown(x, n)", {{{.x = 2, .n = 20}, 0x1p20}, {{.x = 11, .n = 2}, 121}}},
              {"rsqrt(x)", {{{1}, 1}, {{4}, 0.5}}},
              {"cbrt(x)", {{{1}, 1}, {{8}, 2}, {{-27}, -3}, {{1000}, 10}}},
              {"hypot(x, y)", {{{3, 4}, 5}}},
              {"sinpi(x)", {{{0.5}, 1}, {{1.5}, -1}}},
              {"tgamma(x)", {{{1}, 1}, {{2}, 1}, {{5}, 24}, {{9}, 40320}}}});
}

TEST_CASE("sines, cosines and their like never pass 1") {
  const TestDevice device = GENERATE(everyDevice());
  const Format format = GENERATE(floatFormat, doubleFormat);
  if (!supports(device, format)) return;
  std::vector<Sample> samples;
  const double width = std::ldexp(4, -format.mantissaBits / 2);
  for (const double offset : randomValues<double>(20000, -width, width)) {
    samples.push_back({.x = pi / 2 + offset, .y = offset, .z = 3 + 20 * std::fabs(offset / width)});
  }
  const char* const greatest = "fmax(fmax(sin(x), cos(y)), fmax(fmax(erf(z), tanh(z)), cospi(y)))";
  CHECK(std::ranges::max(format.unpack(evaluate(device, greatest, {samples, format}, format))) == 1);
}

TEST_CASE("nextafter steps through the denormals, whether or not the device flushes them") {
  const TestDevice device = GENERATE(everyDevice());
  constexpr cl_uint minus = 0x8000'0000;
  constexpr cl_uint one = 0x3f80'0000;
  const std::vector<cl_uint> from{5, 5, 0x7f'ffff, 1, minus | 1, minus, 0, minus | 5};
  const std::vector<cl_uint> to{one, 2, one, minus | 1, 0, 7, minus, minus | 5};
  const auto next = device.run<cl_uint>(R"(
    kernel void k(global float* out, global float* from, global float* to) {
      const size_t i = get_global_id(0);
      out[i] = nextafter(from[i], to[i]);
    })",
                                        {.global = {from.size()}}, from, to);
  CHECK(next == std::vector<cl_uint>{6, 4, 0x80'0000, 0, minus, 1, minus, minus | 5});
}

TEST_CASE("maxmag and minmag tell denormals apart, whether or not the device flushes them") {
  const TestDevice device = GENERATE(everyDevice());
  constexpr cl_uint minusSeven = 0x8000'0007;
  const auto chosen = device.run<cl_uint>(
      R"(
    kernel void k(global float* out, float x, float y) {
      out[get_global_id(0)] = get_global_id(0) ? minmag(x, y) : maxmag(x, y);
    })",
      {.global = {2}}, 5U, minusSeven);
  CHECK(chosen == std::vector<cl_uint>{minusSeven, 5});
}

TEST_CASE("nan gives a quiet NaN that carries its code") {
  const TestDevice device = GENERATE(everyDevice());
  const auto bits = device.run<cl_uint>("kernel void k(global float* out, uint code) { *out = nan(code); }", {}, 5U);
  CHECK(bits[0] == 0x7fc00005);
}

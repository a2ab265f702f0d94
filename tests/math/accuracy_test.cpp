#include <algorithm>
#include <cmath>

#include "conformance/accuracy/judge.hpp"
#include "conformance/accuracy/sampling.hpp"
#include "tests/math/evaluate.hpp"

using namespace accuracy;
using namespace tuff::test;

namespace {

void checkBound(const TestDevice& device, const Function& function, const Batch& batch, const Format& format,
                const std::string& options = "") {
  Judge judge(function, format, flushesDenormals(device, format));
  judge.add(batch, evaluate(device, function.call(), batch, format, options));
  INFO(format.name << ' ' << judge.worstCase() << ", which is " << judge.worstError() << " ulp");
  CHECK(judge.passes());
}

void checkAllBounds(const TestDevice& device, const Format& format) {
  if (!supports(device, format)) return;
  const std::vector<Sample> random = randomSamples(4096, format, 1);
  for (const Function& function : allFunctions()) {
    if (!function.existsFor(format)) continue;
    std::vector<Sample> samples = edgeSamples(function.signature, format);
    samples.insert(samples.end(), random.begin(), random.end());
    checkBound(device, function, {samples, format}, format);
  }
}

}  // namespace

TEST_CASE("float functions keep to their error bounds") { checkAllBounds(GENERATE(everyDevice()), floatFormat); }

TEST_CASE("double functions keep to their error bounds") { checkAllBounds(GENERATE(everyDevice()), doubleFormat); }

TEST_CASE("half functions keep to their error bounds") { checkAllBounds(GENERATE(everyDevice()), halfFormat); }

TEST_CASE("angles that lie closest to a multiple of pi / 2 lose no accuracy") {
  const TestDevice device = GENERATE(everyDevice());
  for (const char* name : {"sin", "cos", "tan", "sincos", "sincos-cosine"}) {
    const Batch floats({{0x1.f37c8ap95}, {0x1.f37c8ap96}, {0x1.47d0fep34}, {0x1.f9cbe2p7}, {0x1.f9cbe2p8}},
                       floatFormat);
    checkBound(device, *findFunction(name), floats, floatFormat);
    const Batch doubles(
        {{0x1.6ac5b262ca1ffp849}, {0x1.6ac5b262ca1ffp850}, {0x1.6c6cbc45dc8dep5}, {0x1.b951f1572eba5p23}},
        doubleFormat);
    if (supports(device, doubleFormat)) checkBound(device, *findFunction(name), doubles, doubleFormat);
  }
}

TEST_CASE("a power with a literal exponent keeps the bound and the special cases of any other") {
  const TestDevice device = GENERATE(everyDevice());
  for (const double exponent : {-4.0, -1.5, -1.0, -0.5, 0.5, 1.0, 2.0, 3.0, 7.5, 8.0}) {
    std::vector<Sample> samples = randomSamples(2000, floatFormat, 1);
    std::ranges::copy(edgeSamples(Signature::X, floatFormat), std::back_inserter(samples));
    for (Sample& sample : samples) sample.y = exponent;
    const std::string call = exponent == 3 ? "pown((float2)x, 3).y" : "pow(x, " + std::to_string(exponent) + "f)";
    Function function = *findFunction("pow");
    function.expression = call.c_str();
    checkBound(device, function, {samples, floatFormat}, floatFormat);
  }
}

TEST_CASE("relaxed maths stays accurate for ordinary arguments") {
  const TestDevice device = GENERATE(everyDevice());
  std::vector<Sample> samples;
  for (const float x : randomValues<float>(2000, -30, 30))
    samples.push_back({.x = x, .y = std::round(x * 7) - 7 * std::round(x) + 9});
  for (const auto& [name, bound] : {std::pair{"sin", 4}, {"cos", 4}, {"sincos", 4}, {"pow", 8192}}) {
    Function function = *findFunction(name);
    function.bound = bound;
    checkBound(device, function, {samples, floatFormat}, floatFormat, "-cl-fast-relaxed-math");
  }
}

TEST_CASE("the quick circular functions stay in range for any finite angle") {
  const TestDevice device = GENERATE(everyDevice());
  std::vector<Sample> samples = randomSamples(4096, floatFormat, 1);
  std::erase_if(samples, [](const Sample& sample) { return !std::isfinite(sample.x); });
  const char* const isInRange = "fabs(native_sin(x)) <= 1 && fabs(half_cos(x)) <= 1 && !isnan(half_tan(x))";
  const auto results = floatFormat.unpack(evaluate(device, isInRange, {samples, floatFormat}, floatFormat));
  CHECK(std::ranges::count(results, 0) == 0);
}

TEST_CASE("the judge measures in ulp, and forgives no wrong special value") {
  CHECK(ulpError(1 + 0x3p-23, 1, floatFormat) == 3);
  CHECK(ulpError(1, 1 - 0x1p-12L, halfFormat) == 0.5);
  CHECK(ulpError(0, 0x1p-1072L, doubleFormat) == 4);
  CHECK(ulpError(INFINITY, 0x1.fffffep127L, floatFormat) == 1);
  CHECK(ulpError(INFINITY, 0x1p200L, floatFormat) == 0);
  CHECK(ulpError(NAN, NAN, floatFormat) == 0);
  CHECK(std::isinf(ulpError(NAN, 1, floatFormat)));
  CHECK(std::isinf(ulpError(0.0, -0.0L, floatFormat)));
  CHECK(std::isinf(ulpError(0x1.fffffep127, INFINITY, floatFormat)));
}

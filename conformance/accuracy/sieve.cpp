#include "conformance/accuracy/sieve.hpp"

#include <fmt/core.h>

#include <CL/opencl.hpp>
#include <algorithm>

namespace accuracy {
namespace {

constexpr size_t runLength = 4096;
constexpr size_t runCount = (uint64_t{1} << 32) / runLength;
constexpr size_t runsPerLaunch = 1 << 14;

constexpr const char* source = R"(
float narrow(float x) {{ float other; int integer; return ({0}); }}
double wide(double x) {{ double other; int integer; return ({1}); }}

double errorAt(float x) {{
  const float result = narrow(x);
  const double reference = wide(x);
  const float rounded = reference;
  if (as_int(result) == as_int(rounded) && ({2} || isinf(result) || result == 0)) return 0;
  if (isnan(result) || isnan(rounded)) return isnan(result) && isnan(rounded) ? 0 : INFINITY;
  if (isinf(reference) || reference == 0) return INFINITY;
  const long exponent = clamp(as_long(fabs(reference)) >> 52, 1023L - 126, 1023L + 127);
  const double value = clamp((double)result, -0x1p128, 0x1p128);
  return fabs(value - reference) * as_double((2046 + 23 - exponent) << 52);
}}

kernel void k(global float* suspects) {{
  double worst = -1;
  for (uint step = 0; step < {3}; ++step) {{
    const float x = as_float((uint)get_global_id(0) * {3} + step);
    const double error = errorAt(x);
    if (error > worst) worst = error, suspects[get_global_id(0)] = x;
  }}
}})";

/// The call of the function that a `half_` or `native_` one stands for.
std::string callInDouble(const Function& function) {
  std::string call = function.call();
  if (!function.existsFor(doubleFormat)) call.erase(0, call.find('_') + 1);
  return call == "recip(x)" ? "1 / x" : call;
}

}  // namespace

std::vector<Sample> sieveAllFloats(const Function& function) {
  const bool isExact = function.boundFor(floatFormat) == 0;
  const cl::Program program(fmt::format(source, function.call(), callInDouble(function), isExact, runLength), true);
  cl::KernelFunctor<cl::Buffer> launch(program, "k");
  std::vector<float> suspects(runCount);
  const cl::Buffer buffer(CL_MEM_WRITE_ONLY, runCount * sizeof(float));
  for (size_t first = 0; first < runCount; first += runsPerLaunch)
    launch(cl::EnqueueArgs(first, runsPerLaunch, cl::NullRange), buffer);
  cl::copy(buffer, suspects.begin(), suspects.end());

  std::vector<Sample> samples(runCount);
  std::ranges::transform(suspects, samples.begin(), [](float x) { return Sample{x}; });
  return samples;
}

}  // namespace accuracy

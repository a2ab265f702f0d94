// The throughput of each maths function, on arguments of the size that programs give it.
#include "conformance/accuracy/functions.hpp"

#include <fmt/core.h>

#include <utility>

#include "bench/harness/rows.hpp"

namespace bench {
namespace {

constexpr int steps = 16;
constexpr double step = 0x1p-12;
/// The arguments repeat after this many work-items, which keeps the reference quick.
constexpr int period = 1021;

struct Domain {
  const char* function;
  double least;
  double most;
};

// clang-format off
constexpr Domain domains[] = {
    {"acos", -0.99, 0.99},  {"acosh", 1, 100},      {"asin", -0.99, 0.99},  {"asinh", -100, 100}, {"atan", -10, 10},
    {"atan2", -10, 10},     {"atanh", -0.99, 0.99}, {"cbrt", -1000, 1000},  {"cos", -100, 100},   {"cosh", -10, 10},
    {"cospi", -10, 10},     {"erf", -4, 4},         {"erfc", -2, 6},        {"exp", -20, 20},     {"exp10", -8, 8},
    {"exp2", -20, 20},      {"expm1", -5, 5},       {"fmod", -1000, 1000},  {"frexp", -100, 100}, {"hypot", -100, 100},
    {"ldexp", -100, 100},   {"lgamma", 0.1, 30},    {"log", 0.01, 1000},    {"log10", 0.01, 1000}, {"log1p", -0.5, 10},
    {"log2", 0.01, 1000},   {"pow", 0.1, 10},       {"pown", 0.1, 10},      {"powr", 0.1, 10},    {"remainder", -1000, 1000},
    {"rootn", 0.1, 1000},   {"round", -1000, 1000}, {"rsqrt", 0.01, 1000},  {"sin", -100, 100},   {"sinh", -10, 10},
    {"sinpi", -10, 10},     {"sqrt", 0.01, 1000},   {"tan", -100, 100},     {"tanh", -5, 5},      {"tgamma", 0.1, 12},
    {"native_exp", -20, 20}, {"native_log", 0.01, 1000}, {"native_rsqrt", 0.01, 1000},
};
// clang-format on

template <class T>
void sumOfCalls(Job& job, const accuracy::Function& function, const accuracy::Format& format, Domain domain) {
  if (*format.extension != '\0') job.needs(format.extension);
  std::string call = function.call();
  std::erase(call, ' ');
  job.buildOptions(fmt::format("-DT={} -DSTEPS={} -DCALL={}", format.name, steps, call));

  const auto xs = job.random<T>(period, domain.least, domain.most);
  const auto ys = job.random<T>(period, 0.5, 6);
  const auto ns = job.random<int>(period, 2, 9);
  const auto expected = tabulate<T>(period, [&](int i) {
    T x = xs[i];
    T y = ys[i];
    return sum(steps, [&](int) {
      return function.reference({.x = std::exchange(x, x + T(step)), .y = std::exchange(y, y + T(step)), .n = ns[i]},
                                format);
    });
  });

  const size_t count = job.size(1 << 17, 1024);
  const auto repeated = [&]<class Value>(const std::vector<Value>& values) {
    return tabulate<Value>(count, [&](int i) { return values[i % period]; });
  };
  const auto sums = job.zeros<T>(count);
  job.launch("sum_of_calls", {count}, {256},
             {sums, job.buffer(repeated(xs)), job.buffer(repeated(ys)), job.buffer(repeated(ns)), T(step)});
  job.expect(sums, repeated(expected),
             {function.existsFor(accuracy::doubleFormat) ? std::ldexp(256, -format.mantissaBits) : 1e-3});
}

std::vector<JobRow> mathRows() {
  std::vector<JobRow> rows;
  for (const Domain& domain : domains) {
    const accuracy::Function& function = *accuracy::findFunction(domain.function);
    for (const accuracy::Format& format : {accuracy::floatFormat, accuracy::doubleFormat}) {
      if (!function.existsFor(format)) continue;
      const auto define = format.bytes == 4 ? sumOfCalls<float> : sumOfCalls<double>;
      rows.push_back(
          {fmt::format("{}-{}", function.name, format.name), [=](Job& job) { define(job, function, format, domain); }});
    }
  }
  return rows;
}

const JobRows rows("math/functions.cl", mathRows());

}  // namespace
}  // namespace bench

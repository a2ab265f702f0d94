// Half-precision storage and arithmetic.
#include <CL/cl_half.h>

#include "bench/harness/rows.hpp"

namespace bench {
namespace {

std::vector<cl_half> randomHalves(Job& job, size_t count) {
  const auto values = job.random<float>(count, -2, 2);
  return tabulate<cl_half>(count, [&](int i) { return cl_half_from_float(values[i], CL_HALF_RTE); });
}

void storedProduct(Job& job) {
  const int order = job.size(1536, 64);
  const auto a = randomHalves(job, order * order);
  const auto x = job.random<float>(order);
  const auto y = job.zeros<float>(order);
  job.launch("gemv_stored_half", {y.count}, {64}, {job.buffer(a), job.buffer(x), y, order});
  job.expect(y,
             tabulate<float>(order,
                             [&](int row) {
                               return sum(order, [&](int k) { return cl_half_to_float(a[row * order + k]) * x[k]; });
                             }),
             {1e-4});
}

/// `function` must not be negative, so that results which are close have bits which are close.
void elementwise(Job& job, const char* kernel, size_t width, double (*function)(double)) {
  job.needs("cl_khr_fp16");
  const auto in = randomHalves(job, job.size(1 << 20, 1024));
  const auto out = job.zeros<cl_half>(in.size());
  job.launch(kernel, {in.size() / width}, {128}, {job.buffer(in), out});
  job.expect(out,
             tabulate<cl_half>(
                 in.size(), [&](int i) { return cl_half_from_double(function(cl_half_to_float(in[i])), CL_HALF_RTE); }),
             {.relative = 5e-4, .outliers = 0.01});
}

const JobRows rows("features/half.cl",
                   {{"half-storage-gemv", storedProduct},
                    {"half-scale",
                     [](Job& job) {
                       elementwise(job, "scale_and_shift", 1, [](double x) { return std::max(1.5 * x + 0.25, 0.0); });
                     }},
                    {"half-sigmoid", [](Job& job) {
                       elementwise(job, "sigmoid", 4, [](double x) { return 1 / (1 + std::exp(-x)); });
                     }}});

}  // namespace
}  // namespace bench

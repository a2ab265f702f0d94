// Kernels of one or two work-items.
#include "bench/harness/rows.hpp"

namespace bench {
namespace {

constexpr size_t chunks = 2;

void softplus(Job& job) {
  const int count = job.size(1 << 18, 200);
  const auto in = job.random<float>(count, -2, 4);
  const auto out = job.zeros<float>(count);
  job.launch("chunked_softplus", {chunks}, {1}, {out, job.buffer(in), count});
  job.expect(out, tabulate<float>(count, [&](int i) { return std::log1p(std::exp(in[i])); }), {1e-5});
}

void filter(Job& job) {
  constexpr int tapCount = 32;
  const int count = job.size(1 << 18, 200);
  const auto in = job.random<float>(count + tapCount);
  const auto taps = job.random<float>(tapCount);
  const auto out = job.zeros<float>(count);
  job.launch("chunked_filter", {chunks}, {1}, {out, job.buffer(in), job.buffer(taps), tapCount, count});
  job.expect(
      out,
      tabulate<float>(count, [&](int i) { return sum(tapCount, [&](int tap) { return in[i + tap] * taps[tap]; }); }),
      {1e-4});
}

void product(Job& job) {
  const int order = job.size(128, 21);
  const auto a = job.random<float>(order * order);
  const auto b = job.random<float>(order * order);
  const auto c = job.zeros<float>(order * order);
  job.launch("task_product", {1}, {1}, {c, job.buffer(a), job.buffer(b), order});
  job.expect(c,
             tabulate<float>(order, order,
                             [&](int column, int row) {
                               return sum(order, [&](int k) { return a[row * order + k] * b[k * order + column]; });
                             }),
             {1e-4});
}

const JobRows rows("assorted/serial.cl",
                   {{"chunked-softplus", softplus}, {"chunked-filter", filter}, {"task-product", product}});

}  // namespace
}  // namespace bench

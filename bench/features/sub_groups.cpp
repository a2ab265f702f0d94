// The sub-group functions.
#include "bench/harness/rows.hpp"

namespace bench {
namespace {

void useSubGroups(Job& job) {
  job.needs("__opencl_c_subgroups");
  job.buildOptions("-cl-std=CL3.0");
}

void gemv(Job& job) {
  useSubGroups(job);
  const int width = job.size(500, 70);
  const auto y = job.zeros<float>(job.size(1024, 64));
  const auto a = job.random<float>(y.count * width);
  const auto x = job.random<float>(width);
  job.launch("sub_group_gemv", {y.count * 2}, {64}, {job.buffer(a), job.buffer(x), y, width});
  job.expect(
      y,
      tabulate<float>(y.count, [&](int row) { return sum(width, [&](int k) { return a[row * width + k] * x[k]; }); }),
      {1e-4});
}

void scan(Job& job) {
  useSubGroups(job);
  constexpr size_t group = 256;
  auto values = job.random<int>(job.size(2000, 3) * group, -100, 100);
  const auto out = job.zeros<int>(values.size());
  job.launch("scan_by_sub_groups", {values.size()}, {group}, {job.buffer(values), out});
  for (size_t index = 0; index < values.size(); ++index) values[index] += index % group == 0 ? 0 : values[index - 1];
  job.expect(out, values);
}

void broadcast(Job& job) {
  useSubGroups(job);
  constexpr int taps = 64;
  const auto out = job.zeros<float>(job.size(65536, 128));
  const auto in = job.random<float>(out.count + taps);
  const auto weights = job.random<float>(taps);
  job.launch("broadcast_filter", {out.count}, {taps}, {job.buffer(in), job.buffer(weights), out, taps});
  job.expect(
      out, tabulate<float>(out.count, [&](int i) { return sum(taps, [&](int k) { return weights[k] * in[i + k]; }); }),
      {1e-4});
}

const JobRows rows("features/sub_groups.cl",
                   {{"sub-group-gemv", gemv}, {"sub-group-scan", scan}, {"sub-group-broadcast", broadcast}});

}  // namespace
}  // namespace bench

// The work-group collective functions.
#include "bench/harness/rows.hpp"

namespace bench {
namespace {

constexpr size_t group = 256;

/// Launches `kernel` over random values, which it returns, into `out`.
template <class T>
std::vector<T> launchOverValues(Job& job, const char* kernel, size_t groups, Memory<T> out) {
  job.needs("__opencl_c_work_group_collective_functions");
  job.buildOptions("-cl-std=CL3.0");
  auto values = job.random<T>(groups * group, -100, 100);
  job.launch(kernel, {values.size()}, {group}, {job.buffer(values), out});
  return values;
}

void reduce(Job& job) {
  const auto out = job.zeros<int>(job.size(4000, 3));
  const auto in = launchOverValues(job, "group_sums", out.count, out);
  job.expect(out,
             tabulate<int>(out.count, [&](int row) { return sum(group, [&](int i) { return in[row * group + i]; }); }));
}

void scan(Job& job) {
  const auto out = job.zeros<int>(job.size(4000, 3) * group);
  auto values = launchOverValues(job, "group_scan", out.count / group, out);
  for (size_t index = 0; index < values.size(); ++index) values[index] += index % group == 0 ? 0 : values[index - 1];
  job.expect(out, values);
}

void normalise(Job& job) {
  const auto out = job.zeros<float>(job.size(4000, 3) * group);
  auto values = launchOverValues(job, "normalise_rows", out.count / group, out);
  for (size_t start = 0; start < values.size(); start += group) {
    const std::span row(&values[start], group);
    const auto [least, most] = std::ranges::minmax(row);
    for (float& value : row) value = (value - least) / (most - least);
  }
  job.expect(out, values, {1e-5});
}

const JobRows rows("features/collectives.cl",
                   {{"group-reduce", reduce}, {"group-scan", scan}, {"group-normalise", normalise}});

}  // namespace
}  // namespace bench

// Reductions, scans, sorts and FFTs, in which the work-items of a group cooperate.
#include <array>
#include <numbers>
#include <numeric>

#include "bench/harness/rows.hpp"

namespace bench {
namespace {

void reductionTree(Job& job) {
  const cl_uint count = job.size(1'000'000, 1000);
  auto in = job.random<float>(count, 0, 1);
  const auto out = job.zeros<float>(roundUp(count, 256) / 256);
  job.launch("reduce_tree", {out.count * 256}, {256}, {job.buffer(in), out, Local{256 * sizeof(float)}, count});
  in.resize(out.count * 256);
  job.expect(
      out, tabulate<float>(out.count, [&](int group) { return sum(256, [&](int i) { return in[group * 256 + i]; }); }),
      {1e-5});
}

void dotProduct(Job& job) {
  const int count = job.size(2'000'000, 20'000);
  constexpr size_t groups = 64;
  const auto a = job.random<float>(count, 0, 1);
  const auto b = job.random<float>(count, 0, 1);
  const auto out = job.zeros<float>(groups);
  job.launch("dot_product", {groups * 128}, {128}, {job.buffer(a), job.buffer(b), out, count});
  std::vector<double> sums(groups);
  for (int i = 0; i < count; ++i) sums[i / 128 % groups] += a[i] * b[i];
  job.expect(out, {sums.begin(), sums.end()}, {1e-5});
}

void scan(Job& job) {
  const size_t blocks = job.size(512, 4);
  auto values = job.random<cl_uint>(blocks * 512, 0, 100);
  const auto out = job.zeros<cl_uint>(values.size());
  const auto totals = job.zeros<cl_uint>(blocks);
  const auto offsets = job.zeros<cl_uint>(blocks);
  const Local block{512 * sizeof(cl_uint)};
  job.launch("scan_blocks", {out.count / 2}, {256}, {job.buffer(values), out, totals, block});
  job.launch("scan_blocks", {blocks / 2}, {blocks / 2}, {totals, offsets, job.zeros<cl_uint>(1), block});
  job.launch("add_offsets", {out.count}, {256}, {out, offsets});
  std::exclusive_scan(values.begin(), values.end(), values.begin(), 0U);
  job.expect(out, values);
}

void scanDoubling(Job& job) {
  constexpr size_t group = 192;
  auto values = job.random<int>(group * job.size(3000, 4), -100, 100);
  const auto out = job.zeros<int>(values.size());
  job.launch("scan_doubling", {out.count}, {group}, {job.buffer(values), out, Local{group * sizeof(int)}});
  for (auto start = values.begin(); start != values.end(); start += group)
    std::partial_sum(start, start + group, start);
  job.expect(out, values);
}

void bitonicSort(Job& job) {
  auto values = job.random<cl_uint>(job.size(1 << 16, 1024), 0, 0x1p32);
  const auto keys = job.zeros<cl_uint>(values.size());
  job.launch("bitonic_blocks", {keys.count / 2}, {256}, {job.buffer(values), keys});
  for (cl_uint size = 1024; size <= keys.count; size *= 2)
    for (cl_uint stride = size / 2; stride > 0; stride /= 2)
      job.launch("bitonic_step", {keys.count / 2}, {256}, {keys, size, stride});
  std::sort(values.begin(), values.end());
  job.expect(keys, values);
}

constexpr int fftLength = 256;

/// The real and imaginary parts of each root of unity.
std::vector<float> twiddles() {
  return tabulate<float>(2, fftLength, [](int isImaginary, int k) {
    const double angle = -2 * std::numbers::pi * k / fftLength;
    return isImaginary ? std::sin(angle) : std::cos(angle);
  });
}

/// The discrete Fourier transform of each row, by its definition.
std::vector<float> transformRows(const std::vector<float>& in) {
  const auto roots = twiddles();
  return tabulate<float>(2, in.size() / 2, [&](int part, int point) {
    const float* row = &in[point / fftLength * fftLength * 2];
    return sum(fftLength, [&](int i) {
      const float* root = &roots[i * (point % fftLength) % fftLength * 2];
      return row[2 * i + part] * root[0] + row[2 * i + 1 - part] * (part ? root[1] : -root[1]);
    });
  });
}

void fftPasses(Job& job) {
  const size_t rowCount = job.size(256, 2);
  const auto in = job.random<float>(rowCount * fftLength * 2);
  const std::array buffers{job.zeros<float>(in.size()), job.zeros<float>(in.size())};
  Memory<float> latest = job.buffer(in);
  for (int pass = 0; 1 << pass < fftLength; ++pass) {
    job.launch("fft_pass", {fftLength / 2, rowCount}, {}, {latest, buffers[pass % 2], 1 << pass});
    latest = buffers[pass % 2];
  }
  job.expect(latest, transformRows(in), {1e-4});
}

void fftLocal(Job& job) {
  const auto in = job.random<float>(job.size(512, 2) * fftLength * 2);
  const auto out = job.zeros<float>(in.size());
  job.launch("fft_local", {in.size() / 4}, {fftLength / 2}, {job.buffer(in), out, job.buffer(twiddles())});
  job.expect(out, transformRows(in), {1e-4});
}

const JobRows rows("kernels/primitives.cl", {{"reduction-tree", reductionTree},
                                             {"dot-product", dotProduct},
                                             {"scan", scan},
                                             {"scan-doubling", scanDoubling},
                                             {"bitonic-sort", bitonicSort},
                                             {"fft-passes", fftPasses},
                                             {"fft-local", fftLocal}});

}  // namespace
}  // namespace bench

// Dense linear algebra.
#include "bench/harness/rows.hpp"

namespace bench {
namespace {

/// Each work-item computes `block` x `block` results.
void matrixProduct(Job& job, const char* kernel, int order, const Range& local, size_t block = 1) {
  const auto a = job.random<float>(order * order);
  const auto b = job.random<float>(order * order);
  const auto c = job.zeros<float>(order * order);
  job.launch(kernel, {order / block, order / block}, local, {job.buffer(a), job.buffer(b), c, order});
  job.expect(c,
             tabulate<float>(order, order,
                             [&](int column, int row) {
                               return sum(order, [&](int k) { return a[row * order + k] * b[k * order + column]; });
                             }),
             {1e-4});
}

void syrk(Job& job) {
  const int order = job.size(300, 40);
  const int depth = job.size(260, 20);
  const auto a = job.random<float>(order * depth);
  const auto c = job.random<float>(order * order);
  const auto result = job.buffer(c);
  job.launch("syrk", {roundUp(order, 32), roundUp(order, 8)}, {32, 8},
             {job.buffer(a), result, 1.5F, 0.5F, order, depth});
  job.expect(result,
             tabulate<float>(order, order,
                             [&](int j, int i) {
                               return c[i * order + j] / 2 +
                                      1.5 * sum(depth, [&](int k) { return a[i * depth + k] * a[j * depth + k]; });
                             }),
             {1e-4});
}

void matrixVector(Job& job, bool transposed) {
  const int order = job.size(2000, 100);
  const auto a = job.random<float>(order * order);
  const auto x = job.random<float>(order);
  const auto y = job.zeros<float>(order);
  job.launch(transposed ? "gemv_columns" : "gemv_rows", {roundUp(order, 64)}, {64},
             {job.buffer(a), job.buffer(x), y, order});
  job.expect(y,
             tabulate<float>(order,
                             [&](int i) {
                               return sum(order,
                                          [&](int k) { return a[transposed ? k * order + i : i * order + k] * x[k]; });
                             }),
             {1e-4});
}

void transpose(Job& job, const char* kernel, int width, int height) {
  const auto in = job.random<float>(width * height);
  const auto out = job.zeros<float>(in.size());
  job.launch(kernel, {roundUp(width, 16), roundUp(height, 16)}, {16, 16}, {job.buffer(in), out, width, height});
  job.expect(out, tabulate<float>(in.size(), [&](int i) { return in[i % height * width + i / height]; }));
}

void kMeans(Job& job) {
  const int points = job.size(50'000, 300);
  constexpr int clusters = 12;
  constexpr int dimensions = 34;
  const auto features = job.random<float>(points * dimensions);
  const auto centres = job.random<float>(clusters * dimensions);
  const auto membership = job.zeros<int>(points);
  job.launch("nearest_centre", {roundUp(points, 256)}, {256},
             {job.buffer(features), job.buffer(centres), membership, points, clusters, dimensions});
  const auto nearest = [&](int point) {
    const auto distances = tabulate<double>(clusters, [&](int cluster) {
      return sum(dimensions,
                 [&](int d) { return std::pow(features[d * points + point] - centres[cluster * dimensions + d], 2); });
    });
    return std::ranges::min_element(distances) - distances.begin();
  };
  job.expect(membership, tabulate<int>(points, nearest), {.outliers = 1e-4});
}

const JobRows rows(
    "kernels/dense.cl",
    {{"sgemm-naive", [](Job& job) { matrixProduct(job, "sgemm_naive", job.size(400, 48), {16, 16}); }},
     {"sgemm-naive-any-group", [](Job& job) { matrixProduct(job, "sgemm_naive", job.size(250, 30), {}); }},
     {"sgemm-tiled", [](Job& job) { matrixProduct(job, "sgemm_tiled", job.size(512, 48), {16, 16}); }},
     {"sgemm-blocked", [](Job& job) { matrixProduct(job, "sgemm_blocked", job.size(512, 64), {16, 16}, 4); }},
     {"syrk", syrk},
     {"gemv-rows", [](Job& job) { matrixVector(job, false); }},
     {"gemv-columns", [](Job& job) { matrixVector(job, true); }},
     {"transpose-naive", [](Job& job) { transpose(job, "transpose_naive", job.size(1500, 50), job.size(1000, 30)); }},
     {"transpose-tiled", [](Job& job) { transpose(job, "transpose_tiled", job.size(2048, 50), job.size(1024, 30)); }},
     {"k-means", kMeans}});

}  // namespace
}  // namespace bench

// Sparse matrices, graphs, searches and atomics: the data decides what each work-item does.
#include <numeric>

#include "bench/harness/rows.hpp"

namespace bench {
namespace {

/// A square matrix in compressed rows, with random columns.
struct SparseMatrix {
  SparseMatrix(Job& job, int rows, int shortest, int longest)
      : rows(rows), lengths(job.random<int>(rows, shortest, longest + 1)), starts(rows + 1) {
    std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
    columns = job.random<int>(starts.back(), 0, rows);
    values = job.random<float>(starts.back());
  }

  [[nodiscard]] std::vector<float> times(const std::vector<float>& x) const {
    return tabulate<float>(rows, [&](int row) {
      return sum(lengths[row], [&](int j) { return values[starts[row] + j] * x[columns[starts[row] + j]]; });
    });
  }

  /// The first entry of every row, then the second, and so on.
  template <class T>
  std::vector<T> padded(const std::vector<T>& entries) const {
    return tabulate<T>(rows, std::ranges::max(lengths),
                       [&](int row, int j) { return j < lengths[row] ? entries[starts[row] + j] : 0; });
  }

  int rows;
  std::vector<int> lengths;
  std::vector<int> starts;
  std::vector<int> columns;
  std::vector<float> values;
};

void spmvCsr(Job& job, const char* kernel, const SparseMatrix& matrix, size_t itemsPerRow) {
  const auto x = job.random<float>(matrix.rows);
  const auto y = job.zeros<float>(matrix.rows);
  job.launch(kernel, {roundUp(matrix.rows * itemsPerRow, 128)}, {128},
             {job.buffer(matrix.values), job.buffer(matrix.columns), job.buffer(matrix.starts), job.buffer(x), y,
              matrix.rows});
  job.expect(y, matrix.times(x), {1e-4});
}

void spmvEll(Job& job) {
  const SparseMatrix matrix(job, job.size(50'000, 300), 12, 20);
  const auto x = job.random<float>(matrix.rows);
  const auto y = job.zeros<float>(matrix.rows);
  job.launch("spmv_ell", {roundUp(matrix.rows, 64)}, {64},
             {job.buffer(matrix.padded(matrix.values)), job.buffer(matrix.padded(matrix.columns)),
              job.buffer(matrix.lengths), job.buffer(x), y, matrix.rows});
  job.expect(y, matrix.times(x), {1e-4});
}

void breadthFirstSearch(Job& job) {
  const SparseMatrix graph(job, job.size(200'000, 300), 2, 10);
  std::vector<int> expected(graph.rows);
  expected[0] = 1;
  std::vector<int> reached{0};
  for (size_t next = 0; next < reached.size(); ++next) {
    const int node = reached[next];
    for (const int neighbour : std::span(graph.columns).subspan(graph.starts[node], graph.lengths[node])) {
      if (expected[neighbour] != 0) continue;
      expected[neighbour] = expected[node] + 1;
      reached.push_back(neighbour);
    }
  }
  const auto starts = job.buffer(graph.starts);
  const auto edges = job.buffer(graph.columns);
  const auto levels = job.zeros<int>(graph.rows);
  job.clear(levels);
  for (int level = 0; level < expected[reached.back()]; ++level)
    job.launch("bfs_level", {roundUp(graph.rows, 256)}, {256}, {starts, edges, levels, level, graph.rows});
  job.expect(levels, expected);
}

void binarySearch(Job& job) {
  const int count = job.size(100'000, 1000);
  auto sorted = job.random<int>(count, 0, 1e9);
  std::sort(sorted.begin(), sorted.end());
  const auto keys = job.random<int>(job.size(200'000, 300), 0, 1e9);
  const auto positions = job.zeros<int>(keys.size());
  job.launch("binary_search", {keys.size()}, {}, {job.buffer(sorted), count, job.buffer(keys), positions});
  job.expect(positions, tabulate<int>(keys.size(), [&](int i) {
               return std::ranges::lower_bound(sorted, keys[i]) - sorted.begin();
             }));
}

void collatz(Job& job) {
  const auto lengths = job.zeros<int>(job.size(65536, 256));
  job.launch("collatz", {lengths.count}, {32}, {lengths});
  job.expect(lengths, tabulate<int>(lengths.count, [](int i) {
               int steps = 0;
               for (uint64_t value = i + 1; value != 1; value = value % 2 == 1 ? 3 * value + 1 : value / 2) ++steps;
               return steps;
             }));
}

void histogramLocal(Job& job) {
  const cl_uint count = job.size(2'000'000, 20'000);
  const auto data = job.random<cl_uchar>(count, 0, 256);
  const auto histogram = job.zeros<cl_uint>(256);
  job.launch("histogram_local", {32 * 256}, {256}, {job.buffer(data), histogram, count});
  std::vector<cl_uint> expected(256);
  for (const cl_uchar value : data) ++expected[value];
  job.expect(histogram, expected);
}

void histogramGlobal(Job& job) {
  constexpr float bins = 4096;
  const auto data = job.random<float>(job.size(256'000, 1024), 0, 0.999);
  const auto histogram = job.zeros<cl_uint>(bins);
  job.launch("histogram_global", {data.size()}, {256}, {job.buffer(data), histogram, bins});
  std::vector<cl_uint> expected(bins);
  for (const float value : data) ++expected[value * bins];
  job.expect(histogram, expected);
}

void compaction(Job& job) {
  constexpr int threshold = 700;
  auto values = job.random<int>(job.size(500'000, 1000), 0, 1000);
  const auto out = job.zeros<int>(values.size());
  const auto count = job.zeros<int>(1);
  job.clear(count);
  job.launch("compact", {values.size()}, {}, {job.buffer(values), out, count, threshold});
  for (int& value : values) value = value > threshold ? value : 0;
  std::sort(values.begin(), values.end());
  job.expect(out, values, {.anyOrder = true});
}

const JobRows rows("kernels/irregular.cl",
                   {{"spmv-csr", [](Job& job) { spmvCsr(job, "spmv_csr", {job, job.size(50'000, 300), 1, 32}, 1); }},
                    {"spmv-csr-vector",
                     [](Job& job) { spmvCsr(job, "spmv_csr_vector", {job, job.size(8000, 30), 50, 150}, 32); }},
                    {"spmv-ell", spmvEll},
                    {"breadth-first-search", breadthFirstSearch},
                    {"binary-search", binarySearch},
                    {"collatz", collatz},
                    {"histogram-local", histogramLocal},
                    {"histogram-global", histogramGlobal},
                    {"compaction", compaction}});

}  // namespace
}  // namespace bench

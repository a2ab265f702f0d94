// Measures the most single-precision arithmetic that this machine can do, to compare clpeak's figures with.
#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <thread>
#include <vector>

#include "support/clock.hpp"

namespace {

#if defined(__AVX512F__)
constexpr int lanes = 16;
#elif defined(__AVX__)
constexpr int lanes = 8;
#else
constexpr int lanes = 4;
#endif
using Vector = float __attribute__((vector_size(lanes * sizeof(float))));

/// Enough independent chains to hide the latency of two or three FMA units, and few enough for 16 registers.
constexpr int chains = 12;
constexpr int steps = 20'000'000;

void multiplyAndAdd() {
  const volatile float unknown = 0.5F;
  const Vector factor = Vector{} + unknown;
  std::array<Vector, chains> sums;
  for (Vector& sum : sums) sum = Vector{} + unknown;
  for (int step = 0; step < steps; ++step) {
#pragma GCC unroll chains
    for (Vector& sum : sums) sum = sum * factor + factor;
  }
  [[maybe_unused]] volatile Vector kept;
  for (const Vector& sum : sums) kept = sum;
}

double gigaflops(int threadCount) {
  const uint64_t start = tuff::hostNanoseconds();
  std::vector<std::thread> threads(threadCount);
  for (std::thread& thread : threads) thread = std::thread(multiplyAndAdd);
  for (std::thread& thread : threads) thread.join();
  return 2.0 * lanes * chains * steps * threadCount / (tuff::hostNanoseconds() - start);
}

}  // namespace

int main() {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  const int threadCount = CPU_COUNT(&allowed);
  double best = 0;
  for (int attempt = 0; attempt < 10; ++attempt) best = std::max(best, gigaflops(threadCount));
  fmt::print("{:.0f} GFLOP/s in single precision, with {} threads and vectors of {}\n", best, threadCount, lanes);
}

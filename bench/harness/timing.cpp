#include "bench/harness/timing.hpp"

#include <algorithm>

#include "support/clock.hpp"

namespace bench {
namespace {

constexpr double improvement = 0.93;
constexpr int windowsPerWarmUp = 3;
constexpr int maxWindows = 10 * windowsPerWarmUp;
constexpr size_t minSamples = 5;

/// Repeats `work` for `seconds` and at least `count` times.
std::vector<double> sample(const std::function<void()>& work, double seconds, size_t count) {
  std::vector<double> samples;
  for (double spent = 0; spent < seconds || samples.size() < count;) spent += samples.emplace_back(secondsOf(work));
  return samples;
}

}  // namespace

double secondsOf(const std::function<void()>& work) {
  const uint64_t start = tuff::hostNanoseconds();
  work();
  return (tuff::hostNanoseconds() - start) * 1e-9;
}

double typical(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 4];
}

double steadySeconds(const std::function<void()>& work, double warmUpSeconds, double measureSeconds) {
  const auto window = [&] { return typical(sample(work, warmUpSeconds / windowsPerWarmUp, 1)); };
  double best = window();
  for (int count = 1, steady = 1; steady < windowsPerWarmUp && count < maxWindows; ++count) {
    const double seconds = window();
    steady = seconds < best * improvement ? 0 : steady + 1;
    best = std::min(best, seconds);
  }
  return typical(sample(work, measureSeconds, minSamples));
}

}  // namespace bench

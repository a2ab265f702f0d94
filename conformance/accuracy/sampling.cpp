#include "conformance/accuracy/sampling.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <numbers>
#include <random>

namespace accuracy {
namespace {

/// With `hasNeighbours`, the values next to each edge come too.
std::vector<double> edgeValues(const Format& format, bool hasNeighbours) {
  const double integerLimit = std::ldexp(1, format.mantissaBits);
  const double overflowLog = (format.maxExponent + 1) * std::numbers::ln2;
  std::vector<double> sizes = {0,
                               format.fromBits(1),
                               format.leastNormal(),
                               0.5,
                               1,
                               2,
                               3,
                               INFINITY,
                               format.fromBits(format.toBits(INFINITY) - 1)};
  if (hasNeighbours) {
    for (const double edge :
         {format.leastNormal(), 0.25, 0.5, 1.0, 1.5, 2.5, 8.0, std::numbers::pi / 2, integerLimit / 2, integerLimit,
          2 * integerLimit, overflowLog, overflowLog + std::numbers::ln2}) {
      for (const int step : {-1, 0, 1}) sizes.push_back(format.fromBits(format.toBits(edge) + step));
    }
  }
  std::vector<double> values = {NAN};
  for (const double size : sizes) values.insert(values.end(), {size, -size});
  return values;
}

class Sampler {
 public:
  Sampler(const Format& format, uint64_t seed) : format_(format), generator_(seed) {}

  Sample next() {
    Sample sample{.x = value(), .y = value(), .z = value(), .n = static_cast<int>(generator_()) >> below(32)};
    const double range = format_.maxExponent + format_.mantissaBits;
    const double power = between(-range, range) / std::log2(std::fabs(sample.x));
    switch (below(4)) {
      case 0:
        sample.y = format_.round(power);
        if (std::fabs(power) < INT_MAX) sample.n = static_cast<int>(power);
        break;
      case 1:  sample.y = near(sample.x / (0.5 * (below(20) + 1))); break;
      default: break;
    }
    if (below(2) == 0) sample.z = near(std::ldexp(-sample.x * sample.y, below(2) * (below(120) - 60)));
    return sample;
  }

 private:
  int below(int limit) { return static_cast<int>(generator_() % limit); }

  double between(double least, double most) { return least + (most - least) * double(generator_() >> 11) * 0x1p-53; }

  /// Within four ulp.
  double near(double centre) { return format_.fromBits(format_.toBits(centre) + below(9) - 4); }

  double value() {
    const double sign = below(4) == 0 ? -1 : 1;
    switch (below(8)) {
      case 0:
      case 1:  return format_.fromBits(generator_());
      case 2:  return format_.round(sign * between(0, 2));
      case 3:  return format_.round(sign * (1 + std::ldexp(between(-1, 1), -below(format_.mantissaBits))));
      case 4:  return near(sign * std::floor(std::exp2(between(0, format_.mantissaBits))) * (below(2) ? 0.5 : halfPi));
      case 5:  return format_.round(sign * std::exp2(between(-format_.mantissaBits - 2, format_.mantissaBits + 2)));
      default: return format_.round(sign * std::exp2(between(-4, std::log2(format_.maxExponent) + 0.2)));
    }
  }

  static constexpr double halfPi = std::numbers::pi / 2;
  Format format_;
  std::mt19937_64 generator_;
};

}  // namespace

std::vector<Sample> edgeSamples(Signature signature, const Format& format) {
  const std::vector<double> values = edgeValues(format, signature != Signature::XYZ);
  const std::vector<double> ys = signature == Signature::XY || signature == Signature::XYZ ? values : std::vector{0.0};
  const std::vector<double> zs = signature == Signature::XYZ ? values : std::vector{0.0};
  std::vector<int> ns = {0};
  if (signature == Signature::XN) {
    ns.push_back(INT_MIN);
    for (const int size : {1, 2, 3, format.maxExponent, 2 * format.maxExponent + 3, (1 << 24) + 1, INT_MAX}) {
      ns.insert(ns.end(), {size, -size});
    }
  }
  std::vector<Sample> samples;
  for (const double x : values) {
    for (const double y : ys) {
      for (const double z : zs) {
        for (const int n : ns) samples.push_back({x, y, z, n});
      }
    }
  }
  return samples;
}

std::vector<Sample> randomSamples(size_t count, const Format& format, uint64_t seed) {
  Sampler sampler(format, seed);
  std::vector<Sample> samples(count);
  std::ranges::generate(samples, [&] { return sampler.next(); });
  return samples;
}

std::vector<Sample> stridedSamples(size_t count, const Format& format, uint64_t first, uint64_t stride) {
  std::vector<Sample> samples(count);
  for (size_t index = 0; index < count; ++index) samples[index].x = format.fromBits(first + index * stride);
  return samples;
}

}  // namespace accuracy

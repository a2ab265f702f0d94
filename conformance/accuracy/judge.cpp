#include "conformance/accuracy/judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace accuracy {
namespace {

std::vector<uint8_t> column(const std::vector<Sample>& samples, double Sample::* member, const Format& format) {
  std::vector<double> values(samples.size());
  std::ranges::transform(samples, values.begin(), member);
  return format.pack(values);
}

bool isSame(double first, double second) {
  return std::isnan(first) ? std::isnan(second) : first == second && std::signbit(first) == std::signbit(second);
}

}  // namespace

Batch::Batch(std::vector<Sample> given, const Format& format)
    : samples(std::move(given)),
      xs(column(samples, &Sample::x, format)),
      ys(column(samples, &Sample::y, format)),
      zs(column(samples, &Sample::z, format)),
      ns(samples.size()) {
  std::ranges::transform(samples, ns.begin(), &Sample::n);
}

double ulpError(double result, long double reference, const Format& format) {
  if (!std::isfinite(reference) || reference == 0 || std::isnan(result)) {
    return isSame(result, static_cast<double>(reference)) ? 0 : INFINITY;
  }
  // Infinity stands for the power of two that follows the greatest finite value.
  long double value = result;
  if (std::isinf(result)) {
    if (result == format.round(reference)) return 0;
    value = std::copysign(std::ldexp(1.0L, format.maxExponent + 1), result);
  }
  const int exponent = std::clamp(std::ilogb(reference), 1 - format.maxExponent, format.maxExponent);
  return static_cast<double>(std::ldexp(std::fabs(value - reference), format.mantissaBits - exponent));
}

bool Judge::isSpecified(const Sample& sample) const {
  if (function_.domain != 0 && std::fabs(sample.x) > function_.domain && std::isfinite(sample.x)) return false;
  const auto isFlushed = [&](double value) {
    return flushes_ && value != 0 && std::fabs(value) < format_.leastNormal();
  };
  const bool hasZ = function_.signature == Signature::XYZ;
  const bool hasY = hasZ || function_.signature == Signature::XY;
  return !isFlushed(sample.x) && !(hasY && isFlushed(sample.y)) && !(hasZ && isFlushed(sample.z));
}

double Judge::errorOf(const Sample& sample, double result) const {
  const long double reference = function_.reference(sample, format_);
  const double bound = function_.boundFor(format_);
  if (flushes_ && result == 0 && reference != 0 &&
      std::fabs(reference) < format_.leastNormal() * (1 + std::ldexp(bound, -format_.mantissaBits))) {
    return 0;
  }
  if (bound == 0) return ulpError(result, format_.round(reference), format_);
  return ulpError(result, reference, format_);
}

void Judge::add(const Batch& batch, std::span<const uint8_t> results) {
  const std::vector<double> values = format_.unpack(results);
  for (size_t index = 0; index < values.size(); ++index) {
    const Sample& sample = batch.samples[index];
    const double error = isSpecified(sample) ? errorOf(sample, values[index]) : 0;
    if (error > worstError_) {
      worstError_ = error;
      worstSample_ = sample;
      worstResult_ = values[index];
    }
  }
}

std::string Judge::worstCase() const {
  const auto [x, y, z, n] = worstSample_;
  const std::string others[] = {"", fmt::format(", {:a}", y), fmt::format(", {}", n),
                                fmt::format(", {:a}, {:a}", y, z)};
  return fmt::format("{}({:a}{}) gave {:a} for {:a}", function_.name, x, others[static_cast<int>(function_.signature)],
                     worstResult_, static_cast<double>(function_.reference(worstSample_, format_)));
}

}  // namespace accuracy

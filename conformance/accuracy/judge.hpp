#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "conformance/accuracy/functions.hpp"

namespace accuracy {

/// Samples with the contents of the kernel's buffers for them.
struct Batch {
  Batch(std::vector<Sample> samples, const Format& format);

  std::vector<Sample> samples;
  std::vector<uint8_t> xs;
  std::vector<uint8_t> ys;
  std::vector<uint8_t> zs;
  std::vector<int> ns;
};

/// The error of `result` in ulp of `format`. It is infinite where a NaN, an infinity or the sign of a zero is wrong.
double ulpError(double result, long double reference, const Format& format);

/// Finds the worst result of one function in one format.
class Judge {
 public:
  /// A device that `flushes` may treat denormal arguments and results as zero.
  Judge(const Function& function, const Format& format, bool flushes)
      : function_(function), format_(format), flushes_(flushes) {}

  void add(const Batch& batch, std::span<const uint8_t> results);

  [[nodiscard]] double worstError() const { return worstError_; }
  [[nodiscard]] bool passes() const { return worstError_ <= function_.boundFor(format_); }
  /// The arguments, result and reference of the worst case.
  [[nodiscard]] std::string worstCase() const;

 private:
  [[nodiscard]] bool isSpecified(const Sample& sample) const;
  [[nodiscard]] double errorOf(const Sample& sample, double result) const;

  Function function_;
  Format format_;
  bool flushes_;
  double worstError_ = 0;
  Sample worstSample_;
  double worstResult_ = 0;
};

}  // namespace accuracy

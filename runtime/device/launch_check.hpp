#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace tuff {

/// What one launch may touch under TUFF_CHECK, and the first fault that the device has found in it.
class LaunchCheck {
 public:
  struct Extent {
    uint64_t start = 0;
    uint64_t size = 0;
    bool isWritable = true;
  };
  /// For memory whose bounds the driver cannot know. Only the first page is never mapped.
  static constexpr Extent anywhere{4096, INT64_MAX, true};

  /// One extent for each argument, one for whatever else the kernel has been given, and `anywhere`.
  explicit LaunchCheck(std::vector<Extent> extents) : extents_(std::move(extents)) {}

  [[nodiscard]] const Extent& extent(size_t argument) const { return extents_[argument]; }

  /// Prints and keeps the first fault. Any thread may call it.
  void fail(std::string fault);
  [[nodiscard]] bool hasFailed() const { return hasFailed_.load(std::memory_order_relaxed); }
  /// Once the launch has ended.
  [[nodiscard]] const std::string& fault() const { return fault_; }

 private:
  std::vector<Extent> extents_;
  std::atomic<bool> hasFailed_ = false;
  std::string fault_;
};

}  // namespace tuff

#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "backend-cpu/device/pages.hpp"
#include "runtime/device/device.hpp"

namespace tuff::cpu {

/// Memory that belongs to someone else.
class HostAllocation : public Allocation {
 public:
  explicit HostAllocation(std::byte* memory) : memory_(memory) {}
  [[nodiscard]] uint64_t deviceAddress() const final { return reinterpret_cast<uintptr_t>(memory_); }
  [[nodiscard]] std::byte* hostPointer() const final { return memory_; }

 private:
  std::byte* memory_;
};

/// Small buffers come from the heap. Large ones get huge pages, which are kept for a while after use, since many
/// applications create and release their temporaries in a loop. It outlives its allocations.
class Allocator {
 public:
  /// `spareLimit` bounds the bytes that are kept unused.
  explicit Allocator(size_t spareLimit);

  std::unique_ptr<Allocation> allocate(uint64_t size);

 private:
  class LargeAllocation;

  Pages takeSpare(size_t size);
  void keepSpare(Pages pages);
  void dropSpares();

  const size_t spareLimit_;
  std::atomic<unsigned> largeCount_ = 0;
  /// Never waited for, since the child of a fork may inherit it locked. Whoever finds it so does without spares.
  std::mutex mutex_;
  std::vector<Pages> spares_;  ///< Oldest first.
};

}  // namespace tuff::cpu

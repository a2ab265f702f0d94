#pragma once

#include "backend-cpu/abi/entry.hpp"
#include "backend-cpu/device/pages.hpp"

namespace tuff::cpu {

/// The stack and scratch memory on which one thread at a time runs kernels.
class Workspace {
 public:
  /// Makes the stack, and that much scratch memory. Returns false if the system refuses.
  [[nodiscard]] bool reserve(size_t scratchSize) {
    return (stack_ && scratchSize <= scratchSize_) || grow(scratchSize);
  }

  /// Calls `entry` on this stack, rounding to nearest, with denormals and without traps. The thread's own
  /// floating-point state, exception flags included, is as before afterwards.
  void call(Entry entry, const Geometry& geometry, const std::byte* arguments, uint64_t first, uint64_t end);

  /// Gives back scratch memory of unusual size.
  void trim();

 private:
  bool grow(size_t scratchSize);
  void dropScratch();

  Pages stack_;
  Pages scratch_;
  size_t scratchSize_ = 0;  ///< What kernels may use of it.
};

}  // namespace tuff::cpu

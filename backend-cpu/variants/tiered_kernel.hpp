#pragma once

#include <memory>
#include <optional>

#include "backend-cpu/abi/entry.hpp"
#include "backend-cpu/abi/processor.hpp"
#include "runtime/device/device.hpp"

namespace tuff::cpu {

/// How to run one launch: call `entry` for each of the tasks from 0 up to `taskCount`, in any order and grouping.
struct LaunchPlan {
  Entry entry = nullptr;
  const std::byte* arguments = nullptr;  ///< Null for the launch's own.
  Geometry geometry{};
  uint64_t taskCount = 0;
  bool isSerial = false;  ///< Whether one thread should run them all.
  size_t scratchSize = 0;
  /// The time on one thread that earlier launches suggest.
  std::optional<uint64_t> expectedNanoseconds;
  /// Whether the kernel wants to be told how long this launch took.
  bool wantsTime = false;
  void* workload = nullptr;
  uint32_t contender = 0;
};

/// A kernel's variants, and the choice among them for each launch.
class TieredKernel : public DeviceKernel {
 public:
  /// `processor` outlives the kernel.
  static std::unique_ptr<TieredKernel> create(SharedBinary program, const KernelInfo& kernel,
                                              const Processor& processor, unsigned threadCount);

  /// The launch has been prepared. Never waits for the compiler.
  virtual LaunchPlan plan(const Launch& launch) = 0;
  /// `nanoseconds` is the time spent in `entry`, summed over all threads.
  virtual void record(const LaunchPlan& plan, uint64_t nanoseconds) = 0;
};

}  // namespace tuff::cpu

#pragma once

#include <optional>

#include "backend-cpu/device/task_ranges.hpp"
#include "backend-cpu/device/transfer.hpp"
#include "backend-cpu/device/workspace.hpp"
#include "backend-cpu/variants/tiered_kernel.hpp"

namespace tuff::cpu {

/// A command as numbered tasks, which may run in any order and on any threads.
class Operation {
 public:
  /// `command` outlives the operation. Transfers that touch more than `cacheSize` bytes go past the caches.
  Operation(const Command& command, uint64_t cacheSize);

  /// The tasks that are left.
  [[nodiscard]] Tasks tasks() const { return tasks_; }
  /// Their time on one thread, if anything is known.
  [[nodiscard]] std::optional<uint64_t> expectedNanoseconds() const { return plan_.expectedNanoseconds; }
  /// Whether the time is an estimate from earlier launches, which other arguments or data may overturn.
  [[nodiscard]] bool isLaunch() const { return plan_.entry != nullptr; }
  [[nodiscard]] bool wantsTime() const { return plan_.wantsTime; }
  [[nodiscard]] bool isSerial() const { return plan_.isSerial; }

  /// Returns false, having run nothing, if there is no memory for the kernel to run in.
  [[nodiscard]] bool run(Workspace& workspace, Tasks tasks) const;

  /// Notes that the first `count` tasks have run and took far longer than expected.
  void overran(uint64_t count, uint64_t nanoseconds);
  /// Tells the kernel, if it wants to know, how long `tasks()` took on all threads together.
  void recordTime(uint64_t nanoseconds) const;

 private:
  void planTransfer(const Size3& extent, unsigned streams, uint64_t cacheSize);

  const Command* command_;
  LaunchPlan plan_;
  Tasks tasks_;
  uint64_t earlierNanoseconds_ = 0;
  uint64_t byteCount_ = 0;
  Stores stores_ = Stores::Cached;
};

}  // namespace tuff::cpu

#pragma once

#include "backend-vulkan/device/copy_kernels.hpp"

namespace tuff::vulkan {

/// Records copies and fills. Those that involve the host's memory go through staging, unless the host can reach the
/// buffer; then they are done at once.
class TransferRecorder {
 public:
  TransferRecorder(const LogicalDevice& device, BatchRing& ring, LaunchRecorder& launches)
      : vk_(device.vk()), ring_(ring), kernels_(device, launches) {}

  static bool runsOnHost(const Command& command);
  void record(const Copy& copy);
  void record(const Fill& fill);

 private:
  /// Host memory that a batch will write when it is retired.
  struct Download {
    uint64_t begin;
    uint64_t end;
    uint64_t batch;
  };

  void awaitEarlierCommands();
  void copyOnHost(const Copy& copy);
  void fillOnHost(const Fill& fill);
  void copyOnDevice(const Copy& copy);
  void copyThroughStaging(const Copy& copy);
  void stageRows(const Copy& rows);
  void fillRow(const Location& start, uint64_t size, const Fill& fill);

  const DeviceFunctions& vk_;
  BatchRing& ring_;
  CopyKernels kernels_;
  std::deque<Download> downloads_;
};

}  // namespace tuff::vulkan

#pragma once

#include <map>

#include "backend-vulkan/device/launch_recorder.hpp"

namespace tuff::vulkan {

/// Copies between buffers with kernels, which are built on first use. Vulkan's own copies take microseconds for each
/// row, and reach only part of a GPU's bandwidth.
class CopyKernels {
 public:
  CopyKernels(const LogicalDevice& device, LaunchRecorder& launches) : device_(device), launches_(launches) {}
  void record(const Copy& copy);

 private:
  const KernelInfo& infoFor(uint64_t unit);

  const LogicalDevice& device_;
  LaunchRecorder& launches_;
  SharedBinary program_;
  std::map<uint64_t, std::unique_ptr<DeviceKernel>> kernels_;  ///< By the bytes that a work-item moves.
};

}  // namespace tuff::vulkan

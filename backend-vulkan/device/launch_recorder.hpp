#pragma once

#include "backend-vulkan/device/batch_ring.hpp"

namespace tuff::vulkan {

class LaunchRecorder {
 public:
  LaunchRecorder(const LogicalDevice& device, BatchRing& ring) : device_(device), ring_(ring) {}
  void record(const Launch& launch);

 private:
  uint64_t scratchOf(uint64_t size);

  const LogicalDevice& device_;
  BatchRing& ring_;
  std::unique_ptr<Buffer> scratch_;  ///< For private arrays that are too large for the device's own compiler.
};

}  // namespace tuff::vulkan

#pragma once

#include <memory>

#include "backend-vulkan/abi/variant.hpp"
#include "backend-vulkan/device/vulkan_api.hpp"
#include "runtime/device/capabilities.hpp"

namespace tuff::vulkan {

/// The features that Tuff turns on. The members are not linked to each other.
struct Features {
  VkPhysicalDeviceFeatures core{};
  VkPhysicalDeviceVulkan11Features version11{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features version12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
};

/// All that can be known of a device without opening it.
struct PhysicalDevice {
  std::shared_ptr<const Instance> instance;
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  VkPhysicalDeviceProperties properties{};
  Features features;
  uint32_t queueFamily = 0;
  uint32_t timestampBits = 0;
  uint32_t sharedMemoryTypes = 0;  ///< A mask of those that serve both host and device at full speed.
  uint64_t importAlignment = 0;    ///< Zero if the host's memory cannot be imported.
  Target target;
  Capabilities capabilities;
};

/// Throws, saying why, if the device cannot run OpenCL. `forceStaging` treats it as having memory of its own.
PhysicalDevice examine(std::shared_ptr<const Instance> instance, VkPhysicalDevice handle, bool forceStaging);

}  // namespace tuff::vulkan

#include "backend-vulkan/device/vulkan_devices.hpp"

#include <algorithm>

#include "backend-vulkan/device/vulkan_device.hpp"
#include "support/error.hpp"
#include "support/floating_point.hpp"
#include "support/log.hpp"
#include "support/settings.hpp"
#include "support/thread.hpp"

namespace tuff::vulkan {
namespace {

int rankOf(const PhysicalDevice& device) {
  switch (device.properties.deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 0;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:          return 2;
    default:                                   return 1;
  }
}

std::vector<PhysicalDevice> usableDevices(bool includeSoftware) {
  const bool forceStaging = isSwitchedOn("TUFF_VULKAN_STAGING");
  const DefaultFloatingPoint arithmetic;
  const BlockedSignals blocked;  // The driver may start threads.
  const auto instance = std::make_shared<const Instance>(Instance::openLoader());
  std::vector<PhysicalDevice> devices;
  for (VkPhysicalDevice handle : listOf<VkPhysicalDevice>(instance->EnumeratePhysicalDevices, instance->handle)) {
    VkPhysicalDeviceProperties properties{};
    instance->GetPhysicalDeviceProperties(handle, &properties);
    try {
      require(includeSoftware || properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU, CL_DEVICE_NOT_FOUND,
              "it is a software driver, and TUFF_DEVICES does not name vulkan");
      PhysicalDevice device = examine(instance, handle, forceStaging);
      const auto place = std::ranges::upper_bound(devices, rankOf(device), {}, rankOf);
      devices.insert(place, std::move(device));
    } catch (const Error& error) {
      log("{} is left out: {}", std::string_view(properties.deviceName), error.what());
    }
  }
  return devices;
}

}  // namespace

std::vector<std::unique_ptr<Device>> createDevices(bool includeSoftware) {
  std::vector<std::unique_ptr<Device>> devices;
  try {
    for (PhysicalDevice& physical : usableDevices(includeSoftware))
      devices.push_back(std::make_unique<VulkanDevice>(std::move(physical)));
  } catch (const std::exception& error) {
    log("there are no Vulkan devices: {}", error.what());
  }
  return devices;
}

}  // namespace tuff::vulkan

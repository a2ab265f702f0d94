#include "backend-vulkan/device/logical_device.hpp"

#include <vk_mem_alloc.h>

namespace tuff::vulkan {
namespace {

constexpr VkDeviceSize memoryBlockSize = 64 << 20;

VkDevice open(const PhysicalDevice& physical) {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = physical.queueFamily,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  Features features = physical.features;
  features.version11.pNext = &features.version12;
  const char* importExtension = VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME;
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &features.version11,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = physical.importAlignment != 0 ? 1U : 0U,
                                .ppEnabledExtensionNames = &importExtension,
                                .pEnabledFeatures = &features.core};
  VkDevice device = VK_NULL_HANDLE;
  check(physical.instance->CreateDevice(physical.handle, &info, nullptr, &device), "open the device");
  return device;
}

VmaAllocator createAllocator(const PhysicalDevice& physical, VkDevice device) {
  const VmaVulkanFunctions functions{.vkGetInstanceProcAddr = physical.instance->GetInstanceProcAddr,
                                     .vkGetDeviceProcAddr = physical.instance->GetDeviceProcAddr};
  const VmaAllocatorCreateInfo info{.flags = VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT,
                                    .physicalDevice = physical.handle,
                                    .device = device,
                                    .preferredLargeHeapBlockSize = memoryBlockSize,
                                    .pVulkanFunctions = &functions,
                                    .instance = physical.instance->handle,
                                    .vulkanApiVersion = VK_API_VERSION_1_2};
  VmaAllocator allocator = VK_NULL_HANDLE;
  check(vmaCreateAllocator(&info, &allocator), "set up the device's memory");
  return allocator;
}

}  // namespace

LogicalDevice::LogicalDevice(const PhysicalDevice& physical)
    : physical_(physical),
      handle_(open(physical), [this](VkDevice device) { functions_.DestroyDevice(device, nullptr); }),
      allocator_(nullptr, vmaDestroyAllocator) {
  functions_ = physical.instance->functionsOf(handle());
  allocator_.reset(createAllocator(physical, handle()));
  const VkPushConstantRange range{.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT, .size = physical.target.pushConstantSize};
  pipelineLayout_ = create(vk().CreatePipelineLayout, vk().DestroyPipelineLayout,
                           {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                            .pushConstantRangeCount = 1,
                            .pPushConstantRanges = &range},
                           "open the device");
}

}  // namespace tuff::vulkan

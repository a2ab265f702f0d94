// Vulkan's functions, found at run time so that the driver loads without a Vulkan loader.
#pragma once

#include <CL/cl.h>
#include <vulkan/vulkan_core.h>

#include <utility>
#include <vector>

#include "backend-vulkan/device/host_process.hpp"

namespace tuff::vulkan {

// clang-format off
#define TUFF_INSTANCE_FUNCTIONS(X) \
  X(CreateDevice) X(DestroyInstance) X(EnumerateDeviceExtensionProperties) X(EnumeratePhysicalDevices) \
  X(GetDeviceProcAddr) X(GetPhysicalDeviceFeatures2) X(GetPhysicalDeviceMemoryProperties) \
  X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceQueueFamilyProperties)

#define TUFF_DEVICE_FUNCTIONS(X) \
  X(AllocateCommandBuffers) X(AllocateMemory) X(BeginCommandBuffer) X(BindBufferMemory) X(CmdBindPipeline) \
  X(CmdCopyBuffer) X(CmdDispatch) X(CmdFillBuffer) X(CmdPipelineBarrier) X(CmdPushConstants) X(CmdWriteTimestamp) \
  X(CreateBuffer) X(CreateCommandPool) X(CreateComputePipelines) X(CreatePipelineCache) X(CreatePipelineLayout) \
  X(CreateQueryPool) X(CreateSemaphore) X(CreateShaderModule) X(DestroyBuffer) X(DestroyCommandPool) X(DestroyDevice) \
  X(DestroyPipeline) X(DestroyPipelineCache) X(DestroyPipelineLayout) X(DestroyQueryPool) X(DestroySemaphore) \
  X(DestroyShaderModule) X(EndCommandBuffer) X(FreeMemory) X(GetBufferDeviceAddress) X(GetBufferMemoryRequirements) \
  X(GetDeviceQueue) X(GetMemoryHostPointerPropertiesEXT) X(GetPipelineCacheData) X(GetQueryPoolResults) \
  X(QueueSubmit) X(ResetCommandPool) X(ResetQueryPool) X(WaitSemaphores)
// clang-format on

#define TUFF_DECLARE_FUNCTION(name) PFN_vk##name name = nullptr;

struct DeviceFunctions {
  TUFF_DEVICE_FUNCTIONS(TUFF_DECLARE_FUNCTION)
};

class Instance {
 public:
  /// The entry point of the system's loader. Throws if there is none.
  static PFN_vkGetInstanceProcAddr openLoader();

  explicit Instance(PFN_vkGetInstanceProcAddr loader);
  ~Instance() { DestroyInstance(handle, nullptr); }
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  [[nodiscard]] DeviceFunctions functionsOf(VkDevice device) const;

  VkInstance handle = VK_NULL_HANDLE;
  PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
  TUFF_INSTANCE_FUNCTIONS(TUFF_DECLARE_FUNCTION)
};

#undef TUFF_DECLARE_FUNCTION

/// Unless `result` is a success, throws `code` with the words "cannot ACTION" and the cause.
void check(VkResult result, const char* action, cl_int code = CL_OUT_OF_RESOURCES);

/// Calls a function that ends in a count and an array twice: for the count, then for the elements.
template <class T, class Function, class... Arguments>
std::vector<T> listOf(Function function, Arguments... arguments) {
  uint32_t count = 0;
  function(arguments..., &count, nullptr);
  std::vector<T> elements(count);
  function(arguments..., &count, elements.data());
  elements.resize(count);
  return elements;
}

/// An object of a device.
template <class Handle>
class Owned {
 public:
  using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);

  Owned() = default;
  Owned(VkDevice device, Handle handle, Destroy destroy) : device_(device), handle_(handle), destroy_(destroy) {}
  Owned(Owned&& other) noexcept { swap(other); }
  Owned& operator=(Owned&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Owned() {
    if (handle_ && !epoch_.hasEnded()) destroy_(device_, handle_, nullptr);
  }

  operator Handle() const { return handle_; }

 private:
  void swap(Owned& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(handle_, other.handle_);
    std::swap(destroy_, other.destroy_);
    std::swap(epoch_, other.epoch_);
  }

  VkDevice device_ = VK_NULL_HANDLE;
  Handle handle_ = VK_NULL_HANDLE;
  Destroy destroy_ = nullptr;
  Epoch epoch_;
};

}  // namespace tuff::vulkan

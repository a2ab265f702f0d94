#pragma once

#include <functional>
#include <memory>

#include "backend-vulkan/device/physical_device.hpp"

struct VmaAllocator_T;

namespace tuff::vulkan {

/// An opened device, with what all its users share.
class LogicalDevice {
 public:
  explicit LogicalDevice(const PhysicalDevice& physical);

  /// Calls one of Vulkan's vkCreate functions.
  template <class Info, class Handle>
  Owned<Handle> create(VkResult (*function)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                       typename Owned<Handle>::Destroy destroy, const std::type_identity_t<Info>& info,
                       const char* action) const {
    Handle object = VK_NULL_HANDLE;
    check(function(handle(), &info, nullptr, &object), action);
    return {handle(), object, destroy};
  }

  [[nodiscard]] const PhysicalDevice& physical() const { return physical_; }
  [[nodiscard]] const Epoch& epoch() const { return epoch_; }
  [[nodiscard]] const DeviceFunctions& vk() const { return functions_; }
  [[nodiscard]] VkDevice handle() const { return handle_.get(); }
  [[nodiscard]] VmaAllocator_T* allocator() const { return allocator_.get(); }
  /// That of every kernel: push constants and nothing else.
  [[nodiscard]] VkPipelineLayout pipelineLayout() const { return pipelineLayout_; }

 private:
  const PhysicalDevice& physical_;
  Epoch epoch_;
  DeviceFunctions functions_;
  std::unique_ptr<VkDevice_T, std::function<void(VkDevice)>> handle_;
  std::unique_ptr<VmaAllocator_T, void (*)(VmaAllocator_T*)> allocator_;
  Owned<VkPipelineLayout> pipelineLayout_;
};

}  // namespace tuff::vulkan

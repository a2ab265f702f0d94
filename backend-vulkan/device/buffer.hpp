#pragma once

#include "backend-vulkan/device/logical_device.hpp"
#include "runtime/device/device.hpp"

struct VmaAllocation_T;

namespace tuff::vulkan {

class Buffer final : public Allocation {
 public:
  enum class Use : uint8_t {
    Kernels,    ///< Fastest for the device. The host sees it only if the two share their memory.
    Staging,    ///< Fast for the host to read and write.
    Constants,  ///< Written once by the host, then read by the device.
  };

  /// Throws CL_MEM_OBJECT_ALLOCATION_FAILURE when memory runs out.
  Buffer(const LogicalDevice& device, uint64_t size, Use use);
  /// Null if the device cannot use that memory.
  static std::unique_ptr<Buffer> import(const LogicalDevice& device, std::byte* memory, uint64_t size);
  ~Buffer() override;

  [[nodiscard]] uint64_t deviceAddress() const override { return address_; }
  [[nodiscard]] std::byte* hostPointer() const override { return hostPointer_; }
  [[nodiscard]] VkBuffer handle() const { return handle_; }
  [[nodiscard]] uint64_t size() const { return size_; }

 private:
  Buffer(const LogicalDevice& device, uint64_t size) : device_(device), size_(size) {}
  void bindToHost(std::byte* memory);
  void findAddress();

  const LogicalDevice& device_;
  uint64_t size_;
  VmaAllocation_T* allocation_ = nullptr;
  Owned<VkDeviceMemory> importedMemory_;
  Owned<VkBuffer> handle_;
  uint64_t address_ = 0;
  std::byte* hostPointer_ = nullptr;
};

}  // namespace tuff::vulkan

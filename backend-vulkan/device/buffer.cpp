#include "backend-vulkan/device/buffer.hpp"

#include <vk_mem_alloc.h>

#include <bit>

#include "support/error.hpp"
#include "support/log.hpp"

namespace tuff::vulkan {
namespace {

constexpr auto hostMemory = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;

VkBufferCreateInfo describeBuffer(uint64_t size, const void* extension) {
  return {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
          .pNext = extension,
          .size = size,
          .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                   VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
}

VmaAllocationCreateInfo memoryFor(Buffer::Use use, uint32_t sharedTypes) {
  constexpr VkMemoryPropertyFlags mappable = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  if (use == Buffer::Use::Kernels && sharedTypes == 0) return {.requiredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
  return {.flags = VMA_ALLOCATION_CREATE_MAPPED_BIT,
          .requiredFlags = mappable,
          .preferredFlags =
              use == Buffer::Use::Staging ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
          .memoryTypeBits = sharedTypes};
}

}  // namespace

Buffer::Buffer(const LogicalDevice& device, uint64_t size, Use use) : Buffer(device, size) {
  // The allocator would search every gap that alignment leaves, for each new buffer.
  const VkBufferCreateInfo buffer = describeBuffer(roundUp(size, bufferAlignment), nullptr);
  const VmaAllocationCreateInfo memory = memoryFor(use, device.physical().sharedMemoryTypes);
  VkBuffer handle = VK_NULL_HANDLE;
  VmaAllocationInfo allocated{};
  check(vmaCreateBufferWithAlignment(device.allocator(), &buffer, &memory, bufferAlignment, &handle, &allocation_,
                                     &allocated),
        "allocate a buffer", CL_MEM_OBJECT_ALLOCATION_FAILURE);
  handle_ = {device.handle(), handle, device.vk().DestroyBuffer};
  hostPointer_ = static_cast<std::byte*>(allocated.pMappedData);
  findAddress();
}

Buffer::~Buffer() {
  handle_ = {};
  if (!device_.epoch().hasEnded()) vmaFreeMemory(device_.allocator(), allocation_);
}

std::unique_ptr<Buffer> Buffer::import(const LogicalDevice& device, std::byte* memory, uint64_t size) {
  if (device.physical().importAlignment == 0 || reinterpret_cast<uintptr_t>(memory) % bufferAlignment != 0)
    return nullptr;
  try {
    std::unique_ptr<Buffer> buffer(new Buffer(device, size));
    buffer->bindToHost(memory);
    return buffer;
  } catch (const Error& error) {
    log("a host pointer needs a copy: {}", error.what());
    return nullptr;
  }
}

/// Vulkan imports whole pages, so the buffer may start some way into the first.
void Buffer::bindToHost(std::byte* memory) {
  constexpr const char* action = "import the host's memory";
  const DeviceFunctions& vk = device_.vk();
  const VkExternalMemoryBufferCreateInfo external{.sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
                                                  .handleTypes = hostMemory};
  handle_ = device_.create(vk.CreateBuffer, vk.DestroyBuffer, describeBuffer(size_, &external), action);

  const uint64_t pageSize = device_.physical().importAlignment;
  const uint64_t offset = reinterpret_cast<uintptr_t>(memory) % pageSize;
  std::byte* page = memory - offset;
  VkMemoryRequirements needs{};
  vk.GetBufferMemoryRequirements(device_.handle(), handle_, &needs);
  VkMemoryHostPointerPropertiesEXT offered{.sType = VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
  check(vk.GetMemoryHostPointerPropertiesEXT(device_.handle(), hostMemory, page, &offered), action);
  const uint32_t types = needs.memoryTypeBits & offered.memoryTypeBits & device_.physical().sharedMemoryTypes;
  const uint64_t pages = roundUp(offset + size_, pageSize);
  require(types != 0 && offset % needs.alignment == 0 && offset + needs.size <= pages, CL_OUT_OF_RESOURCES,
          "the device cannot use it for a buffer");

  const VkImportMemoryHostPointerInfoEXT source{
      .sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, .handleType = hostMemory, .pHostPointer = page};
  const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                        .pNext = &source,
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  importedMemory_ = device_.create(vk.AllocateMemory, vk.FreeMemory,
                                   {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                    .pNext = &flags,
                                    .allocationSize = pages,
                                    .memoryTypeIndex = uint32_t(std::countr_zero(types))},
                                   action);
  check(vk.BindBufferMemory(device_.handle(), handle_, importedMemory_, offset), action);
  hostPointer_ = memory;
  findAddress();
}

void Buffer::findAddress() {
  const VkBufferDeviceAddressInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = handle_};
  address_ = device_.vk().GetBufferDeviceAddress(device_.handle(), &info);
}

}  // namespace tuff::vulkan

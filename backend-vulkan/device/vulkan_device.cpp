#include "backend-vulkan/device/vulkan_device.hpp"

#include "backend-vulkan/device/vulkan_devices.hpp"
#include "backend-vulkan/device/vulkan_kernel.hpp"
#include "backend-vulkan/device/work_queue.hpp"
#include "support/error.hpp"
#include "support/floating_point.hpp"
#include "support/log.hpp"
#include "support/thread.hpp"

namespace tuff::vulkan {

struct VulkanDevice::Opened {
  explicit Opened(const PhysicalDevice& physical) : device(physical), queue(device) {}
  LogicalDevice device;
  WorkQueue queue;
};

VulkanDevice::VulkanDevice(PhysicalDevice physical) : physical_(std::move(physical)) {}

VulkanDevice::~VulkanDevice() = default;

VulkanDevice::Opened& VulkanDevice::opened() {
  epoch_.requireCurrent();
  if (!isOpen_) {
    const std::lock_guard lock(opening_);
    if (!opened_) {
      const DefaultFloatingPoint arithmetic;
      const BlockedSignals blocked;  // The driver may start threads.
      opened_ = std::make_unique<Opened>(physical_);
      watchForExitAndFork();
    }
    isOpen_ = true;
  }
  return *opened_;
}

std::unique_ptr<Allocation> VulkanDevice::allocate(uint64_t size) {
  return std::make_unique<Buffer>(opened().device, size, Buffer::Use::Kernels);
}

std::unique_ptr<Allocation> VulkanDevice::import(std::byte* memory, uint64_t size) {
  return Buffer::import(opened().device, memory, size);
}

std::unique_ptr<DeviceKernel> VulkanDevice::loadKernel(SharedBinary program, const KernelInfo& kernel) {
  return std::make_unique<VulkanKernel>(opened().device, std::move(program), kernel);
}

std::unique_ptr<Device> VulkanDevice::replacement() {
  if (!epoch_.hasEnded())
    return isOpen_ && opened_->queue.hasFailed() ? std::make_unique<VulkanDevice>(physical_) : nullptr;
  // A GPU's driver may go on using the parent's connection to the GPU, even for a new instance.
  if (!epoch_.hasEndedByFork() || physical_.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) return nullptr;
  for (std::unique_ptr<Device>& fresh : createDevices(true))
    if (fresh->capabilities().uuid == capabilities().uuid) return std::move(fresh);
  return nullptr;
}

void VulkanDevice::submit(Work& work) {
  try {
    opened().queue.submit(work);
  } catch (const std::exception& error) {
    log("{} can run no work: {}", physical_.capabilities.name, error.what());
    work.finished(CL_OUT_OF_RESOURCES, 0, 0);
  }
}

void VulkanDevice::help(const std::atomic<cl_int>& status) {
  if (isOpen_ && !epoch_.hasEnded()) opened_->queue.help(status);
}

}  // namespace tuff::vulkan

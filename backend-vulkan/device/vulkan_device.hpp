#pragma once

#include <mutex>

#include "backend-vulkan/device/physical_device.hpp"
#include "runtime/device/device.hpp"

namespace tuff::vulkan {

/// It is opened on first use, which takes long on some drivers.
class VulkanDevice final : public Device {
 public:
  explicit VulkanDevice(PhysicalDevice physical);
  ~VulkanDevice() override;

  [[nodiscard]] const Capabilities& capabilities() const override { return physical_.capabilities; }
  std::unique_ptr<Allocation> allocate(uint64_t size) override;
  std::unique_ptr<Allocation> import(std::byte* memory, uint64_t size) override;
  std::unique_ptr<DeviceKernel> loadKernel(SharedBinary program, const KernelInfo& kernel) override;
  std::unique_ptr<Device> replacement() override;
  void submit(Work& work) override;
  void flush() override {}
  void help(const std::atomic<cl_int>& status) override;

 private:
  struct Opened;
  Opened& opened();

  PhysicalDevice physical_;
  Epoch epoch_;
  std::mutex opening_;
  std::atomic<bool> isOpen_ = false;
  std::unique_ptr<Opened> opened_;
};

}  // namespace tuff::vulkan

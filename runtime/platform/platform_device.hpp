#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "runtime/device/device.hpp"
#include "runtime/object.hpp"

namespace tuff {

/// A back end's device, or a part of one, as the application sees it.
class PlatformDevice final : public Object<cl_device_id, ObjectKind::Device, CL_INVALID_DEVICE> {
 public:
  explicit PlatformDevice(std::unique_ptr<Device> whole)
      : whole_(std::move(whole)), backend_(whole_.get()), capabilities_(whole_->capabilities()) {}
  PlatformDevice(Device& part, PlatformDevice& parent, std::vector<cl_device_partition_property> partitionType)
      : parent_(parent),
        partitionType_(std::move(partitionType)),
        backend_(&part),
        capabilities_(part.capabilities()) {}

  /// The one for a new context. A device that has been lost, or left in the parent of a fork, is replaced for that.
  /// It is never destroyed, since older contexts keep it.
  Device& workingBackend() {
    Device* current = backend_;
    std::unique_ptr<Device> fresh = current->replacement();
    return fresh && backend_.compare_exchange_strong(current, fresh.get()) ? *fresh.release() : *current;
  }
  [[nodiscard]] const Capabilities& capabilities() const { return capabilities_; }

  /// Null unless it is a sub-device.
  [[nodiscard]] PlatformDevice* parent() const { return parent_.get(); }
  /// The properties with which a sub-device was made.
  [[nodiscard]] const std::vector<cl_device_partition_property>& partitionType() const { return partitionType_; }

 private:
  Ref<PlatformDevice> parent_;
  std::vector<cl_device_partition_property> partitionType_;
  std::unique_ptr<Device> whole_;
  std::atomic<Device*> backend_;
  const Capabilities& capabilities_;
};

}  // namespace tuff

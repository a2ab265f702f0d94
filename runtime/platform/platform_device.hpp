#pragma once

#include <memory>
#include <vector>

#include "runtime/device/device.hpp"
#include "runtime/object.hpp"

namespace tuff {

/// A back end's device, or a part of one, as the application sees it.
class PlatformDevice final : public Object<cl_device_id, ObjectKind::Device, CL_INVALID_DEVICE> {
 public:
  explicit PlatformDevice(std::unique_ptr<Device> backend, Ref<PlatformDevice> parent = {},
                          std::vector<cl_device_partition_property> partitionType = {})
      : parent_(std::move(parent)),
        partitionType_(std::move(partitionType)),
        backend_(std::move(backend)),
        capabilities_(backend_->capabilities()) {}

  [[nodiscard]] Device& backend() const { return *backend_; }
  [[nodiscard]] const Capabilities& capabilities() const { return capabilities_; }

  /// Null unless it is a sub-device.
  [[nodiscard]] PlatformDevice* parent() const { return parent_.get(); }
  /// The properties with which a sub-device was made.
  [[nodiscard]] const std::vector<cl_device_partition_property>& partitionType() const { return partitionType_; }

 private:
  Ref<PlatformDevice> parent_;
  std::vector<cl_device_partition_property> partitionType_;
  std::unique_ptr<Device> backend_;
  const Capabilities& capabilities_;
};

}  // namespace tuff

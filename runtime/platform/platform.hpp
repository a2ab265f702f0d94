#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/platform/platform_device.hpp"

namespace tuff {

/// Where devices come from. Opening one can be slow, so it waits until a query could return one of its devices.
struct DeviceSource {
  cl_device_type possibleTypes = 0;
  std::vector<std::unique_ptr<Device>> (*open)() = nullptr;
};

class Platform final : public Object<cl_platform_id, ObjectKind::Platform, CL_INVALID_PLATFORM> {
 public:
  explicit Platform(const std::vector<DeviceSource>& sources);

  /// The first `limit` devices that have one of the types, in the order of their sources.
  std::vector<Ref<PlatformDevice>> devices(cl_device_type types, size_t limit = SIZE_MAX);

 private:
  struct Group {
    DeviceSource source;
    std::once_flag opened;
    std::vector<Ref<PlatformDevice>> devices;
  };

  static const std::vector<Ref<PlatformDevice>>& devicesOf(Group& group);

  std::vector<Group> groups_;
};

}  // namespace tuff

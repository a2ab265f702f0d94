#include "runtime/platform/platform.hpp"

#include <exception>

#include "support/log.hpp"

namespace tuff {

Platform::Platform(const std::vector<DeviceSource>& sources) : groups_(sources.size()) {
  for (size_t index = 0; index < sources.size(); ++index) groups_[index].source = sources[index];
}

const std::vector<Ref<PlatformDevice>>& Platform::devicesOf(Group& group) {
  std::call_once(group.opened, [&] {
    try {
      for (auto& backend : group.source.open()) group.devices.push_back(make<PlatformDevice>(std::move(backend)));
    } catch (const std::exception& error) {
      log("some devices are left out: {}", error.what());
    }
  });
  return group.devices;
}

std::vector<Ref<PlatformDevice>> Platform::devices(cl_device_type types, size_t limit) {
  std::vector<Ref<PlatformDevice>> found;
  bool wantsDefault = (types & CL_DEVICE_TYPE_DEFAULT) != 0;
  for (Group& group : groups_) {
    if (found.size() == limit || !(wantsDefault || (types & group.source.possibleTypes))) continue;
    for (const Ref<PlatformDevice>& device : devicesOf(group)) {
      const bool isWanted = std::exchange(wantsDefault, false) || (types & device->capabilities().type);
      if (isWanted && found.size() < limit) found.push_back(device);
    }
  }
  return found;
}

}  // namespace tuff

#pragma once

#include <memory>

#include "runtime/device/device.hpp"

namespace tuff::cpu {

/// The host's processor as a device. No thread starts until there is work for it.
std::unique_ptr<Device> createDevice();

}  // namespace tuff::cpu

#pragma once

#include <memory>
#include <vector>

#include "runtime/device/device.hpp"

namespace tuff::vulkan {

/// The Vulkan devices that can run OpenCL, discrete GPUs first. It never throws: the log says why one was left out.
std::vector<std::unique_ptr<Device>> createDevices(bool includeSoftware);

}  // namespace tuff::vulkan

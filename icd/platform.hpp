#pragma once

#include "runtime/platform/platform.hpp"

namespace tuff {

/// The one platform, made on first use and never destroyed.
Platform& thePlatform();

/// Throws the specified error if the types are invalid, or if no device has one of them.
std::vector<Ref<PlatformDevice>> devicesOfType(cl_device_type types, size_t limit = SIZE_MAX);

/// The table through which the ICD loader calls the entry points.
const void* dispatchTable();

}  // namespace tuff

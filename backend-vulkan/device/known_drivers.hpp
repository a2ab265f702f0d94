#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <string_view>

#include "backend-vulkan/abi/variant.hpp"

namespace tuff::vulkan {

/// What Vulkan has no query for. The defaults assume only what its specification promises.
struct DriverFacts {
  const char* fault = nullptr;  ///< Why the driver must not be used.
  bool fusedMultiplyAdd = false;
  bool exactDivision = false;  ///< Of floats, and their square root too.
  bool exactDoubles = false;   ///< Correctly rounded, with denormals. Vulkan promises only the precision of floats.
  bool hasTranscendentalUnit = false;
  bool barrierCompletesLoads = false;
  bool loadsWhenInactive = false;
  bool lacksSubGroupBarriers = false;
  bool roundsDoublesAsFloats = false;
  bool keepsDenormals = false;  ///< Of halves and floats, without being asked.
  /// Sub-groups always have the size that the device states, and only the last of a work-group is partial.
  bool fillsSubGroups = false;
  bool mapsAtDeviceAddresses = false;  ///< The host sees mapped memory at the address that shaders use.
  uint32_t maxPrivateArraySize = Target().maxPrivateArraySize;
};

/// `info` is the driver's description of itself, which holds its version.
DriverFacts factsAbout(VkDriverId driver, std::string_view info);

}  // namespace tuff::vulkan

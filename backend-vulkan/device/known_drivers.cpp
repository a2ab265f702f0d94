// All that is known about particular drivers. Each entry comes from running the tests on that driver.
#include "backend-vulkan/device/known_drivers.hpp"

#include <charconv>

namespace tuff::vulkan {
namespace {

struct KnownDriver {
  VkDriverId id;
  unsigned firstVersion;
  DriverFacts facts;
};

/// Lavapipe's compile time grows steeply with the size of an array.
constexpr uint32_t lavapipeArraySize = 1024;

/// The first match counts.
constexpr KnownDriver knownDrivers[] = {
    {VK_DRIVER_ID_NVIDIA_PROPRIETARY,
     0,
     {.fusedMultiplyAdd = true,
      .exactDoubles = true,
      .hasTranscendentalUnit = true,
      .barrierCompletesLoads = true,
      .fillsSubGroups = true}},
    {VK_DRIVER_ID_MESA_LLVMPIPE,
     26,  // It flushes denormals, which doubles must keep.
     {.fusedMultiplyAdd = true,
      .exactDivision = true,
      .loadsWhenInactive = true,
      .lacksSubGroupBarriers = true,
      .fillsSubGroups = true,
      .mapsAtDeviceAddresses = true,
      .maxPrivateArraySize = lavapipeArraySize}},
    {VK_DRIVER_ID_MESA_LLVMPIPE,
     25,
     {.exactDivision = true,
      .exactDoubles = true,
      .lacksSubGroupBarriers = true,
      .roundsDoublesAsFloats = true,  // Without AVX-512.
      .keepsDenormals = true,
      .fillsSubGroups = true,
      .mapsAtDeviceAddresses = true,
      .maxPrivateArraySize = lavapipeArraySize}},
    {VK_DRIVER_ID_MESA_LLVMPIPE, 0, {.fault = "lavapipe before version 25 may end long loops early"}},
};

unsigned firstNumberIn(std::string_view text) {
  unsigned number = 0;
  if (const size_t start = text.find_first_of("0123456789"); start != std::string_view::npos)
    std::from_chars(text.data() + start, text.data() + text.size(), number);
  return number;
}

}  // namespace

DriverFacts factsAbout(VkDriverId driver, std::string_view info) {
  for (const KnownDriver& known : knownDrivers)
    if (known.id == driver && firstNumberIn(info) >= known.firstVersion) return known.facts;
  return {};
}

}  // namespace tuff::vulkan

// Commands are plain data, so that a device can batch them and a command buffer can replay them.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <variant>

#include "support/bytes.hpp"

namespace tuff {

class Allocation;
class DeviceKernel;
class LaunchCheck;
struct KernelInfo;

using Size3 = std::array<uint64_t, 3>;

inline uint64_t product(const Size3& size) { return size[0] * size[1] * size[2]; }

/// Unused dimensions have offset 0 and size 1. The local size need not divide the global size: the last group of a
/// dimension is then smaller.
struct NDRange {
  uint32_t dimensions = 1;
  Size3 offset{0, 0, 0};
  Size3 globalSize{1, 1, 1};
  Size3 localSize{1, 1, 1};
};

struct Launch {
  DeviceKernel* kernel = nullptr;
  NDRange range;
  ByteView arguments;  ///< Laid out as KernelInfo says, with device addresses filled in.
  uint64_t dynamicLocalSize = 0;
  /// Bit i is set when argument i is a buffer or an image whose bytes the kernel can reach in no other way.
  uint64_t distinctArguments = 0;
  uint64_t largestArgument = UINT64_MAX;  ///< No pointer argument reaches more bytes than this.
  const KernelInfo* info = nullptr;
  LaunchCheck* check = nullptr;  ///< Under TUFF_CHECK, on a device that uses the host's addresses.
};

/// The start of strided bytes in one of the device's allocations, or in the host's memory.
struct Location {
  Allocation* allocation = nullptr;  ///< Null for the host's memory.
  uint64_t offset = 0;               ///< Into the allocation, or else the host address.
  uint64_t rowPitch = 0;
  uint64_t slicePitch = 0;
};

struct Copy {
  Location source;
  Location target;
  Size3 extent{0, 1, 1};  ///< Bytes in a row, rows, slices.
};

struct Fill {
  Location target;
  Size3 extent{0, 1, 1};  ///< The row size is a multiple of the pattern's.
  std::array<std::byte, 128> pattern{};
  uint32_t patternSize = 1;  ///< A power of two.
};

using Command = std::variant<Launch, Copy, Fill>;

}  // namespace tuff

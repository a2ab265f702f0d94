// What the code generator returns, and how the driver feeds it.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "support/bytes.hpp"

namespace tuff::vulkan {

/// All that a shader can know of one dispatch, which is a box of equal work-groups out of a launch. The kernel's
/// argument block follows it directly.
struct DispatchInputs {
  std::array<uint64_t, 3> firstGlobalId;
  std::array<uint64_t, 3> firstGroupId;
  std::array<uint64_t, 3> extent;  ///< In work-items.
  std::array<uint64_t, 3> globalOffset;
  std::array<uint64_t, 3> globalSize;
  std::array<uint64_t, 3> groupCount;
  std::array<uint64_t, 3> enqueuedLocalSize;
  uint64_t dimensions;
  uint64_t constantsAddress;
  uint64_t scratchAddress;
  uint64_t overflowAddress;
  uint64_t zero;  ///< Which a compiler cannot know.
};

/// Bytes of the inputs, and where the shader expects them. A slot takes 8 bytes if `size` is 8, and else 4.
struct InputSlot {
  uint32_t source = 0;
  uint32_t target = 0;
  uint32_t size = 0;
};

/// The ids of the specialisation constants, all of which have 32 bits.
namespace specialization {
constexpr uint32_t LocalSize = 0;  ///< And the next two.
/// Whether the last groups reach past DispatchInputs::extent. Only kernels that cannot observe work-groups allow it.
constexpr uint32_t Overhangs = 3;
constexpr uint32_t DynamicLocalSize = 4;
/// One for each local pointer argument, in order. Shader::specializedWords follow.
constexpr uint32_t LocalArgumentSizes = 5;
}  // namespace specialization

constexpr const char* entryName = "main";

struct Shader {
  std::vector<uint32_t> spirv;
  std::vector<InputSlot> pushed;    ///< In the push constants.
  std::vector<InputSlot> overflow;  ///< At DispatchInputs::overflowAddress.
  /// Offsets of the 32-bit words in the argument block that are specialisation constants.
  std::vector<uint32_t> specializedWords;
  Bytes constants;  ///< At DispatchInputs::constantsAddress.
  uint64_t constantsAlignment = 1;
  /// Offsets of the 64-bit words in `constants` to which their address must be added.
  std::vector<uint64_t> relocations;
  uint64_t scratchSize = 0;  ///< For each work-item of a dispatch.
  bool mayRegroup = false;   ///< Any local size gives the same results, and none can make it hang.
};

constexpr uint32_t roomFor(const InputSlot& slot) { return slot.size == 8 ? 8 : 4; }

/// The bytes that slots in ascending order take.
inline uint32_t roomFor(const std::vector<InputSlot>& slots) {
  return slots.empty() ? 0 : slots.back().target + roomFor(slots.back());
}

}  // namespace tuff::vulkan

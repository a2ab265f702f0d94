#include "backend-vulkan/device/dispatches.hpp"

#include <algorithm>
#include <bit>

#include "backend-vulkan/abi/variant.hpp"

namespace tuff::vulkan {
namespace {

constexpr uint64_t preferredGroupSize = 256;
constexpr uint64_t smallGroupSize = 64;
/// Wide enough for neighbouring work-items to share cache lines, with room left for rows that share them too.
constexpr uint64_t preferredWidth = 32;

/// The largest divisor within the limit, unless a multiple of `step` comes close.
uint64_t bestDivisor(uint64_t size, uint64_t limit, uint64_t step) {
  uint64_t largest = 0;
  for (uint64_t divisor = std::min(size, limit); 2 * divisor > largest; --divisor) {
    if (size % divisor != 0) continue;
    if (divisor % step == 0) return divisor;
    largest = std::max(largest, divisor);
  }
  return largest;
}

}  // namespace

Dispatches::Dispatches(const NDRange& range, const DispatchLimits& limits)
    : range_(range), mayOverhang_(limits.mayOverhang) {
  uint64_t groupsLeft = limits.workItems / (product(range.localSize));
  for (size_t d = 0; d < 3; ++d) {
    // Vulkan's invocation ids have 32 bits.
    maxGroups_[d] = std::min({limits.groupCount[d], groupsLeft, (narrowRangeLimit - 1) / range.localSize[d],
                              divideRoundingUp(range.globalSize[d], range.localSize[d])});
    groupsLeft /= maxGroups_[d];
  }
}

bool Dispatches::next(Dispatch& dispatch) {
  if (position_[2] * range_.localSize[2] >= range_.globalSize[2]) return false;
  dispatch.firstGroup = position_;
  for (size_t d = 0; d < 3; ++d) {
    const uint64_t left = range_.globalSize[d] - position_[d] * range_.localSize[d];
    const uint64_t size = mayOverhang_ ? range_.localSize[d] : std::min(range_.localSize[d], left);
    dispatch.localSize[d] = size;
    dispatch.groupCount[d] = std::min(maxGroups_[d], mayOverhang_ ? divideRoundingUp(left, size) : left / size);
    dispatch.extent[d] = std::min(left, dispatch.groupCount[d] * size);
  }
  for (size_t d = 0; d < 3; ++d) {
    position_[d] += dispatch.groupCount[d];
    if (d == 2 || position_[d] * range_.localSize[d] < range_.globalSize[d]) break;
    position_[d] = 0;
  }
  return true;
}

bool suitsDevice(const Size3& localSize, const Capabilities& device) {
  const uint64_t size = product(localSize);
  return size > smallGroupSize && size % device.preferredWorkGroupMultiple == 0;
}

Size3 chooseLocalSize(const NDRange& range, const Capabilities& device, bool mustDivide) {
  const Size3& global = range.globalSize;
  const bool fillsDevice =
      double(global[0]) * double(global[1]) * double(global[2]) >= double(2 * preferredGroupSize * device.computeUnits);
  const uint64_t total = std::min<uint64_t>(fillsDevice ? preferredGroupSize : smallGroupSize, device.maxWorkGroupSize);
  const auto fit = [&](size_t d, uint64_t limit) {
    limit = std::min<uint64_t>(limit, device.maxWorkItemSizes[d]);
    if (mustDivide) return bestDivisor(global[d], limit, d == 0 ? device.preferredWorkGroupMultiple : 1);
    return std::bit_ceil(std::min(global[d], std::bit_floor(limit)));
  };
  Size3 size{fit(0, std::min(preferredWidth, total)), 1, 1};
  size[1] = fit(1, total / size[0]);
  size[2] = fit(2, total / size[0] / size[1]);
  const uint64_t rest = total / size[1] / size[2];
  // Each local size costs a compilation, so small ranges share one and leave lanes idle.
  size[0] = mustDivide || global[0] == 1 ? fit(0, rest) : std::min<uint64_t>(rest, device.maxWorkItemSizes[0]);
  return size;
}

}  // namespace tuff::vulkan

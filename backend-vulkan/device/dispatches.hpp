// How a launch's range becomes Vulkan's dispatches.
#pragma once

#include "runtime/device/capabilities.hpp"
#include "runtime/device/commands.hpp"

namespace tuff::vulkan {

/// A box of equal work-groups.
struct Dispatch {
  Size3 firstGroup{};
  Size3 groupCount{};
  Size3 localSize{};
  Size3 extent{};  ///< In work-items. It falls short of the groups if they overhang.
  bool operator==(const Dispatch&) const = default;
};

struct DispatchLimits {
  Size3 groupCount{};
  uint64_t workItems = UINT64_MAX;  ///< At least one work-group's.
  bool mayOverhang = false;         ///< Otherwise smaller groups at the end of a dimension are dispatched apart.
};

/// Walks the dispatches that cover a range.
class Dispatches {
 public:
  Dispatches(const NDRange& range, const DispatchLimits& limits);
  [[nodiscard]] const NDRange& range() const { return range_; }
  /// False once all have been given.
  bool next(Dispatch& dispatch);

 private:
  NDRange range_;
  bool mayOverhang_;
  Size3 maxGroups_{};
  Size3 position_{};
};

/// Whether groups of this size are large enough, and leave no lane idle.
bool suitsDevice(const Size3& localSize, const Capabilities& device);

/// A local size that keeps a GPU busy.
Size3 chooseLocalSize(const NDRange& range, const Capabilities& device, bool mustDivide);

}  // namespace tuff::vulkan

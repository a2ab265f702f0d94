// The work-groups that a kernel can run with.
#include <algorithm>

#include "runtime/program/kernel.hpp"
#include "support/error.hpp"

namespace tuff {

uint64_t Kernel::subGroupSize(Slot slot) const {
  const uint32_t required = infoOn(slot).requiredSubGroupSize;
  return required != 0 ? required : std::max(context().device(slot).capabilities().defaultSubGroupSize, 1U);
}

Size3 Kernel::compiledLocalSize(Slot slot) const {
  const KernelInfo& kernel = infoOn(slot);
  if (kernel.requiredWorkGroupSize[0] != 0 || kernel.requiredSubGroupCount == 0) return kernel.requiredWorkGroupSize;
  return {kernel.requiredSubGroupCount * subGroupSize(slot), 1, 1};
}

uint64_t Kernel::largestWorkGroup(Slot slot) const {
  const uint64_t required = product(compiledLocalSize(slot));
  const uint64_t limit = context().device(slot).capabilities().maxWorkGroupSize;
  return required != 0 ? std::min(required, limit) : limit;
}

Size3 Kernel::chooseLocalSize(Slot slot, const NDRange& range) const {
  const Size3 compiled = compiledLocalSize(slot);
  return compiled[0] != 0 ? compiled : codeOn(slot).loaded->chooseLocalSize(range);
}

void Kernel::checkLocalSize(Slot slot, const NDRange& range) const {
  const KernelInfo& kernel = infoOn(slot);
  const Capabilities& device = context().device(slot).capabilities();
  const Size3& local = range.localSize;
  const Size3& required = kernel.requiredWorkGroupSize;
  require(required[0] == 0 || local == required, CL_INVALID_WORK_GROUP_SIZE, "kernel {} needs a local size of {}x{}x{}",
          kernel.name, required[0], required[1], required[2]);
  for (size_t axis = 0; axis < 3; ++axis) {
    require(local[axis] <= device.maxWorkItemSizes[axis], CL_INVALID_WORK_ITEM_SIZE,
            "the local size {} in dimension {} is above the device's {}", local[axis], axis,
            device.maxWorkItemSizes[axis]);
  }
  require(std::ranges::count(std::span(local).subspan(range.dimensions), 1) == 3 - range.dimensions,
          CL_INVALID_WORK_GROUP_SIZE, "kernel {} needs work-groups of more dimensions than the range has", kernel.name);
  const uint64_t groupSize = product(local);
  require(groupSize > 0 && groupSize <= device.maxWorkGroupSize, CL_INVALID_WORK_GROUP_SIZE,
          "a work-group has from 1 to {} work-items, not {}", device.maxWorkGroupSize, groupSize);
  require(kernel.requiredSubGroupCount == 0 ||
              divideRoundingUp(groupSize, subGroupSize(slot)) == kernel.requiredSubGroupCount,
          CL_INVALID_WORK_GROUP_SIZE, "kernel {} needs work-groups of {} sub-groups", kernel.name,
          kernel.requiredSubGroupCount);
  for (size_t axis = 0; kernel.needsUniformWorkGroups && axis < range.dimensions; ++axis) {
    require(range.globalSize[axis] % local[axis] == 0, CL_INVALID_WORK_GROUP_SIZE,
            "the local size {} does not divide the global size {}, and the kernel was built for uniform work-groups",
            local[axis], range.globalSize[axis]);
  }
}

}  // namespace tuff

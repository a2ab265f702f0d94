#include <algorithm>
#include <functional>
#include <numeric>

#include "icd/kernel.hpp"
#include "icd/reply.hpp"

using namespace tuff;

namespace {

std::span<const size_t> sizesIn(const void* input, size_t size, size_t maxCount) {
  require(input && size > 0 && size % sizeof(size_t) == 0 && size / sizeof(size_t) <= maxCount, CL_INVALID_VALUE,
          "the input must be from 1 to {} values of size_t", maxCount);
  return {static_cast<const size_t*>(input), size / sizeof(size_t)};
}

/// A local size that the kernel can run with, and that has `count` sub-groups; or else zeros.
Size3 localSizeFor(const Kernel& kernel, Slot slot, size_t count, size_t subGroupSize) {
  const Size3 required = kernel.compiledLocalSize(slot);
  if (required[0] != 0) return divideRoundingUp(product(required), subGroupSize) == count ? required : Size3{};
  const Capabilities& device = kernel.context().device(slot).capabilities();
  const bool fits = count > 0 && count <= std::min(device.maxWorkGroupSize, device.maxWorkItemSizes[0]) / subGroupSize;
  return fits ? Size3{count * subGroupSize, 1, 1} : Size3{};
}

/// The answer has as many dimensions as there is room for, and is zeros if those are too few.
void answerLocalSize(Size3 size, const Reply& reply) {
  const size_t dimensions = reply.target ? std::clamp<size_t>(reply.capacity / sizeof(size_t), 1, 3) : 3;
  if (std::any_of(size.begin() + dimensions, size.end(), [](uint64_t length) { return length > 1; })) size = {};
  reply.list<size_t>({size.data(), dimensions});
}

}  // namespace

cl_int clGetKernelSubGroupInfo(cl_kernel handle, cl_device_id deviceHandle, cl_kernel_sub_group_info name,
                               size_t inputSize, const void* input, size_t capacity, void* value, size_t* size) {
  return apiCall(handle, [&](Kernel& kernel) {
    const Slot slot = slotOfKernel(kernel, deviceHandle);
    const Capabilities& device = kernel.context().device(slot).capabilities();
    require(!device.subGroupSizes.empty(), CL_INVALID_OPERATION, "the device has no sub-groups");
    const KernelInfo& info = kernel.infoOn(slot);
    const size_t subGroupSize = kernel.subGroupSize(slot);
    const auto groupSize = [&] {
      const std::span local = sizesIn(input, inputSize, 3);
      return std::reduce(local.begin(), local.end(), size_t{1}, std::multiplies());
    };

    const Reply reply{capacity, value, size};
    switch (name) {
      case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE: groupSize(); return reply.value<size_t>(subGroupSize);
      case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return reply.value<size_t>(divideRoundingUp(groupSize(), subGroupSize));
      case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
        return answerLocalSize(localSizeFor(kernel, slot, sizesIn(input, inputSize, 1)[0], subGroupSize), reply);
      case CL_KERNEL_MAX_NUM_SUB_GROUPS:
        return reply.value<size_t>(divideRoundingUp(kernel.largestWorkGroup(slot), subGroupSize));
      case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:       return reply.value<size_t>(info.requiredSubGroupCount);
      case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL: return reply.value<size_t>(info.requiredSubGroupSize);
      default:                                     failForQuery(name);
    }
  });
}

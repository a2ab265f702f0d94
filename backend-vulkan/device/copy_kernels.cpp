#include "backend-vulkan/device/copy_kernels.hpp"

#include <algorithm>
#include <bit>

#include "backend-vulkan/device/vulkan_kernel.hpp"
#include "support/error.hpp"

namespace tuff::vulkan {
namespace {

constexpr const char* source = R"(
typedef struct { ulong address, rowPitch, slicePitch; } Side;
ulong rowOf(Side side) { return side.address + get_global_id(1) * side.rowPitch + get_global_id(2) * side.slicePitch; }

#define COPY(name, T) \
  kernel void name(Side source, Side target) { \
    ((global T*)rowOf(target))[get_global_id(0)] = ((global T*)rowOf(source))[get_global_id(0)]; \
  }
COPY(copy1, uchar)
COPY(copy2, ushort)
COPY(copy4, uint)
COPY(copy8, uint2)
COPY(copy16, uint4)
)";

constexpr uint64_t widestUnit = 16;

struct Side {
  explicit Side(const Location& location)
      : address(location.allocation->deviceAddress() + location.offset),
        rowPitch(location.rowPitch),
        slicePitch(location.slicePitch) {}
  uint64_t address;
  uint64_t rowPitch;
  uint64_t slicePitch;
};

}  // namespace

const KernelInfo& CopyKernels::infoFor(uint64_t unit) {
  if (!program_) {
    const BuildResult result = buildSource(source, {}, "", {}, BuildGoal::Executable);
    require(result.binary != nullptr, CL_OUT_OF_RESOURCES, "cannot build the kernels for copies: {}", result.log);
    program_ = result.binary;
  }
  return *std::ranges::find(program_->reflection.kernels, fmt::format("copy{}", unit), &KernelInfo::name);
}

void CopyKernels::record(const Copy& copy) {
  const std::array sides{Side(copy.source), Side(copy.target)};
  uint64_t sizes = widestUnit | copy.extent[0];
  for (const Side& side : sides) sizes |= side.address | side.rowPitch | side.slicePitch;
  const uint64_t unit = uint64_t{1} << std::countr_zero(sizes);

  std::unique_ptr<DeviceKernel>& kernel = kernels_[unit];
  if (!kernel) {
    const KernelInfo& info = infoFor(unit);
    kernel = std::make_unique<VulkanKernel>(device_, program_, info);
  }
  // The local size is left at 1, since the launch is regrouped anyway.
  launches_.record({.kernel = kernel.get(),
                    .range = {.dimensions = 3, .globalSize = {copy.extent[0] / unit, copy.extent[1], copy.extent[2]}},
                    .arguments = std::as_bytes(std::span(sides))});
}

}  // namespace tuff::vulkan

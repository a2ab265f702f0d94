#include "backend-vulkan/device/launch_recorder.hpp"

#include <cstring>

#include "backend-vulkan/device/vulkan_kernel.hpp"

namespace tuff::vulkan {
namespace {

DispatchInputs inputsOf(const NDRange& range, const Dispatch& dispatch) {
  DispatchInputs inputs{.firstGroupId = dispatch.firstGroup,
                        .extent = dispatch.extent,
                        .globalOffset = range.offset,
                        .globalSize = range.globalSize,
                        .enqueuedLocalSize = range.localSize,
                        .dimensions = range.dimensions};
  for (size_t d = 0; d < 3; ++d) {
    inputs.firstGlobalId[d] = range.offset[d] + dispatch.firstGroup[d] * range.localSize[d];
    inputs.groupCount[d] = divideRoundingUp(range.globalSize[d], range.localSize[d]);
  }
  return inputs;
}

void fillSlots(std::byte* target, const std::vector<InputSlot>& slots, const DispatchInputs& inputs,
               ByteView arguments) {
  for (const InputSlot& slot : slots) {
    const std::byte* source = slot.source < sizeof inputs ? reinterpret_cast<const std::byte*>(&inputs) + slot.source
                                                          : &arguments[slot.source - sizeof inputs];
    std::memcpy(target + slot.target, source, slot.size);
  }
}

uint64_t workItemsOf(const Dispatch& dispatch) {
  uint64_t count = 1;
  for (size_t d = 0; d < 3; ++d) count *= dispatch.groupCount[d] * dispatch.localSize[d];
  return count;
}

}  // namespace

void LaunchRecorder::record(const Launch& launch) {
  LoadedShader& loaded = static_cast<VulkanKernel*>(launch.kernel)->shaderFor(launch);
  const Shader& shader = loaded.shader();
  const DeviceFunctions& vk = device_.vk();
  Dispatches dispatches = loaded.dispatchesOf(launch.range);
  for (Dispatch dispatch; dispatches.next(dispatch);) {
    DispatchInputs inputs = inputsOf(dispatches.range(), dispatch);
    inputs.constantsAddress = loaded.constantsAddress();
    if (shader.scratchSize != 0) inputs.scratchAddress = scratchOf(shader.scratchSize * workItemsOf(dispatch));

    Batch& batch = ring_.withStaging(roomFor(shader.overflow));
    if (!shader.overflow.empty()) {
      const Staged overflow = batch.stage(roomFor(shader.overflow));
      fillSlots(overflow.bytes(), shader.overflow, inputs, launch.arguments);
      inputs.overflowAddress = overflow.buffer.deviceAddress() + overflow.offset;
    }
    std::array<std::byte, maxPushConstantSize> pushed{};
    fillSlots(pushed.data(), shader.pushed, inputs, launch.arguments);

    VkCommandBuffer commands = batch.after(Stage::Compute);
    batch.bind(loaded.pipelineFor(launch, dispatch));
    if (!shader.pushed.empty())
      vk.CmdPushConstants(commands, device_.pipelineLayout(), VK_SHADER_STAGE_COMPUTE_BIT, 0, roomFor(shader.pushed),
                          pushed.data());
    vk.CmdDispatch(commands, dispatch.groupCount[0], dispatch.groupCount[1], dispatch.groupCount[2]);
  }
}

uint64_t LaunchRecorder::scratchOf(uint64_t size) {
  if (!scratch_ || scratch_->size() < size) {
    ring_.drain();
    scratch_.reset();
    scratch_ = std::make_unique<Buffer>(device_, size, Buffer::Use::Kernels);
  }
  return scratch_->deviceAddress();
}

}  // namespace tuff::vulkan

#pragma once

#include <map>
#include <mutex>

#include "backend-vulkan/abi/shader.hpp"
#include "backend-vulkan/device/buffer.hpp"
#include "backend-vulkan/device/dispatches.hpp"

namespace tuff::vulkan {

/// One variant of a kernel, with a pipeline for each set of specialisation constants that has been used.
class LoadedShader {
 public:
  LoadedShader(const LogicalDevice& device, const ProgramBinary& program, const KernelInfo& kernel, Bytes variant);

  [[nodiscard]] const Shader& shader() const { return shader_; }
  [[nodiscard]] uint64_t constantsAddress() const {
    return constants_ ? roundUp(constants_->deviceAddress(), shader_.constantsAlignment) : 0;
  }
  /// Throws if one work-group needs more scratch memory than the device can give.
  [[nodiscard]] Dispatches dispatchesOf(NDRange range) const;
  VkPipeline pipelineFor(const Launch& launch, const Dispatch& dispatch);

 private:
  void uploadConstants();
  void specialize(const Launch& launch, const Dispatch& dispatch);
  [[nodiscard]] Owned<VkPipeline> loadPipeline() const;
  [[nodiscard]] Owned<VkPipeline> createPipeline(VkPipelineCache cache) const;

  const LogicalDevice& device_;
  const ProgramBinary& program_;
  const KernelInfo& kernel_;
  Bytes variant_;
  Shader shader_;
  Owned<VkShaderModule> module_;
  std::unique_ptr<Buffer> constants_;

  std::mutex mutex_;
  std::vector<uint32_t> specialization_;  ///< Of the latest request, by id. It is kept to spare an allocation.
  std::map<std::vector<uint32_t>, Owned<VkPipeline>> pipelines_;
};

class VulkanKernel final : public DeviceKernel {
 public:
  VulkanKernel(const LogicalDevice& device, SharedBinary program, const KernelInfo& kernel);

  Size3 chooseLocalSize(const NDRange& range) override;
  void prepare(const Launch& launch) override;
  LoadedShader& shaderFor(const Launch& launch);

 private:
  const LogicalDevice& device_;
  SharedBinary program_;
  const KernelInfo& kernel_;
  std::vector<uint32_t> pointerOffsets_;  ///< Of the buffer arguments, in the argument block.
  uint64_t bufferArguments_ = 0;          ///< As in Launch::distinctArguments.
  bool hasUntrackedBuffers_ = false;

  std::mutex mutex_;
  std::map<std::array<bool, 3>, LoadedShader> shaders_;
};

}  // namespace tuff::vulkan

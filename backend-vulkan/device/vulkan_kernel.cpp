#include "backend-vulkan/device/vulkan_kernel.hpp"

#include <algorithm>
#include <cstring>

#include "support/error.hpp"
#include "support/floating_point.hpp"
#include "support/serialize.hpp"

namespace tuff::vulkan {
namespace {

/// A launch that needs more scratch memory than this runs in parts.
constexpr uint64_t scratchBudget = 256 << 20;

template <class Word = uint64_t>
Word wordAt(ByteView bytes, size_t offset) {
  Word word = 0;
  std::memcpy(&word, &bytes[offset], sizeof word);
  return word;
}

/// Names one pipeline of a kernel in the disk cache.
struct PipelineTopic {
  Bytes driver;
  Bytes variant;
  std::vector<uint32_t> specialization;
};

bool isNarrow(const NDRange& range) {
  for (size_t d = 0; d < 3; ++d)
    if (range.offset[d] + range.globalSize[d] >= narrowRangeLimit) return false;
  return true;
}

}  // namespace

LoadedShader::LoadedShader(const LogicalDevice& device, const ProgramBinary& program, const KernelInfo& kernel,
                           Bytes variant)
    : device_(device),
      program_(program),
      kernel_(kernel),
      variant_(std::move(variant)),
      shader_(deserialize<Shader>(generateCode(program, kernel, Backend::Vulkan, variant_))) {
  const std::vector<uint32_t> code = std::move(shader_.spirv);
  module_ = device.create(device.vk().CreateShaderModule, device.vk().DestroyShaderModule,
                          {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                           .codeSize = std::span(code).size_bytes(),
                           .pCode = code.data()},
                          "load a kernel");
  if (!shader_.constants.empty()) uploadConstants();
}

void LoadedShader::uploadConstants() {
  Bytes bytes = std::move(shader_.constants);
  constants_ = std::make_unique<Buffer>(device_, bytes.size() + shader_.constantsAlignment - 1, Buffer::Use::Constants);
  for (const uint64_t offset : shader_.relocations) {
    const uint64_t address = constantsAddress() + wordAt(bytes, offset);
    std::memcpy(&bytes[offset], &address, sizeof address);
  }
  std::ranges::copy(bytes, constants_->hostPointer() + (constantsAddress() - constants_->deviceAddress()));
}

Dispatches LoadedShader::dispatchesOf(NDRange range) const {
  const Capabilities& capabilities = device_.physical().capabilities;
  if (shader_.mayRegroup && shader_.scratchSize == 0 && !suitsDevice(range.localSize, capabilities))
    range.localSize = chooseLocalSize(range, capabilities, false);
  const auto& groups = device_.physical().properties.limits.maxComputeWorkGroupCount;
  DispatchLimits limits{.groupCount = {groups[0], groups[1], groups[2]}, .mayOverhang = !kernel_.observesWorkGroups};
  if (shader_.scratchSize != 0) {
    const uint64_t groupSize = product(range.localSize);
    require(groupSize * shader_.scratchSize <= capabilities.maxAllocationSize, CL_OUT_OF_RESOURCES,
            "{} work-items with {} bytes of private memory each do not fit the device", groupSize, shader_.scratchSize);
    limits.workItems = std::max(groupSize, scratchBudget / shader_.scratchSize);
  }
  return {range, limits};
}

void LoadedShader::specialize(const Launch& launch, const Dispatch& dispatch) {
  std::vector<uint32_t>& values = specialization_;
  values.assign(specialization::LocalArgumentSizes, 0);
  for (size_t d = 0; d < 3; ++d) {
    values[specialization::LocalSize + d] = dispatch.localSize[d];
    values[specialization::Overhangs] |= dispatch.extent[d] != dispatch.groupCount[d] * dispatch.localSize[d];
  }

  // The arguments lie one after another, so each ends where the next begins.
  values[specialization::DynamicLocalSize] = launch.dynamicLocalSize;
  for (const ArgumentInfo& argument : kernel_.arguments)
    if (argument.kind == ArgumentKind::LocalPointer) values.push_back(wordAt(launch.arguments, argument.offset));
  for (size_t id = specialization::LocalArgumentSizes; id < values.size(); ++id)
    values[id] = (id + 1 < values.size() ? values[id + 1] : launch.dynamicLocalSize) - values[id];

  for (const uint32_t offset : shader_.specializedWords) values.push_back(wordAt<uint32_t>(launch.arguments, offset));
}

VkPipeline LoadedShader::pipelineFor(const Launch& launch, const Dispatch& dispatch) {
  const std::lock_guard lock(mutex_);
  specialize(launch, dispatch);
  Owned<VkPipeline>& pipeline = pipelines_[specialization_];
  if (!pipeline) pipeline = loadPipeline();
  return pipeline;
}

Owned<VkPipeline> LoadedShader::loadPipeline() const {
  const DeviceFunctions& vk = device_.vk();
  const ByteView driver = std::as_bytes(std::span(device_.physical().properties.pipelineCacheUUID));
  const Bytes topic = serialize(PipelineTopic{{driver.begin(), driver.end()}, variant_, specialization_});
  const Bytes known = cachedNote(program_, kernel_, topic).value_or(Bytes());
  const Owned<VkPipelineCache> cache = device_.create(vk.CreatePipelineCache, vk.DestroyPipelineCache,
                                                      {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                                       .initialDataSize = known.size(),
                                                       .pInitialData = known.data()},
                                                      "load a kernel");
  Owned<VkPipeline> pipeline = createPipeline(cache);

  size_t size = 0;
  vk.GetPipelineCacheData(device_.handle(), cache, &size, nullptr);
  if (size > std::max(known.size(), sizeof(VkPipelineCacheHeaderVersionOne))) {
    Bytes data(size);
    if (vk.GetPipelineCacheData(device_.handle(), cache, &size, data.data()) == VK_SUCCESS)
      storeNote(program_, kernel_, topic, ByteView(data).first(size));
  }
  return pipeline;
}

Owned<VkPipeline> LoadedShader::createPipeline(VkPipelineCache cache) const {
  std::vector<VkSpecializationMapEntry> entries;
  entries.reserve(specialization_.size());
  for (uint32_t id = 0; id < specialization_.size(); ++id)
    entries.push_back({.constantID = id, .offset = id * uint32_t{sizeof(uint32_t)}, .size = sizeof(uint32_t)});
  const VkSpecializationInfo constants{.mapEntryCount = uint32_t(entries.size()),
                                       .pMapEntries = entries.data(),
                                       .dataSize = std::span(specialization_).size_bytes(),
                                       .pData = specialization_.data()};
  const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                   .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                   .module = module_,
                                                   .pName = entryName,
                                                   .pSpecializationInfo = &constants},
                                         .layout = device_.pipelineLayout()};
  const DefaultFloatingPoint arithmetic;
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(device_.vk().CreateComputePipelines(device_.handle(), cache, 1, &info, nullptr, &pipeline), "compile a kernel");
  return {device_.handle(), pipeline, device_.vk().DestroyPipeline};
}

VulkanKernel::VulkanKernel(const LogicalDevice& device, SharedBinary program, const KernelInfo& kernel)
    : device_(device), program_(std::move(program)), kernel_(kernel) {
  for (size_t index = 0; index < kernel.arguments.size(); ++index) {
    const ArgumentKind kind = kernel.arguments[index].kind;
    if (kind != ArgumentKind::GlobalPointer && kind != ArgumentKind::ConstantPointer) continue;
    pointerOffsets_.push_back(kernel.arguments[index].offset);
    if (index < 64)
      bufferArguments_ |= uint64_t{1} << index;
    else
      hasUntrackedBuffers_ = true;
  }
}

Size3 VulkanKernel::chooseLocalSize(const NDRange& range) {
  return vulkan::chooseLocalSize(range, device_.physical().capabilities,
                                 kernel_.observesWorkGroups || kernel_.needsUniformWorkGroups);
}

void VulkanKernel::prepare(const Launch& launch) {
  device_.epoch().requireCurrent();
  LoadedShader& shader = shaderFor(launch);
  Dispatches dispatches = shader.dispatchesOf(launch.range);
  for (Dispatch dispatch; dispatches.next(dispatch);) shader.pipelineFor(launch, dispatch);
}

LoadedShader& VulkanKernel::shaderFor(const Launch& launch) {
  const auto isAligned = [&](uint32_t offset) { return wordAt(launch.arguments, offset) % bufferAlignment == 0; };
  const std::array key{isNarrow(launch.range),
                       !hasUntrackedBuffers_ && (bufferArguments_ & ~launch.distinctArguments) == 0,
                       std::ranges::all_of(pointerOffsets_, isAligned)};
  const std::lock_guard lock(mutex_);
  if (const auto known = shaders_.find(key); known != shaders_.end()) return known->second;
  const Variant variant{.target = device_.physical().target,
                        .hasNarrowRange = key[0],
                        .hasDistinctArguments = key[1],
                        .hasAlignedArguments = key[2]};
  return shaders_.try_emplace(key, device_, *program_, kernel_, serialize(variant)).first->second;
}

}  // namespace tuff::vulkan

// Runs a twin as a plain Vulkan program would: storage buffers in a descriptor set, numbers in push constants, and all
// the dispatches of a run recorded into one command buffer.
#include <cstring>
#include <filesystem>
#include <fstream>
#include <vulkan/vulkan.hpp>

#include "bench/vulkan/runner.hpp"

namespace bench {
namespace {

using Memory = vk::MemoryPropertyFlagBits;
using Stage = vk::PipelineStageFlagBits;
constexpr auto storageBuffer = vk::DescriptorType::eStorageBuffer;
constexpr auto compute = vk::ShaderStageFlagBits::eCompute;

struct Buffer {
  vk::UniqueDeviceMemory memory;
  vk::UniqueBuffer handle;
};

class Gpu {
 public:
  Gpu(vk::UniqueInstance instance, vk::PhysicalDevice physical) : instance_(std::move(instance)), physical_(physical) {
    uint32_t family = 0;
    while (!(physical.getQueueFamilyProperties().at(family).queueFlags & vk::QueueFlagBits::eCompute)) ++family;
    const float priority = 1;
    const vk::DeviceQueueCreateInfo queue({}, family, 1, &priority);
    device = physical.createDeviceUnique({{}, queue});
    queue_ = device->getQueue(family, 0);
    pool_ = device->createCommandPoolUnique({{}, family});
    commands_ = device->allocateCommandBuffers({*pool_, vk::CommandBufferLevel::ePrimary, 1}).front();
    fence_ = device->createFenceUnique({});
  }

  [[nodiscard]] Buffer buffer(size_t size, vk::MemoryPropertyFlags wanted) const {
    using Usage = vk::BufferUsageFlagBits;
    Buffer buffer{.handle = device->createBufferUnique(
                      {{}, size, Usage::eStorageBuffer | Usage::eTransferSrc | Usage::eTransferDst})};
    const vk::MemoryRequirements needs = device->getBufferMemoryRequirements(*buffer.handle);
    const vk::PhysicalDeviceMemoryProperties memory = physical_.getMemoryProperties();
    uint32_t type = 0;
    while ((memory.memoryTypes.at(type).propertyFlags & wanted) != wanted || (needs.memoryTypeBits >> type & 1) == 0)
      ++type;
    buffer.memory = device->allocateMemoryUnique({needs.size, type});
    device->bindBufferMemory(*buffer.handle, *buffer.memory, 0);
    return buffer;
  }

  void execute(const std::function<void(vk::CommandBuffer)>& record) const {
    device->resetCommandPool(*pool_);
    commands_.begin({vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
    record(commands_);
    commands_.end();
    queue_.submit(vk::SubmitInfo().setCommandBuffers(commands_), *fence_);
    std::ignore = device->waitForFences(*fence_, true, UINT64_MAX);
    device->resetFences(*fence_);
  }

  void transfer(const Buffer& buffer, std::vector<float>& values, bool isUpload) const {
    const size_t size = values.size() * sizeof(float);
    const Buffer staging = this->buffer(size, Memory::eHostVisible | Memory::eHostCoherent | Memory::eHostCached);
    void* mapped = device->mapMemory(*staging.memory, 0, size);
    if (isUpload) std::memcpy(mapped, values.data(), size);
    execute([&](vk::CommandBuffer commands) {
      const vk::MemoryBarrier all(vk::AccessFlagBits::eMemoryWrite,
                                  vk::AccessFlagBits::eMemoryRead | vk::AccessFlagBits::eMemoryWrite);
      commands.pipelineBarrier(Stage::eAllCommands, Stage::eTransfer, {}, all, {}, {});
      commands.copyBuffer(*(isUpload ? staging : buffer).handle, *(isUpload ? buffer : staging).handle,
                          vk::BufferCopy(0, 0, size));
      commands.pipelineBarrier(Stage::eTransfer, Stage::eAllCommands | Stage::eHost, {}, all, {}, {});
    });
    if (!isUpload) std::memcpy(values.data(), mapped, size);
  }

 private:
  vk::UniqueInstance instance_;
  vk::PhysicalDevice physical_;

 public:
  vk::UniqueDevice device;

 private:
  vk::Queue queue_;
  vk::UniqueCommandPool pool_;
  vk::CommandBuffer commands_;
  vk::UniqueFence fence_;
};

class VulkanRunner : public Runner {
 public:
  VulkanRunner(const Gpu& gpu, const Workload& workload, const std::string& folder) : gpu_(gpu), workload_(workload) {
    for (const Parameter& parameter : workload.parameters) {
      if (parameter.kind == Parameter::Kind::Number) numbers_.push_back(parameter.value);
      if (parameter.kind == Parameter::Kind::Output) output_ = {buffers_.size(), parameter.value};
      if (!parameter.isBuffer()) continue;
      std::vector<float> contents = initialContents(parameter);
      gpu.transfer(buffers_.emplace_back(gpu.buffer(parameter.bufferSize(), Memory::eDeviceLocal)), contents, true);
    }
    bindBuffers();
    createPipeline(folder + "/" + workload.kernel + ".spv");
  }

  void run() override {
    gpu_.execute([&](vk::CommandBuffer commands) {
      const vk::MemoryBarrier barrier(vk::AccessFlagBits::eShaderWrite,
                                      vk::AccessFlagBits::eShaderRead | vk::AccessFlagBits::eShaderWrite);
      commands.bindPipeline(vk::PipelineBindPoint::eCompute, *pipeline_);
      commands.bindDescriptorSets(vk::PipelineBindPoint::eCompute, *layout_, 0, set_, {});
      for (int launch = 0; launch < workload_.launches; ++launch) {
        commands.pipelineBarrier(Stage::eComputeShader, Stage::eComputeShader, {}, barrier, {}, {});
        commands.pushConstants<uint32_t>(*layout_, compute, 0, numbers_);
        commands.dispatch(workload_.groups(0), workload_.groups(1), 1);
      }
    });
  }

  std::vector<float> output() override {
    std::vector<float> values(output_.second);
    gpu_.transfer(buffers_[output_.first], values, false);
    return values;
  }

 private:
  void bindBuffers() {
    std::vector<vk::DescriptorSetLayoutBinding> bindings;
    std::vector<vk::DescriptorBufferInfo> ranges;
    for (const Buffer& buffer : buffers_) {
      bindings.emplace_back(bindings.size(), storageBuffer, 1, compute);
      ranges.emplace_back(*buffer.handle, 0, VK_WHOLE_SIZE);
    }
    const vk::DescriptorPoolSize poolSize(storageBuffer, buffers_.size());
    setLayout_ = gpu_.device->createDescriptorSetLayoutUnique({{}, bindings});
    pool_ = gpu_.device->createDescriptorPoolUnique({{}, 1, poolSize});
    set_ = gpu_.device->allocateDescriptorSets({*pool_, *setLayout_}).front();
    gpu_.device->updateDescriptorSets(vk::WriteDescriptorSet(set_, 0, 0, storageBuffer, {}, ranges), {});
  }

  void createPipeline(const std::string& path) {
    std::vector<uint32_t> code(std::filesystem::file_size(path) / sizeof(uint32_t));
    std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(code.data()), code.size() * sizeof(uint32_t));
    const vk::UniqueShaderModule module = gpu_.device->createShaderModuleUnique({{}, code});
    const vk::PushConstantRange pushed(compute, 0, numbers_.size() * sizeof(uint32_t));
    layout_ = gpu_.device->createPipelineLayoutUnique({{}, *setLayout_, pushed});
    pipeline_ = gpu_.device->createComputePipelineUnique({}, {{}, {{}, compute, *module, "main"}, *layout_}).value;
  }

  const Gpu& gpu_;
  const Workload& workload_;
  std::vector<Buffer> buffers_;
  std::vector<uint32_t> numbers_;
  std::pair<size_t, size_t> output_;  ///< Which buffer, and its floats.
  vk::UniqueDescriptorSetLayout setLayout_;
  vk::UniqueDescriptorPool pool_;
  vk::DescriptorSet set_;
  vk::UniquePipelineLayout layout_;
  vk::UniquePipeline pipeline_;
};

}  // namespace

Language glsl(const std::string& deviceName, const std::string& folder) {
  const auto application = vk::ApplicationInfo().setApiVersion(VK_API_VERSION_1_2);
  vk::UniqueInstance instance = vk::createInstanceUnique({{}, &application});
  for (const vk::PhysicalDevice physical : instance->enumeratePhysicalDevices()) {
    if (physical.getProperties().deviceName.data() != deviceName) continue;
    return [folder, gpu = std::make_shared<Gpu>(std::move(instance), physical)](const Workload& workload) {
      return std::make_unique<VulkanRunner>(*gpu, workload, folder);
    };
  }
  return {};
}

}  // namespace bench

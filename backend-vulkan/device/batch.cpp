#include "backend-vulkan/device/batch.hpp"

#include <cstring>

namespace tuff::vulkan {
namespace {

constexpr uint64_t stagingAlignment = 16;
constexpr const char* action = "record commands";

struct Scope {
  VkPipelineStageFlags stages;
  VkAccessFlags reads;
  VkAccessFlags writes;
};

Scope scopeOf(Stage stage) {
  constexpr Scope compute{VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT, VK_ACCESS_SHADER_WRITE_BIT};
  constexpr Scope transfer{VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT, VK_ACCESS_TRANSFER_WRITE_BIT};
  switch (stage) {
    case Stage::Compute:  return compute;
    case Stage::Transfer: return transfer;
    case Stage::Host:     return {VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT, VK_ACCESS_HOST_WRITE_BIT};
    case Stage::Unknown:  break;
  }
  return {compute.stages | transfer.stages, compute.reads | transfer.reads, compute.writes | transfer.writes};
}

}  // namespace

Batch::Batch(const LogicalDevice& device) : device_(device) {
  const DeviceFunctions& vk = device.vk();
  pool_ = device.create(vk.CreateCommandPool, vk.DestroyCommandPool,
                        {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                         .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                         .queueFamilyIndex = device.physical().queueFamily},
                        action);
  const VkCommandBufferAllocateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool_, .commandBufferCount = 1};
  check(vk.AllocateCommandBuffers(device.handle(), &info, &commands_), action);
  timestamps_ = device.create(
      vk.CreateQueryPool, vk.DestroyQueryPool,
      {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = maxMarks},
      action);
  vk.ResetQueryPool(device.handle(), timestamps_, 0, maxMarks);
  marks_.reserve(maxMarks);
}

VkCommandBuffer Batch::commands() {
  if (!hasCommands_) {
    check(device_.vk().ResetCommandPool(device_.handle(), pool_, 0), action);
    const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    check(device_.vk().BeginCommandBuffer(commands_, &info), action);
    hasCommands_ = true;
  }
  return commands_;
}

VkCommandBuffer Batch::after(Stage stage) {
  const Scope earlier = scopeOf(std::exchange(lastStage_, stage));
  const Scope later = scopeOf(stage);
  const VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                .srcAccessMask = earlier.writes,
                                .dstAccessMask = later.reads | later.writes};
  device_.vk().CmdPipelineBarrier(commands(), earlier.stages, later.stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
  return commands_;
}

void Batch::bind(VkPipeline pipeline) {
  if (std::exchange(pipeline_, pipeline) != pipeline)
    device_.vk().CmdBindPipeline(commands(), VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
}

Staged Batch::stage(uint64_t size) {
  if (!staging_) staging_ = std::make_unique<Buffer>(device_, stagingSize, Buffer::Use::Staging);
  return {*staging_, std::exchange(staged_, roundUp(staged_ + size, stagingAlignment))};
}

void Batch::copyAfterwards(std::byte* target, const std::byte* source, uint64_t size) {
  copies_.push_back({target, source, size});
}

void Batch::writeTimestamp() {
  device_.vk().CmdWriteTimestamp(commands(), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_, timestampCount_++);
}

VkCommandBuffer Batch::close() {
  if (!hasCommands_) return VK_NULL_HANDLE;
  check(device_.vk().EndCommandBuffer(after(Stage::Host)), action);
  return commands_;
}

std::vector<uint64_t> Batch::collect() {
  for (const HostCopy& copy : copies_) std::memcpy(copy.target, copy.source, copy.size);
  std::vector<uint64_t> ticks(timestampCount_);
  if (!ticks.empty()) {
    check(device_.vk().GetQueryPoolResults(device_.handle(), timestamps_, 0, timestampCount_,
                                           std::span(ticks).size_bytes(), ticks.data(), sizeof(uint64_t),
                                           VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
          "read the device's clock");
    device_.vk().ResetQueryPool(device_.handle(), timestamps_, 0, timestampCount_);
  }
  return ticks;
}

void Batch::reset() {
  hasCommands_ = false;
  lastStage_ = Stage::Unknown;
  pipeline_ = VK_NULL_HANDLE;
  staged_ = 0;
  timestampCount_ = 0;
  copies_.clear();
  marks_.clear();
}

}  // namespace tuff::vulkan

#pragma once

#include <optional>

#include "backend-vulkan/device/buffer.hpp"

namespace tuff::vulkan {

/// The kind of command that touches memory.
enum class Stage : uint8_t { Unknown, Compute, Transfer, Host };

/// Room in a batch's staging buffer.
struct Staged {
  Buffer& buffer;
  uint64_t offset;
  [[nodiscard]] std::byte* bytes() const { return buffer.hostPointer() + offset; }
};

/// The start or the end of a Work.
struct Mark {
  Work* work = nullptr;
  std::optional<cl_int> status;  ///< Only at the end.
  bool hasTimestamp = false;
  uint64_t hostTime = 0;  ///< For lack of a timestamp.
};

/// One command buffer, and what the host must do once it has run. It is reused.
class Batch {
 public:
  static constexpr uint64_t stagingSize = 4 << 20;
  static constexpr uint32_t maxMarks = 512;

  explicit Batch(const LogicalDevice& device);

  /// The command buffer, after a barrier that lets a command of `stage` see all that came before.
  VkCommandBuffer after(Stage stage);
  void bind(VkPipeline pipeline);
  [[nodiscard]] bool hasCommands() const { return hasCommands_; }

  [[nodiscard]] uint64_t stagingLeft() const { return stagingSize - staged_; }
  Staged stage(uint64_t size);
  void copyAfterwards(std::byte* target, const std::byte* source, uint64_t size);

  void writeTimestamp();
  void add(const Mark& mark) { marks_.push_back(mark); }
  [[nodiscard]] const std::vector<Mark>& marks() const { return marks_; }

  /// The finished command buffer, or null if it has no commands.
  VkCommandBuffer close();
  /// Once it has run: makes the copies, and returns the timestamps of the marks that have one.
  std::vector<uint64_t> collect();
  void reset();

 private:
  struct HostCopy {
    std::byte* target;
    const std::byte* source;
    uint64_t size;
  };

  VkCommandBuffer commands();

  const LogicalDevice& device_;
  Owned<VkCommandPool> pool_;
  Owned<VkQueryPool> timestamps_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  std::unique_ptr<Buffer> staging_;

  bool hasCommands_ = false;
  Stage lastStage_ = Stage::Unknown;
  VkPipeline pipeline_ = VK_NULL_HANDLE;
  uint64_t staged_ = 0;
  uint32_t timestampCount_ = 0;
  std::vector<HostCopy> copies_;
  std::vector<Mark> marks_;
};

}  // namespace tuff::vulkan

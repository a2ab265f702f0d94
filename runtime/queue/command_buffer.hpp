// cl_khr_command_buffer. The commands run in the order in which they were recorded, which satisfies every
// synchronisation point, and nearly always reach the device as one piece of work.
#pragma once

#include <CL/cl_ext.h>

#include <memory>
#include <mutex>
#include <variant>
#include <vector>

#include "runtime/program/kernel.hpp"
#include "runtime/queue/queue.hpp"
#include "runtime/queue/task.hpp"

namespace tuff {

class CommandBuffer;

/// A launch in a command buffer. Its handle is valid as long as the command buffer is.
class RecordedLaunch final
    : public Object<cl_mutable_command_khr, ObjectKind::MutableCommand, CL_INVALID_MUTABLE_COMMAND_KHR> {
 public:
  /// What an update replaces.
  struct State {
    Ref<Kernel> arguments;  ///< A clone of the kernel that nothing else changes.
    NDRange range;
    bool hasLocalSize = false;  ///< Whether the application chose it.
    std::vector<std::shared_ptr<Memory>> keptAlive;
  };
  struct Description {
    Ref<Kernel> kernel;
    std::vector<cl_command_properties_khr> properties;
    cl_mutable_dispatch_fields_khr updatableFields = 0;
  };

  RecordedLaunch(CommandBuffer& buffer, Description description, State initialState)
      : state(std::move(initialState)), buffer_(buffer), description_(std::move(description)) {}

  [[nodiscard]] CommandBuffer& buffer() const { return buffer_; }
  [[nodiscard]] const Description& description() const { return description_; }

  State state;

 private:
  CommandBuffer& buffer_;
  Description description_;
};

/// The caller holds `lock()` while it uses anything that can change, the state of the launches included.
class CommandBuffer final
    : public Object<cl_command_buffer_khr, ObjectKind::CommandBuffer, CL_INVALID_COMMAND_BUFFER_KHR> {
 public:
  struct Description {
    std::vector<cl_command_buffer_properties_khr> properties;
    cl_command_buffer_flags_khr flags = 0;
    cl_mutable_dispatch_asserts_khr assertions = 0;
  };
  using Step = std::variant<std::unique_ptr<Job>, Ref<RecordedLaunch>>;

  CommandBuffer(Queue& queue, Description description) : queue_(queue), description_(std::move(description)) {}

  [[nodiscard]] Context& context() const { return queue_->context(); }
  [[nodiscard]] Queue& queue() const { return *queue_; }
  [[nodiscard]] const Description& description() const { return description_; }
  [[nodiscard]] std::unique_lock<std::mutex> lock() const { return std::unique_lock(mutex_); }

  /// Returns the step's synchronisation point.
  cl_sync_point_khr record(Step step);
  [[nodiscard]] bool isSyncPoint(cl_sync_point_khr point) const { return point >= 1 && point <= steps_.size(); }

  void finalize() { isFinalized_ = true; }
  [[nodiscard]] bool isFinalized() const { return isFinalized_; }
  /// Whether it is finalized, and every launch has all its arguments.
  [[nodiscard]] bool isExecutable() const;

  /// Later updates do not affect the task.
  void addTo(Task& task) const;

 private:
  Ref<Queue> queue_;
  Description description_;
  mutable std::mutex mutex_;
  std::vector<Step> steps_;
  bool isFinalized_ = false;
};

}  // namespace tuff

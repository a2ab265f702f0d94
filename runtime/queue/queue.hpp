#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "runtime/queue/event.hpp"

namespace tuff {

/// How a command relates to the others of an out-of-order queue.
struct Ordering {
  bool followsAll = false;
  bool precedesAll = false;
};

/// A queue runs nothing itself: it adds the edges that its order implies to the dependency graph.
class Queue final : public Object<cl_command_queue, ObjectKind::Queue, CL_INVALID_COMMAND_QUEUE> {
 public:
  static constexpr cl_command_queue_properties supportedFlags =
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

  Queue(Context& context, Slot slot, cl_command_queue_properties flags,
        std::vector<cl_queue_properties> properties = {}, cl_uint size = 0);
  ~Queue() override;

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] Slot slot() const { return slot_; }
  [[nodiscard]] PlatformDevice& device() const { return context_->device(slot_); }
  [[nodiscard]] Device& backend() const { return backend_; }
  [[nodiscard]] cl_command_queue_properties flags() const { return flags_; }
  /// Only kernels can enqueue on such a queue.
  [[nodiscard]] bool isOnDevice() const { return (flags_ & CL_QUEUE_ON_DEVICE) != 0; }
  /// What the application asked for. Every queue on the device has the largest size.
  [[nodiscard]] cl_uint size() const { return size_; }
  [[nodiscard]] bool profiles() const { return (flags_ & CL_QUEUE_PROFILING_ENABLE) != 0; }
  [[nodiscard]] const std::vector<cl_queue_properties>& properties() const { return properties_; }

  void enqueue(Task& task, Ordering ordering = {});
  /// Waits for everything enqueued so far.
  void finish();
  /// Appends events that have all ended only when everything enqueued so far has.
  void collectLastEvents(std::vector<Ref<Event>>& events);

  /// A command failed for a reason of its own. The application may have no event for it, so the queue remembers.
  void noteFailure(cl_int status);
  /// Throws, once, if a command has failed since the last call.
  void throwIfCommandFailed();

  void noteTaskEnded();

 private:
  void applicationHasReleased() override;
  void enqueueOutOfOrder(Task& task, Ordering ordering);
  void forgetEndedEvents();

  Ref<Context> context_;
  Slot slot_;
  Device& backend_;
  cl_command_queue_properties flags_;
  std::vector<cl_queue_properties> properties_;
  cl_uint size_;
  std::atomic<cl_int> unreportedFailure_{CL_SUCCESS};

  std::mutex mutex_;
  Ref<Event> barrier_;  ///< What every new command follows. In an in-order queue, that is the last command.
  std::vector<Ref<Event>> unordered_;  ///< The other commands that no later one follows.
  size_t sizeToPruneAt_ = 0;
};

}  // namespace tuff

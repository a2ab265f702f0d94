#pragma once

#include <atomic>
#include <list>
#include <mutex>

#include "runtime/context.hpp"
#include "support/spin.hpp"

namespace tuff {

class Event;
class Queue;
class Task;

/// An edge of the dependency graph. It lies in the dependent task, and is linked into a list of the event.
struct Dependency {
  Task* dependent = nullptr;
  Dependency* next = nullptr;
  /// Set for the events of a wait list, whose failure is passed on. An edge that only keeps a queue's order has none.
  Ref<Event> awaited;
};

/// A status that only advances, with the threads, callbacks and tasks that wait for it.
class Event : public Object<cl_event, ObjectKind::Event, CL_INVALID_EVENT> {
 public:
  struct Callback {
    void(CL_CALLBACK* function)(cl_event, cl_int, void*);
    void* userData;
    cl_int status;
  };

  [[nodiscard]] virtual Context& context() const = 0;
  /// Null for a user event.
  [[nodiscard]] virtual Queue* queue() const = 0;
  [[nodiscard]] cl_command_type commandType() const { return commandType_; }

  [[nodiscard]] cl_int status() const { return status_.load(); }
  [[nodiscard]] bool hasEnded() const { return status() <= CL_COMPLETE; }
  /// Whether it has failed, or is certain to.
  [[nodiscard]] bool isDoomed() const { return status() < CL_COMPLETE || isDoomed_.load(); }

  /// Returns the final status.
  cl_int wait();

  void addCallback(const Callback& callback);

  /// Resolves the dependency when this event ends, which may be at once. If both go to the same `orderedDevice`, it is
  /// enough that this one has been handed to it.
  void addDependent(Dependency& dependency, const Device* orderedDevice);

 protected:
  Event(cl_command_type commandType, cl_int status) : commandType_(commandType), status_(status) {}

  /// Moves on to CL_SUBMITTED or CL_RUNNING.
  void advance(cl_int status);
  /// The event's ordered device has taken it.
  void noteHandedOver();
  /// `status` is CL_COMPLETE or an error. The caller holds a reference.
  void end(cl_int status);

  /// The device that runs the command, if that keeps the order of submission.
  const Device* orderedDevice_ = nullptr;
  std::atomic<bool> isDoomed_{false};

 private:
  void scheduleDueCallbacks();
  std::list<Callback> takeDueCallbacks();

  cl_command_type commandType_;
  std::atomic<cl_int> status_;
  std::atomic<bool> hasCallbacks_{false};
  bool isHandedOver_ = false;
  SpinLock mutex_;
  Dependency* waitingForHandOver_ = nullptr;
  Dependency* waitingForEnd_ = nullptr;
  std::list<Callback> callbacks_;
};

class UserEvent final : public Event {
 public:
  explicit UserEvent(Context& context) : Event(CL_COMMAND_USER, CL_SUBMITTED), context_(context) {}

  [[nodiscard]] Context& context() const override { return *context_; }
  [[nodiscard]] Queue* queue() const override { return nullptr; }

  /// Throws CL_INVALID_OPERATION the second time.
  void setStatus(cl_int status);

 private:
  Ref<Context> context_;
  std::atomic<bool> isSet_{false};
};

}  // namespace tuff

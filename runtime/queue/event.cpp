#include "runtime/queue/event.hpp"

#include <algorithm>

#include "runtime/background.hpp"
#include "runtime/queue/queue.hpp"
#include "runtime/queue/task.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

namespace tuff {
namespace {

thread_local bool isInCallback = false;

void call(const Event::Callback& callback, const Event& event) {
  const bool wasInCallback = std::exchange(isInCallback, true);
  callback.function(event.handle(), event.status() < CL_COMPLETE ? event.status() : callback.status, callback.userData);
  isInCallback = wasInCallback;
}

void resolveAll(Dependency* list, Task::Resolution resolution) {
  // Once resolved, a dependency may be gone.
  while (list) std::exchange(list, list->next)->dependent->resolveDependency(resolution);
}

}  // namespace

cl_int Event::wait() {
  const TraceSpan span("wait");
  if (!hasEnded() && queue()) {
    Device& device = queue()->backend();
    device.flush();
    device.help(status_);
  }
  cl_int seen = status();
  for (; seen > CL_COMPLETE; seen = status()) status_.wait(seen);
  return seen;
}

void Event::addCallback(const Callback& callback) {
  const Ref<Event> keptAlive(*this);
  // A callback that adds another must not call it, or a relay of quick commands would overflow the stack.
  if (status() <= callback.status && !isInCallback) return call(callback, *this);
  {
    const std::lock_guard lock(mutex_);
    callbacks_.push_back(callback);
    hasCallbacks_ = true;
  }
  if (status() <= callback.status) scheduleDueCallbacks();
}

/// Callbacks have a thread of their own, so that they can neither stall a device nor meet a lock that the
/// application holds around an enqueue or a wait. Nothing here can fail for want of memory.
void Event::scheduleDueCallbacks() {
  if (!hasCallbacks_) return;
  {
    const std::lock_guard lock(mutex_);
    if (std::ranges::none_of(callbacks_, [&](const Callback& callback) { return status() <= callback.status; })) return;
  }
  retain();
  runInBackground(Lane::Callbacks, [this] {
    for (const Callback& callback : takeDueCallbacks()) call(callback, *this);
    release();
  });
}

/// Those of earlier states come first.
std::list<Event::Callback> Event::takeDueCallbacks() {
  std::list<Callback> due;
  {
    const std::lock_guard lock(mutex_);
    const cl_int reached = status();
    for (auto next = callbacks_.begin(); next != callbacks_.end();) {
      if (const auto callback = next++; reached <= callback->status) due.splice(due.end(), callbacks_, callback);
    }
  }
  due.sort([](const Callback& one, const Callback& other) { return one.status > other.status; });
  return due;
}

void Event::addDependent(Dependency& dependency, const Device* orderedDevice) {
  Task::Resolution resolution = Task::Resolution::Ended;
  if (!hasEnded()) {
    const std::lock_guard lock(mutex_);
    const bool isOrdered = orderedDevice && orderedDevice == orderedDevice_;
    if (!hasEnded()) {
      if (!isOrdered || !isHandedOver_) {
        dependency.next = std::exchange(isOrdered ? waitingForHandOver_ : waitingForEnd_, &dependency);
        return;
      }
      resolution = Task::Resolution::HandedOver;
    }
  }
  dependency.dependent->resolveDependency(resolution);
}

void Event::advance(cl_int status) {
  status_ = status;
  scheduleDueCallbacks();
}

void Event::noteHandedOver() {
  if (hasEnded()) return;
  std::unique_lock lock(mutex_);
  isHandedOver_ = true;
  Dependency* followers = std::exchange(waitingForHandOver_, nullptr);
  lock.unlock();
  resolveAll(followers, Task::Resolution::HandedOver);
}

void Event::end(cl_int status) {
  std::unique_lock lock(mutex_);
  status_ = status;
  Dependency* followers = std::exchange(waitingForHandOver_, nullptr);
  Dependency* dependents = std::exchange(waitingForEnd_, nullptr);
  lock.unlock();

  status_.notify_all();
  scheduleDueCallbacks();
  resolveAll(followers, Task::Resolution::Ended);
  resolveAll(dependents, Task::Resolution::Ended);
}

void UserEvent::setStatus(cl_int status) {
  require(!isSet_.exchange(true), CL_INVALID_OPERATION, "the event's status has been set already");
  const Ref<Event> keptAlive(*this);
  const ReadyTasks ready;
  end(status);
}

}  // namespace tuff

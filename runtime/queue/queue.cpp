#include "runtime/queue/queue.hpp"

#include "runtime/queue/task.hpp"
#include "support/error.hpp"

namespace tuff {

Queue::Queue(Context& context, Slot slot, cl_command_queue_properties flags,
             std::vector<cl_queue_properties> properties, cl_uint size)
    : context_(context),
      slot_(slot),
      backend_(context.backend(slot)),
      flags_(flags),
      properties_(std::move(properties)),
      size_(size) {
  context.addQueue(*this);
}

Queue::~Queue() { context_->removeQueue(*this); }

void Queue::enqueue(Task& task, Ordering ordering) {
  task.seal();
  if (flags_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) return enqueueOutOfOrder(task, ordering);
  Ref<Event> previous(task);
  {
    const std::lock_guard lock(mutex_);
    std::swap(previous, barrier_);
  }
  task.schedule(previous.get(), {});
}

void Queue::enqueueOutOfOrder(Task& task, Ordering ordering) {
  Ref<Event> previous;
  std::vector<Ref<Event>> predecessors;
  {
    const std::lock_guard lock(mutex_);
    if (unordered_.size() >= sizeToPruneAt_) {
      std::erase_if(unordered_, [](const Ref<Event>& event) { return event->hasEnded(); });
      sizeToPruneAt_ = 2 * unordered_.size() + 16;
    }
    if (ordering.followsAll) {
      predecessors.reserve(1);  // It becomes the new list, and nothing may fail after the swap.
      task.reservePredecessors(unordered_.size());
      predecessors.swap(unordered_);
    }
    if (!ordering.precedesAll) unordered_.emplace_back(task);
    previous = barrier_;
    if (ordering.precedesAll) barrier_ = task;
  }
  task.schedule(previous.get(), predecessors);
}

void Queue::finish() {
  std::unique_lock lock(mutex_);
  const Ref<Event> barrier = barrier_;
  const std::vector<Ref<Event>> unordered = unordered_;
  lock.unlock();

  if (barrier) barrier->wait();
  for (const Ref<Event>& event : unordered) event->wait();
  if (!unordered.empty()) forgetEndedEvents();
  throwIfCommandFailed();
}

void Queue::collectLastEvents(std::vector<Ref<Event>>& events) {
  const std::lock_guard lock(mutex_);
  if (barrier_) events.push_back(barrier_);
  events.insert(events.end(), unordered_.begin(), unordered_.end());
}

void Queue::noteFailure(cl_int status) { unreportedFailure_ = status; }

void Queue::throwIfCommandFailed() {
  if (unreportedFailure_.load() == CL_SUCCESS) return;
  const cl_int status = unreportedFailure_.exchange(CL_SUCCESS);
  require(status == CL_SUCCESS, CL_OUT_OF_RESOURCES, "an earlier command of the queue failed with error {}", status);
}

// The queue and its last events refer to each other. Once the application has let go, the queue drops each as it ends.
void Queue::applicationHasReleased() {
  if (isOnDevice()) return context_->forgetDefaultDeviceQueue(*this);
  backend_.flush();
  forgetEndedEvents();
}

void Queue::noteTaskEnded() {
  if (applicationCount() == 0) forgetEndedEvents();
}

void Queue::forgetEndedEvents() {
  const std::lock_guard lock(mutex_);
  if (barrier_ && barrier_->hasEnded()) barrier_ = {};
  while (!unordered_.empty() && unordered_.back()->hasEnded()) unordered_.pop_back();
}

}  // namespace tuff

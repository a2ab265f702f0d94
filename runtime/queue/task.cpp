#include "runtime/queue/task.hpp"

#include <algorithm>

#include "runtime/background.hpp"
#include "runtime/error_code.hpp"
#include "runtime/queue/queue.hpp"
#include "runtime/queue/trace_task.hpp"
#include "support/clock.hpp"
#include "support/log.hpp"
#include "support/trace.hpp"

namespace tuff {
namespace {

thread_local ReadyTasks* innermostReadyTasks = nullptr;

/// Runs `step`, and returns the error code of whatever it throws.
template <class Step>
cl_int statusOf(const Step& step) {
  try {
    step();
    return CL_SUCCESS;
  } catch (const std::exception& failure) {
    log("a command failed: {}", failure.what());
    return errorCodeOf(failure);
  }
}

}  // namespace

ReadyTasks::ReadyTasks() : outer_(std::exchange(innermostReadyTasks, this)) {}

ReadyTasks::~ReadyTasks() {
  while (first_) std::exchange(first_, first_->nextReady_)->start();
  innermostReadyTasks = outer_;
}

bool ReadyTasks::areGathered() { return innermostReadyTasks != nullptr; }

void ReadyTasks::add(Task& task) { task.nextReady_ = std::exchange(innermostReadyTasks->first_, &task); }

Task::Task(Queue& queue, cl_command_type commandType)
    : Event(commandType, CL_QUEUED), queue_(queue), job_(std::in_place, queue.context(), queue.slot()) {
  wantsTimes = queue.profiles() || traceIsOn();
  times_.queued = now();
}

void Task::callOnHost(std::function<void()> function) { hostCall_ = std::move(function); }

void Task::seal() {
  // One that prints is not handed over early, or each link of a long chain would hold a buffer at the same time.
  const Device& device = queue_->backend();
  if (device.capabilities().keepsSubmissionOrder && !hostCall_ && !job_->prints()) orderedDevice_ = &device;
}

Task::~Task() = default;

Context& Task::context() const { return queue_->context(); }

uint64_t Task::now() const { return wantsTimes ? hostNanoseconds() : 0; }

void Task::schedule(Event* previous, std::span<const Ref<Event>> predecessors) {
  retain();  // Until it has finished.
  const ReadyTasks ready;
  if (previous && previous->hasEnded()) previous = nullptr;
  if (!previous && others_.empty()) return ReadyTasks::add(*this);

  // The extra count keeps the task from starting while its edges are still being linked.
  pendingCount_.store(1 + (previous ? 1 : 0) + others_.size(), std::memory_order_relaxed);
  if (previous) previous->addDependent(previous_, orderedDevice_);
  auto predecessor = predecessors.begin();
  for (Dependency& dependency : others_) {
    (dependency.awaited ? dependency.awaited : *predecessor++)->addDependent(dependency, orderedDevice_);
  }
  if (pendingCount_.fetch_sub(1, std::memory_order_acq_rel) == 1) ReadyTasks::add(*this);
}

void Task::resolveDependency(Resolution resolution) {
  if (resolution == Resolution::HandedOver) followsRunningWork_.store(true, std::memory_order_relaxed);
  if (pendingCount_.fetch_sub(1, std::memory_order_acq_rel) == 1) ReadyTasks::add(*this);
}

bool Task::awaitedEventFails() const {
  return std::ranges::any_of(others_, [](const Dependency& edge) { return edge.awaited && edge.awaited->isDoomed(); });
}

void Task::start() {
  times_.submitted = now();
  bool hasMemory = true;
  if (awaitedEventFails()) {
    failure_ = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  } else {
    advance(CL_SUBMITTED);
    failure_ = statusOf([&] { hasMemory = job_->tryAcquireMemory(); });
  }
  if (hasMemory) return dispatch();
  runInBackground(Lane::Migrations, [this] { migrateAndDispatch(); });
}

void Task::migrateAndDispatch() {
  failure_ = statusOf([&] { job_->acquireMemory(); });
  const ReadyTasks ready;
  dispatch();
}

bool Task::openPrintfBuffers() {
  bool mustWait = false;
  const cl_int status = statusOf([&] {
    mustWait = !hasPrintingTurn_ && !context().printingTurns().take(*this);
    if (mustWait) return;
    hasPrintingTurn_ = true;
    job_->openPrintfBuffers();
  });
  if (!mustWait) failure_ = status;  // One that waits may be another thread's already.
  return !mustWait;
}

void Task::endPrintingTurn() {
  Task* next = context().printingTurns().passOn();
  if (!next) return;
  next->hasPrintingTurn_ = true;
  ReadyTasks::add(*next);
}

void Task::dispatch() {
  if (failure_ == CL_SUCCESS && !hostCall_ && job_->prints() && !openPrintfBuffers()) return;
  if (failure_ != CL_SUCCESS) {
    isDoomed_ = true;
  } else if (hostCall_) {
    return runInBackground(Lane::HostCalls, [this] {
      started();
      const uint64_t startTime = now();
      const cl_int status = statusOf(hostCall_);
      finished(status, startTime, now());
    });
  } else {
    commands = job_->commands();
  }

  // A task with nothing to do must still not end before the work that it follows.
  if (commands.empty() && !followsRunningWork_.load(std::memory_order_relaxed)) {
    return finished(CL_COMPLETE, times_.submitted, times_.submitted);
  }
  Device& device = queue_->backend();
  if (!orderedDevice_) return device.submit(*this);
  const Ref<Task> keptAlive(*this);
  device.submit(*this);
  noteHandedOver();
}

void Task::started() {
  if (failure_ == CL_SUCCESS) advance(CL_RUNNING);
}

void Task::finished(cl_int status, uint64_t startTime, uint64_t endTime) {
  std::optional<ReadyTasks> ready;
  if (!ReadyTasks::areGathered()) ready.emplace();

  if (failure_ != CL_SUCCESS) status = failure_;
  if (status == CL_COMPLETE && awaitedEventFails()) status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  if (status == CL_COMPLETE) status = statusOf([&] { job_->printOutput(); });
  if (status == CL_COMPLETE) status = statusOf([&] { job_->reportFaults(); });
  if (status != CL_COMPLETE && status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) queue_->noteFailure(status);
  times_.started = std::max(startTime, times_.submitted);
  times_.completed = std::max(endTime, times_.started);
  if (times_.ended == 0) times_.ended = times_.completed;
  if (wantsTimes && traceIsOn()) statusOf([&] { traceTask(*this, job_->commands(), status); });

  // Whoever sees the event end may expect its own release of a buffer to be the last.
  hostCall_ = nullptr;
  job_.reset();
  others_.clear();
  if (hasPrintingTurn_) endPrintingTurn();
  end(status);
  queue_->noteTaskEnded();
  release();
}

}  // namespace tuff

#include "backend-vulkan/device/work_queue.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/log.hpp"
#include "support/spin.hpp"
#include "support/thread.hpp"

namespace tuff::vulkan {
namespace {

/// More could keep a waiting thread long after its own work is done.
constexpr size_t maxWorkToHelpWith = 16;
/// Sleeping adds some 200 us to a wait. A software driver, though, needs the processor itself.
constexpr uint64_t pollNanoseconds = 5'000'000;
constexpr uint64_t softwarePollNanoseconds = 100'000;
/// The device starts on a long chain while the rest is recorded.
constexpr size_t marksPerBatch = 256;
static_assert(marksPerBatch + 2 <= Batch::maxMarks);

}  // namespace

WorkQueue::WorkQueue(const LogicalDevice& device)
    : isSoftware_(device.physical().properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU),
      ring_(device),
      launches_(device, ring_),
      transfers_(device, ring_, launches_),
      recorder_(startThread("tuff-vk-record", [this] { serve(); })) {}

WorkQueue::~WorkQueue() {
  {
    const std::lock_guard lock(mutex_);
    isStopping_ = true;
  }
  hasWork_.notify_one();
  recorder_.join();
  ring_.drain();
}

void WorkQueue::submit(Work& work) {
  countWorkIn();
  work.next = nullptr;
  std::unique_lock lock(mutex_);
  *std::exchange(end_, &work.next) = &work;
  const bool mustWake = waitingCount_++ == 0 && !isRecording_;
  lock.unlock();
  if (mustWake) hasWork_.notify_one();
}

void WorkQueue::help(const std::atomic<cl_int>& status) {
  if (std::unique_lock lock(mutex_); first_ && !isRecording_ && waitingCount_ <= maxWorkToHelpWith && ring_.isIdle()) {
    recordWaiting(lock);
    if (first_) hasWork_.notify_one();
  }
  spinUntil(
      [&] {
        ring_.poll();
        return status <= CL_COMPLETE;
      },
      isSoftware_ ? softwarePollNanoseconds : pollNanoseconds);
}

void WorkQueue::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    hasWork_.wait(lock, [&] { return first_ ? !isRecording_ : isStopping_; });
    if (!first_) return;
    recordWaiting(lock);
  }
}

void WorkQueue::recordWaiting(std::unique_lock<std::mutex>& lock) {
  isRecording_ = true;
  lock.unlock();
  ring_.current();  // More work may arrive while this waits.
  lock.lock();
  Work* work = std::exchange(first_, nullptr);
  end_ = &first_;
  waitingCount_ = 0;
  lock.unlock();
  while (work) record(*std::exchange(work, work->next));
  ring_.submit();
  lock.lock();
  isRecording_ = false;
}

void WorkQueue::record(Work& work) {
  const bool hasTimestamps = work.wantsTimes && !std::ranges::all_of(work.commands, TransferRecorder::runsOnHost);
  const auto mark = [&](std::optional<cl_int> status) {
    ring_.mark({&work, status, hasTimestamps, work.wantsTimes && !hasTimestamps ? hostNanoseconds() : 0});
  };
  if (work.wantsTimes) mark(std::nullopt);
  cl_int status = CL_COMPLETE;
  try {
    for (const Command& command : work.commands) {
      if (ring_.hasFailed()) break;
      if (const auto* launch = std::get_if<Launch>(&command))
        launches_.record(*launch);
      else if (const auto* copy = std::get_if<Copy>(&command))
        transfers_.record(*copy);
      else
        transfers_.record(std::get<Fill>(command));
    }
  } catch (const std::exception& error) {
    log("a command failed: {}", error.what());
    status = CL_OUT_OF_RESOURCES;
  }
  mark(status);
  if (ring_.current().marks().size() >= marksPerBatch) ring_.submit();
}

}  // namespace tuff::vulkan

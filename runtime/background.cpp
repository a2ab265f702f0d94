#include "runtime/background.hpp"

#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>

#include "support/thread.hpp"

namespace tuff {
namespace {

constexpr std::chrono::seconds idleTime{2};

class LaneThreads {
 public:
  explicit LaneThreads(size_t maxThreads) : maxThreads_(maxThreads) {}

  /// Takes the job, unless there is no thread for it.
  bool take(std::function<void()>& job) {
    const std::lock_guard lock(mutex_);
    if (jobs_.size() >= idleThreads_ && threads_ < maxThreads_ && tryStartThread()) ++threads_;
    if (threads_ == 0) return false;
    jobs_.push_back(std::move(job));
    hasJobs_.notify_one();
    return true;
  }

 private:
  bool tryStartThread() {
    try {
      startThread("tuff-background", [this] { serve(); }).detach();
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }

  void serve() {
    while (const std::function<void()> job = nextJob()) job();
  }

  std::function<void()> nextJob() {
    std::unique_lock lock(mutex_);
    ++idleThreads_;
    const bool hasJob = hasJobs_.wait_for(lock, idleTime, [&] { return !jobs_.empty(); });
    --idleThreads_;
    if (!hasJob) {
      --threads_;
      return nullptr;
    }
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    return job;
  }

  size_t maxThreads_;
  std::mutex mutex_;
  std::condition_variable hasJobs_;
  std::deque<std::function<void()>> jobs_;
  size_t threads_ = 0;
  size_t idleThreads_ = 0;
};

struct Lanes {
  unsigned generation = processGeneration();
  std::array<LaneThreads, 5> threads{LaneThreads(1), LaneThreads(16), LaneThreads(4), LaneThreads(16), LaneThreads(16)};
};

/// A child of fork has none of its parent's threads, so it starts afresh.
Lanes& lanesOfThisProcess() {
  static std::atomic<Lanes*> current{nullptr};
  Lanes* lanes = current.load();
  if (lanes && lanes->generation == processGeneration()) return *lanes;
  auto fresh = std::make_unique<Lanes>();
  return current.compare_exchange_strong(lanes, fresh.get()) ? *fresh.release() : *lanes;
}

bool handOver(Lane lane, std::function<void()>& job) try {
  return lanesOfThisProcess().threads[static_cast<size_t>(lane)].take(job);
} catch (const std::bad_alloc&) {
  return false;
}

}  // namespace

void runInBackground(Lane lane, std::function<void()> job) noexcept {
  if (!handOver(lane, job)) job();
}

}  // namespace tuff

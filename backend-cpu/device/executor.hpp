#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "backend-cpu/device/operation.hpp"
#include "backend-cpu/device/thread_pool.hpp"
#include "support/spin.hpp"

namespace tuff::cpu {

/// Runs work. A tiny command runs at once on the thread that finds it ready. Any other waits in a queue until a
/// worker takes it and shares out its tasks. Whichever thread finishes the last task goes on with the next command,
/// so no thread ever waits for another.
class Executor final : private WorkSource {
 public:
  Executor(unsigned threadCount, const cpu_set_t& processors, uint64_t cacheSize);
  ~Executor();

  void submit(Work& work);
  void help(const std::atomic<cl_int>& status) { pool_.visit(status); }

 private:
  /// How far a piece of work has come.
  struct Progress {
    Work* work = nullptr;
    size_t command = 0;
    bool hasStarted = false;
    uint64_t startTime = 0;

    void start();
    void finish(cl_int status);
  };
  struct Step;
  struct Job;
  struct alignas(128) SpareWorkspace {
    SpinLock lock;
    Workspace workspace;
  };

  bool work(const Worker& worker) override;
  [[nodiscard]] bool hasWaitingWork() const override;
  [[nodiscard]] bool isIdle() const override { return stepCount_ == 0; }

  void advance(Progress progress);
  bool isTiny(const Operation& operation);
  bool runIfTiny(Progress& progress, Operation& operation);
  void enqueue(std::unique_ptr<Step> step);
  std::unique_ptr<Step> dequeue(const Worker& worker);
  void begin(std::unique_ptr<Step> step, const Worker& worker);
  Job* freeJob();
  bool join(Job& job, const Worker& worker);
  void complete(std::unique_ptr<Step> step, bool hasRun, uint64_t nanoseconds);

  const uint64_t cacheSize_;
  std::vector<SpareWorkspace> spareWorkspaces_;  ///< For tiny commands, whose threads need no seat.
  std::atomic<Job*> firstJob_ = nullptr;
  std::vector<std::unique_ptr<Job>> jobs_;  ///< Guarded by `queueLock_`.

  alignas(128) SpinLock queueLock_;
  std::atomic<Step*> queueFront_ = nullptr;
  Step* queueBack_ = nullptr;
  std::atomic<size_t> stepCount_ = 0;  ///< Queued or running.
  std::atomic<unsigned> liveJobCount_ = 0;
  std::atomic<uint64_t> lastDemandTime_ = 0;  ///< Of the latest command that awake threads would have sped up.

  ThreadPool pool_;  ///< Last, so that its threads end first.
};

}  // namespace tuff::cpu

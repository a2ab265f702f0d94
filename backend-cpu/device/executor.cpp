#include "backend-cpu/device/executor.hpp"

#include <algorithm>
#include <mutex>
#include <new>

#include "support/clock.hpp"
#include "support/error.hpp"
#include "support/log.hpp"

namespace tuff::cpu {
namespace {

// In nanoseconds.
constexpr uint64_t tinyTime = 5'000;      // Handing less to other threads would take longer than doing it.
constexpr uint64_t wakingTime = 20'000;   // Likewise, when they are asleep.
constexpr uint64_t overrunTime = 10'000;  // After this, a launch has shown that it is not tiny after all.
constexpr uint64_t leastShareTime = 1'500;
constexpr uint64_t leastChunkTime = 1'000;
constexpr uint64_t greatestChunkTime = 100'000;
constexpr uint64_t longestGuestTask = 200'000;

/// Workers leave a shared command for a queued one, so that a long launch does not hold up other queues, but only
/// while fewer than this many are under way.
constexpr unsigned maxInterleavedJobs = 4;

/// Finishing work may submit more. Past this depth it is queued, which lets the stack unwind.
constexpr unsigned maxNesting = 16;
thread_local unsigned nesting = 0;

/// The executor to whose queue this thread is about to return. The first command that it queues there needs no other.
thread_local const Executor* returningTo = nullptr;

Division divide(const Operation& operation, unsigned threadCount) {
  const uint64_t count = operation.tasks().size();
  const std::optional<uint64_t> time = operation.expectedNanoseconds();
  const uint64_t threads =
      std::clamp<uint64_t>(time ? *time / leastShareTime : count, 1, std::min<uint64_t>(threadCount, count));
  const uint64_t share = count / threads;
  if (!time) return {static_cast<unsigned>(threads), 1, share / 16};

  const auto tasksIn = [&](uint64_t nanoseconds) {
    const uint64_t parts = *time / nanoseconds;
    return parts == 0 ? count : count / parts;
  };
  // Even by an estimate that is far too low, every share has several chunks.
  const uint64_t greatestChunk = std::min(tasksIn(greatestChunkTime), share / 3);
  return {static_cast<unsigned>(threads), std::min(tasksIn(leastChunkTime), share / 2), greatestChunk};
}

bool suitsGuests(const Operation& operation) {
  const std::optional<uint64_t> time = operation.expectedNanoseconds();
  return time && *time / longestGuestTask <= (operation.isSerial() ? 1 : operation.tasks().size());
}

/// Measures a stretch of time, if that is wanted.
class Stopwatch {
 public:
  explicit Stopwatch(bool isWanted) : start_(isWanted ? hostNanoseconds() : 0) {}
  [[nodiscard]] uint64_t elapsed() const { return start_ != 0 ? hostNanoseconds() - start_ : 0; }

 private:
  uint64_t start_;
};

}  // namespace

/// A command that is queued or running.
struct Executor::Step {
  Progress progress;
  Operation operation;
  bool suitsGuests;
  Step* next = nullptr;
};

/// Where threads share a step. Jobs are reused and never freed, so any thread may look for tasks in one at any time.
/// A thread that has claimed some may use the rest of it, until it has counted them as finished.
struct Executor::Job {
  explicit Job(unsigned threadCount) : ranges(threadCount) {}

  TaskRanges ranges;
  Job* next = nullptr;
  std::atomic<bool> isLive = true;
  std::atomic<bool> suitsGuests = false;
  std::unique_ptr<Step> step;

  alignas(128) std::atomic<uint64_t> unfinishedTasks = 0;
  std::atomic<uint64_t> nanoseconds = 0;
  std::atomic<bool> hasFailed = false;
};

void Executor::Progress::start() {
  if (std::exchange(hasStarted, true)) return;
  if (work->wantsTimes) startTime = hostNanoseconds();
  work->started();
}

void Executor::Progress::finish(cl_int status) {
  start();
  ++nesting;
  work->finished(status, startTime, work->wantsTimes ? hostNanoseconds() : 0);
  --nesting;
}

Executor::Executor(unsigned threadCount, const cpu_set_t& processors, uint64_t cacheSize)
    : cacheSize_(cacheSize), spareWorkspaces_(2 * threadCount), pool_(*this, threadCount, processors) {}

Executor::~Executor() = default;

void Executor::submit(Work& work) { advance({&work}); }

/// Runs tiny commands until the work is finished or one has to be queued.
void Executor::advance(Progress progress) {
  std::unique_ptr<Step> step;
  cl_int status = CL_COMPLETE;
  try {
    for (; !step && progress.command < progress.work->commands.size(); ++progress.command) {
      Operation operation(progress.work->commands[progress.command], cacheSize_);
      if (!runIfTiny(progress, operation))
        step = std::make_unique<Step>(Step{progress, operation, suitsGuests(operation)});
    }
  } catch (const Error& error) {
    log("a command failed: {}", error.what());
    status = error.code();
  } catch (const std::bad_alloc&) {
    status = CL_OUT_OF_HOST_MEMORY;
  }
  if (step)
    enqueue(std::move(step));
  else
    progress.finish(status);
}

/// A command that is too short to wake threads for counts as tiny only after a pause, so a run of them is shared out.
bool Executor::isTiny(const Operation& operation) {
  const uint64_t time = operation.expectedNanoseconds().value_or(UINT64_MAX);
  if (time <= tinyTime) return true;
  const uint64_t now = hostNanoseconds();
  const uint64_t previous = lastDemandTime_.exchange(now, std::memory_order_relaxed);
  return time <= wakingTime && now > previous + ThreadPool::spinTime && isIdle();
}

/// Returns false if any of the operation's tasks are left.
bool Executor::runIfTiny(Progress& progress, Operation& operation) {
  if (nesting >= maxNesting || !isTiny(operation)) return false;
  if (!operation.isLaunch()) {
    Workspace none;
    progress.start();
    return operation.run(none, operation.tasks());
  }

  // Each thread keeps to the workspace that it last found free.
  thread_local size_t favourite = 0;
  for (size_t tries = 0; favourite >= spareWorkspaces_.size() || !spareWorkspaces_[favourite].lock.try_lock();
       ++tries) {
    if (tries == spareWorkspaces_.size()) return false;
    favourite = (favourite + 1) % spareWorkspaces_.size();
  }
  Workspace& workspace = spareWorkspaces_[favourite].workspace;
  const std::lock_guard held(spareWorkspaces_[favourite].lock, std::adopt_lock);
  progress.start();

  // A sample goes first, since this launch's arguments or data may make it far longer than the earlier ones.
  const uint64_t count = operation.tasks().end;
  const uint64_t sample = count > 1 ? divideRoundingUp(count, 8) : 0;
  const Stopwatch stopwatch(sample > 0 || operation.wantsTime());
  if (sample > 0) {
    if (!operation.run(workspace, {0, sample})) return false;
    if (const uint64_t elapsed = stopwatch.elapsed(); elapsed > overrunTime) {
      operation.overran(sample, elapsed);
      return false;
    }
  }
  if (!operation.run(workspace, {sample, count})) return false;
  if (operation.wantsTime()) operation.recordTime(stopwatch.elapsed());
  workspace.trim();
  return true;
}

void Executor::enqueue(std::unique_ptr<Step> step) {
  const bool suitsGuests = step->suitsGuests;
  {
    const std::lock_guard held(queueLock_);
    ++stepCount_;
    Step* const last = std::exchange(queueBack_, step.release());
    if (last)
      last->next = queueBack_;
    else
      queueFront_.store(queueBack_, std::memory_order_release);
  }
  if (std::exchange(returningTo, nullptr) != this) pool_.callOne(suitsGuests);
}

std::unique_ptr<Executor::Step> Executor::dequeue(const Worker& worker) {
  if (!queueFront_.load()) return nullptr;
  const std::lock_guard held(queueLock_);
  Step* const step = queueFront_.load(std::memory_order_relaxed);
  if (!step || (worker.isGuest() && !step->suitsGuests)) return nullptr;
  queueFront_.store(step->next, std::memory_order_relaxed);
  if (!step->next) queueBack_ = nullptr;
  return std::unique_ptr<Step>(step);
}

bool Executor::work(const Worker& worker) {
  const auto beginQueued = [&] {
    std::unique_ptr<Step> step = dequeue(worker);
    if (!step) return false;
    begin(std::move(step), worker);
    return true;
  };
  if (liveJobCount_.load(std::memory_order_relaxed) < maxInterleavedJobs && beginQueued()) return true;
  for (Job* job = firstJob_; job; job = job->next)
    if (job->isLive && (!worker.isGuest() || job->suitsGuests) && join(*job, worker)) return true;
  return beginQueued();
}

bool Executor::hasWaitingWork() const {
  for (const Job* job = firstJob_; job; job = job->next)
    if (job->isLive && job->ranges.hasUnclaimed()) return true;
  return queueFront_ != nullptr;
}

void Executor::begin(std::unique_ptr<Step> step, const Worker& worker) {
  pool_.checkOnGuest();
  step->progress.start();
  const Tasks tasks = step->operation.tasks();
  Job* const job = tasks.size() > 1 && !step->operation.isSerial() ? freeJob() : nullptr;
  if (!job) {
    const Stopwatch stopwatch(step->operation.wantsTime());
    const bool hasRun = step->operation.run(*worker.workspace, tasks);
    return complete(std::move(step), hasRun, stopwatch.elapsed());
  }

  const Division division = divide(step->operation, pool_.seatCount());
  const bool suitsGuests = step->suitsGuests;
  job->suitsGuests.store(suitsGuests, std::memory_order_relaxed);
  job->unfinishedTasks.store(tasks.size(), std::memory_order_relaxed);
  job->nanoseconds.store(0, std::memory_order_relaxed);
  job->hasFailed.store(false, std::memory_order_relaxed);
  job->step = std::move(step);
  ++liveJobCount_;
  job->ranges.deal(tasks, division);
  if (division.threads > 1) pool_.callHelpers(division.threads - 1, suitsGuests);
  join(*job, worker);
}

/// Makes a job live and returns it, or null if memory has run out.
Executor::Job* Executor::freeJob() {
  for (Job* job = firstJob_; job; job = job->next)
    if (!job->isLive.exchange(true)) return job;
  try {
    const std::lock_guard held(queueLock_);
    Job* const job = jobs_.emplace_back(std::make_unique<Job>(pool_.seatCount())).get();
    job->next = firstJob_;
    return firstJob_ = job;
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

/// Runs some of the job's tasks. Returns false if it had none.
bool Executor::join(Job& job, const Worker& worker) {
  Tasks tasks = job.ranges.claim(worker.seat);
  if (tasks.empty()) return false;

  const auto isWantedElsewhere = [&] {
    return worker.wantsToLeave() || (queueFront_.load(std::memory_order_relaxed) &&
                                     liveJobCount_.load(std::memory_order_relaxed) < maxInterleavedJobs);
  };
  const Operation& operation = job.step->operation;
  const Stopwatch stopwatch(operation.wantsTime());
  uint64_t finished = 0;
  while (!tasks.empty()) {
    if (!operation.run(*worker.workspace, tasks)) job.hasFailed = true;
    finished += tasks.size();
    tasks = isWantedElsewhere() ? Tasks{} : job.ranges.claim(worker.seat);
    if (!tasks.empty()) pool_.checkOnGuest();
  }
  if (operation.wantsTime()) job.nanoseconds += stopwatch.elapsed();
  if (job.unfinishedTasks.fetch_sub(finished) != finished) return true;

  std::unique_ptr<Step> step = std::move(job.step);
  const bool hasRun = !job.hasFailed;
  const uint64_t nanoseconds = job.nanoseconds;
  --liveJobCount_;
  job.isLive.store(false, std::memory_order_release);
  complete(std::move(step), hasRun, nanoseconds);
  return true;
}

void Executor::complete(std::unique_ptr<Step> step, bool hasRun, uint64_t nanoseconds) {
  returningTo = this;
  if (hasRun) {
    step->operation.recordTime(nanoseconds);
    ++step->progress.command;
    advance(step->progress);
  } else {
    log("a launch failed: the system refused the memory for its private and local variables");
    step->progress.finish(CL_OUT_OF_RESOURCES);
  }
  returningTo = nullptr;
  --stepCount_;
}

}  // namespace tuff::cpu

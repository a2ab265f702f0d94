#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "runtime/queue/event.hpp"
#include "runtime/queue/job.hpp"

namespace tuff {

/// An enqueued command: a node of the dependency graph, the work that its device gets, and its event. No thread ever
/// waits for a dependency; whichever resolves the last one starts the task.
class Task final : public Event, private Work {
 public:
  struct Times {
    uint64_t queued = 0;
    uint64_t submitted = 0;
    uint64_t started = 0;
    uint64_t ended = 0;
    uint64_t completed = 0;  ///< Later than `ended` only for a kernel that has enqueued others.
  };
  enum class Resolution : uint8_t { Ended, HandedOver };

  Task(Queue& queue, cl_command_type commandType);
  ~Task() override;

  [[nodiscard]] Context& context() const override;
  [[nodiscard]] Queue* queue() const override { return queue_.get(); }
  /// Once it is complete, if its queue profiles.
  [[nodiscard]] const Times& times() const { return times_; }

  /// Until it is sealed.
  Job& job() { return *job_; }
  /// Has the task call a function on the host once the job's memory is in place, instead of running its commands.
  void callOnHost(std::function<void()> function);
  /// For that function to say that what followed `time` was the work of child kernels.
  void noteChildrenStart(uint64_t time) { times_.ended = time; }
  void addAwaited(Event& event) { others_.push_back({this, nullptr, event}); }
  /// Ends the making of the task, before any other can come to depend on it.
  void seal();
  /// Makes room for more `predecessors` than one.
  void reservePredecessors(size_t count) { others_.resize(others_.size() + count, {this}); }

  /// Lets the task run after the events that it awaits and the given ones, whose failure does not concern it.
  void schedule(Event* previous, std::span<const Ref<Event>> predecessors);

  void resolveDependency(Resolution resolution);

 private:
  friend class ReadyTasks;

  void start();
  void migrateAndDispatch();
  void dispatch();
  /// Returns false if the task has to wait for its turn, and will be started again then.
  bool openPrintfBuffers();
  void endPrintingTurn();
  [[nodiscard]] bool awaitedEventFails() const;
  void started() override;
  void finished(cl_int status, uint64_t startTime, uint64_t endTime) override;
  [[nodiscard]] uint64_t now() const;

  Ref<Queue> queue_;
  std::atomic<uint32_t> pendingCount_{0};
  /// Something that it depends on may still be running, ahead of it on its ordered device.
  std::atomic<bool> followsRunningWork_{false};
  bool hasPrintingTurn_ = false;
  cl_int failure_ = CL_SUCCESS;
  Task* nextReady_ = nullptr;
  Dependency previous_{this};
  std::vector<Dependency> others_;
  Times times_;
  std::function<void()> hostCall_;
  std::optional<Job> job_;
};

/// Gathers the tasks that become ready on this thread while it lives, and then starts them in a loop, together with
/// those that they make ready in turn. A chain of any length thus takes no stack.
class ReadyTasks {
 public:
  ReadyTasks();
  ~ReadyTasks();
  ReadyTasks(const ReadyTasks&) = delete;
  ReadyTasks& operator=(const ReadyTasks&) = delete;

  static bool areGathered();
  static void add(Task& task);

 private:
  mutable Task* first_ = nullptr;
  ReadyTasks* outer_;
};

}  // namespace tuff

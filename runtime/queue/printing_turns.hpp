#pragma once

#include <list>
#include <mutex>

#include "support/thread.hpp"

namespace tuff {

class Task;

/// Bounds the tasks that hold printf buffers at one time: the buffers are large, and any number of tasks may be ready.
class PrintingTurns {
 public:
  /// Returns false if there is none free. `passOn` then returns the task later.
  bool take(Task& task) {
    const std::lock_guard lock(mutex_);
    if (generation_ != processGeneration()) forgetParentsTasks();
    if (free_ == 0) {
      waiting_.push_back(&task);
      return false;
    }
    --free_;
    return true;
  }

  /// Ends a turn, and returns the task that has it now, if any.
  Task* passOn() {
    const std::lock_guard lock(mutex_);
    if (waiting_.empty()) {
      ++free_;
      return nullptr;
    }
    Task* next = waiting_.front();
    waiting_.pop_front();
    return next;
  }

 private:
  static constexpr unsigned turnCount = 8;

  /// In the child of a fork they never end.
  void forgetParentsTasks() {
    generation_ = processGeneration();
    free_ = turnCount;
    waiting_.clear();
  }

  std::mutex mutex_;
  unsigned generation_ = processGeneration();
  unsigned free_ = turnCount;
  std::list<Task*> waiting_;
};

}  // namespace tuff

#pragma once

#include <list>
#include <mutex>

namespace tuff {

class Task;

/// Bounds the tasks that hold printf buffers at one time: the buffers are large, and any number of tasks may be ready.
class PrintingTurns {
 public:
  /// Returns false if there is none free. `passOn` then returns the task later.
  bool take(Task& task) {
    const std::lock_guard lock(mutex_);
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
  std::mutex mutex_;
  unsigned free_ = 8;
  std::list<Task*> waiting_;
};

}  // namespace tuff

#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

namespace tuff::cpu {

/// The tasks with numbers from `first` up to `end`.
struct Tasks {
  uint64_t first = 0;
  uint64_t end = 0;

  [[nodiscard]] uint64_t size() const { return end - first; }
  [[nodiscard]] bool empty() const { return first == end; }
};

/// How tasks are shared out.
struct Division {
  unsigned threads = 1;
  /// Bounds on the tasks that are claimed at once.
  uint64_t leastChunk = 1;
  uint64_t greatestChunk = 1;
};

/// Shares out tasks without a lock. Each thread has a range of its own, the same from one launch to the next so that
/// its data is still in its cache. It claims chunks from the front of that range, and then from the back of others.
///
/// Threads may try to claim at any time. Tasks that they get belong to the latest `deal`, and all that was written
/// before it is visible to them.
class TaskRanges {
 public:
  explicit TaskRanges(unsigned threadCount) : ranges_(threadCount) {}

  /// All earlier tasks have been claimed, and their claimers have returned.
  void deal(Tasks tasks, const Division& division);
  /// Empty when no task is left.
  Tasks claim(unsigned thread);
  [[nodiscard]] bool hasUnclaimed() const;

 private:
  /// In units of `tasksPerUnit_`, so that both ends fit in one word.
  struct alignas(8) Bounds {
    uint32_t first = 0;
    uint32_t end = 0;
  };
  struct alignas(128) Range {
    std::atomic<Bounds> bounds = Bounds{};
  };

  Tasks claimFrom(Range& range, bool isOwn);

  std::vector<Range> ranges_;
  Tasks tasks_;
  uint64_t tasksPerUnit_ = 1;
  // Read before a claim has succeeded, so perhaps during a deal.
  std::atomic<unsigned> rangeCount_ = 0;
  std::atomic<uint32_t> leastUnits_ = 1;
  std::atomic<uint32_t> greatestUnits_ = 1;
};

}  // namespace tuff::cpu

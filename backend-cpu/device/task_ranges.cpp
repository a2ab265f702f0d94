#include "backend-cpu/device/task_ranges.hpp"

#include <algorithm>

namespace tuff::cpu {

using std::memory_order_relaxed;

void TaskRanges::deal(Tasks tasks, const Division& division) {
  tasks_ = tasks;
  tasksPerUnit_ = (tasks.size() >> 31) + 1;
  const uint64_t units = (tasks.size() - 1) / tasksPerUnit_ + 1;
  const auto inUnits = [&](uint64_t count) { return std::clamp<uint64_t>(count / tasksPerUnit_, 1, units); };
  leastUnits_.store(inUnits(division.leastChunk), memory_order_relaxed);
  greatestUnits_.store(inUnits(division.greatestChunk), memory_order_relaxed);

  // No range is empty, so the tasks cannot all be done, and dealt anew, before the last range is written.
  const auto count = static_cast<unsigned>(std::min<uint64_t>({division.threads, ranges_.size(), units}));
  rangeCount_.store(count, memory_order_relaxed);
  const auto boundary = [&](unsigned index) { return static_cast<uint32_t>(units * index / count); };
  for (unsigned index = 0; index < count; ++index)
    ranges_[index].bounds.store({boundary(index), boundary(index + 1)}, std::memory_order_release);
}

Tasks TaskRanges::claim(unsigned thread) {
  const unsigned count = rangeCount_.load(memory_order_relaxed);
  for (unsigned step = 0; step < count; ++step) {
    const unsigned index = (thread + step) % count;
    if (const Tasks tasks = claimFrom(ranges_[index], index == thread); !tasks.empty()) return tasks;
  }
  return {};
}

Tasks TaskRanges::claimFrom(Range& range, bool isOwn) {
  for (Bounds bounds = range.bounds.load(); bounds.first != bounds.end;) {
    // Chunks shrink towards the end, so that the threads finish together.
    const uint32_t left = bounds.end - bounds.first;
    const uint32_t wanted = std::min(left / 2, greatestUnits_.load(memory_order_relaxed));
    const uint32_t size = std::min(std::max(wanted, leastUnits_.load(memory_order_relaxed)), left);
    const uint32_t first = isOwn ? bounds.first : bounds.end - size;
    const Bounds rest = isOwn ? Bounds{first + size, bounds.end} : Bounds{bounds.first, first};
    if (!range.bounds.compare_exchange_weak(bounds, rest)) continue;
    const uint64_t offset = first * tasksPerUnit_;
    return {tasks_.first + offset, tasks_.first + offset + std::min(size * tasksPerUnit_, tasks_.size() - offset)};
  }
  return {};
}

bool TaskRanges::hasUnclaimed() const {
  return std::any_of(ranges_.begin(), ranges_.begin() + rangeCount_.load(), [](const Range& range) {
    const Bounds bounds = range.bounds.load();
    return bounds.first != bounds.end;
  });
}

}  // namespace tuff::cpu

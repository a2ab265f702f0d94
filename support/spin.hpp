// Busy waiting, for waits that are far shorter than putting a thread to sleep and waking it.
#pragma once

#include <sched.h>

#include <atomic>
#include <cstdint>

#include "support/clock.hpp"

namespace tuff {

/// Polls until `isDone()` or for about that many nanoseconds, and returns which. After the first few microseconds it
/// keeps offering the processor to other threads, one of which may be the one that it waits for.
template <class Predicate>
bool spinUntil(Predicate isDone, uint64_t nanoseconds) {
  constexpr uint64_t selfishTime = 10'000;
  for (uint64_t start = 0;;) {
    for (int poll = 0; poll < 16; ++poll) {
      if (isDone()) return true;
#ifdef __x86_64__
      __builtin_ia32_pause();
#else
      asm volatile("yield");
#endif
    }
    const uint64_t now = hostNanoseconds();
    if (start == 0) start = now;
    if (now - start > nanoseconds) return false;
    if (now - start > selfishTime) sched_yield();
  }
}

/// A lock for a few instructions. A contended std::mutex sleeps at once.
class SpinLock {
 public:
  bool try_lock() {
    return !isHeld_.load(std::memory_order_relaxed) && !isHeld_.exchange(true, std::memory_order_acquire);
  }
  void lock() {
    spinUntil([this] { return try_lock(); }, UINT64_MAX);
  }
  void unlock() { isHeld_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> isHeld_ = false;
};

}  // namespace tuff

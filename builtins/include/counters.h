// Sequentially consistent operations on the counters that the library keeps in global memory.
// For the SPIR target, Clang turns all atomic builtins but the __sync ones into calls.
#pragma once

#include "builtins/include/common.h"

inline uint load(global uint* counter) { return __sync_fetch_and_or(counter, 0); }

/// Returns the old value.
inline uint add(global uint* counter, uint amount) { return __sync_fetch_and_add(counter, amount); }

/// Stores `value` if the counter is `expected`. If not, it updates `expected`.
inline bool replace(global uint* counter, uint& expected, uint value) {
  const uint wanted = expected;
  expected = __sync_val_compare_and_swap(counter, wanted, value);
  return expected == wanted;
}

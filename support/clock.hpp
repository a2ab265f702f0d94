#pragma once

#include <chrono>
#include <cstdint>

namespace tuff {

/// The monotonic clock in which all profiling times are given.
inline uint64_t hostNanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace tuff

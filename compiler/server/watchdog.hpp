// How a compiler process ends itself, and says why on its standard error.
#pragma once

#include <cstdint>

namespace tuff {

/// Gives deeply nested programs a large stack, and makes a crash leave a message in place of a core dump.
void reportCrashes();

/// In bytes.
uint64_t peakMemory();

/// While it lives, the process ends if it passes the limits on time and memory, or the peer of `socket` goes away.
class Watchdog {
 public:
  explicit Watchdog(int socket);
  ~Watchdog();
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
};

}  // namespace tuff

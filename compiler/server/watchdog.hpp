// How a compiler process ends itself, and says why on its standard error.
#pragma once

#include <cstdint>

namespace tuff {

/// Gives deeply nested programs a large stack, and makes a crash leave a message in place of a core dump.
void reportCrashes();

/// In bytes.
uint64_t peakMemory();

/// While it lives, the process ends if it passes either limit, or the peer of `socket` goes away.
class Watchdog {
 public:
  Watchdog(int socket, unsigned seconds, uint64_t bytes);
  ~Watchdog();
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
};

}  // namespace tuff

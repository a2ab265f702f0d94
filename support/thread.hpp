// Threads of the driver, which is a guest in the application's process.
#pragma once

#include <csignal>
#include <functional>
#include <thread>

namespace tuff {

/// Blocks signals on this thread while it lives, and for good on the threads that start meanwhile, since the
/// application's signals are for its own. Faults stay open: a blocked one would bypass the application's handler.
class BlockedSignals {
 public:
  BlockedSignals();
  BlockedSignals(const BlockedSignals&) = delete;
  ~BlockedSignals();

 private:
  sigset_t previous_{};
};

/// Starts a thread with blocked signals. `name` is a literal of at most 15 characters. Throws CL_OUT_OF_RESOURCES if
/// the system refuses.
std::thread startThread(const char* name, std::function<void()> body);

/// A number that changes in the child of each fork after the first call. State that involves threads is stamped with
/// it, and abandoned when the stamp is stale: the child has none of those threads.
unsigned processGeneration();

}  // namespace tuff

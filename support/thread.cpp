#include "support/thread.hpp"

#include <pthread.h>

#include <atomic>
#include <system_error>

#include "support/error.hpp"

namespace tuff {

BlockedSignals::BlockedSignals() {
  sigset_t all;
  sigfillset(&all);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) sigdelset(&all, fault);
  pthread_sigmask(SIG_SETMASK, &all, &previous_);
}

BlockedSignals::~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

std::thread startThread(const char* name, std::function<void()> body) {
  const BlockedSignals blocked;
  try {
    return std::thread([name, body = std::move(body)] {
      pthread_setname_np(pthread_self(), name);
      body();
    });
  } catch (const std::system_error& error) {
    fail(CL_OUT_OF_RESOURCES, "a thread cannot be started: {}", error.what());
  }
}

unsigned processGeneration() {
  static std::atomic<unsigned> generation = 0;
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++generation; });
  return generation.load(std::memory_order_relaxed);
}

}  // namespace tuff

#include "backend-vulkan/device/host_process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "support/clock.hpp"
#include "support/error.hpp"

namespace tuff::vulkan {
namespace {

/// A kernel that never ends must not keep the process.
constexpr uint64_t patienceNanoseconds = 3'000'000'000;

std::atomic<uint64_t> unfinishedWork = 0;
std::atomic<bool> isExiting = false;
std::atomic<unsigned> forks = 0;

void awaitWork() {
  static const uint64_t deadline = hostNanoseconds() + patienceNanoseconds;
  while (unfinishedWork != 0 && hostNanoseconds() < deadline) usleep(500);
}

/// The main thread's variables are destroyed before any exit handler runs, even one that a driver adds later.
struct MainThreadEnd {
  ~MainThreadEnd() { awaitWork(); }
};

}  // namespace

void watchForExitAndFork() {
  pthread_atfork(nullptr, nullptr, [] {
    ++forks;
    unfinishedWork = 0;
  });
  if (gettid() == getpid()) {
    thread_local const MainThreadEnd end;
  }
  std::atexit([] {
    awaitWork();
    isExiting = true;
  });
}

Epoch::Epoch() : forks_(forks) {}

bool Epoch::hasEnded() const { return isExiting || hasEndedByFork(); }

bool Epoch::hasEndedByFork() const { return forks_ != forks; }

void Epoch::requireCurrent() const {
  require(!hasEnded(), CL_OUT_OF_RESOURCES, "the process is exiting, or was forked after the device was opened");
}

void countWorkIn() { ++unfinishedWork; }
void countWorkOut() { --unfinishedWork; }

}  // namespace tuff::vulkan

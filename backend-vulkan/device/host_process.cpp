#include "backend-vulkan/device/host_process.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "support/clock.hpp"
#include "support/error.hpp"
#include "support/thread.hpp"

namespace tuff::vulkan {
namespace {

/// A kernel that never ends must not keep the process.
constexpr uint64_t patienceNanoseconds = 3'000'000'000;

std::atomic<uint64_t> unfinishedWork = 0;
std::atomic<bool> isExiting = false;
std::atomic<pid_t> owner = 0;
std::atomic<unsigned> ownerGeneration = 0;

void awaitWork() {
  const uint64_t deadline = hostNanoseconds() + patienceNanoseconds;
  while (unfinishedWork != 0 && getpid() == owner && hostNanoseconds() < deadline) usleep(500);
}

/// The main thread's variables are destroyed before any exit handler runs, even one that a driver adds later.
struct MainThreadEnd {
  ~MainThreadEnd() { awaitWork(); }
};

}  // namespace

void watchForExit() {
  ownerGeneration = processGeneration();
  owner = getpid();
  if (gettid() == owner) {
    thread_local const MainThreadEnd end;
  }
  std::atexit([] {
    awaitWork();
    isExiting = true;
  });
}

bool driverIsOffLimits() { return isExiting || (owner != 0 && ownerGeneration != processGeneration()); }

void requireDriver() {
  require(!driverIsOffLimits(), CL_OUT_OF_RESOURCES,
          "the process is exiting, or was forked after the device was opened");
}
void countWorkIn() { ++unfinishedWork; }
void countWorkOut() { --unfinishedWork; }

}  // namespace tuff::vulkan

// Keeps a Vulkan driver and the application's process out of each other's way.
#pragma once

#include <cfenv>

namespace tuff::vulkan {

/// Drivers take themselves apart at exit, while work may be running and before the application's static objects
/// release theirs. Called once a device is open, this makes the exit wait briefly for that work.
void watchForExit();
/// No Vulkan function may be called from then on, nor in the child of a fork, which lacks the driver's threads.
bool driverIsOffLimits();
void requireDriver();

void countWorkIn();
void countWorkOut();

/// While it lives, the thread has the default rounding mode. A driver's compiler assumes that, and its threads inherit
/// it.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&saved_); }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;

 private:
  std::fenv_t saved_{};
};

}  // namespace tuff::vulkan

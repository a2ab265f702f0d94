// Keeps a Vulkan driver and the application's process out of each other's way.
#pragma once

namespace tuff::vulkan {

/// Called once a device is open. Drivers take themselves apart at exit, while work may be running and before the
/// application's static objects release theirs, so from now on the exit waits briefly for that work.
void watchForExitAndFork();

/// When an object of a driver was made. That ends with the exit, and in the child of a fork, which lacks the driver's
/// threads. No Vulkan function may be called on the object afterwards.
class Epoch {
 public:
  Epoch();
  [[nodiscard]] bool hasEnded() const;
  [[nodiscard]] bool hasEndedByFork() const;
  void requireCurrent() const;

 private:
  unsigned forks_;
};

void countWorkIn();
void countWorkOut();

}  // namespace tuff::vulkan

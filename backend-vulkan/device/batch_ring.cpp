#include "backend-vulkan/device/batch_ring.hpp"

#include <algorithm>

#include "support/clock.hpp"
#include "support/log.hpp"
#include "support/thread.hpp"

namespace tuff::vulkan {

BatchRing::BatchRing(const LogicalDevice& device) : device_(device) {
  const DeviceFunctions& vk = device.vk();
  vk.GetDeviceQueue(device.handle(), device.physical().queueFamily, 0, &queue_);
  const VkSemaphoreTypeCreateInfo type{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                       .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  timeline_ = device.create(vk.CreateSemaphore, vk.DestroySemaphore,
                            {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type}, "open the device");
  while (slots_.size() < slotCount) slots_.emplace_back(device);
  watcher_ = startThread("tuff-vk-watch", [this] { watch(); });
}

BatchRing::~BatchRing() {
  drain();
  {
    const std::lock_guard lock(mutex_);
    isStopping_ = true;
  }
  hasSubmitted_.notify_one();
  watcher_.join();
}

template <class Action>
void BatchRing::guard(Action action) {
  if (hasFailed_) return;
  try {
    action();
  } catch (const std::exception& error) {
    hasFailed_ = true;
    log("{} can run no more work: {}", device_.physical().capabilities.name, error.what());
  }
}

Batch& BatchRing::current() {
  if (!std::exchange(isOpen_, true)) {
    std::unique_lock lock(mutex_);
    hasRetired_.wait(lock, [&] { return submitted_ - retired_ < slotCount; });
  }
  return slots_[submitted_ % slotCount].batch;
}

Batch& BatchRing::withStaging(uint64_t size) {
  if (current().stagingLeft() < size) submit();
  return current();
}

void BatchRing::mark(const Mark& mark) {
  if (mark.hasTimestamp) guard([&] { current().writeTimestamp(); });
  current().add(mark);
}

void BatchRing::submit() {
  if (!std::exchange(isOpen_, false)) return;
  Slot& slot = slots_[submitted_ % slotCount];
  guard([&] {
    VkCommandBuffer commands = slot.batch.close();
    if (!commands) return;
    const uint64_t signal = lastSignal_ + 1;
    VkSemaphore semaphore = timeline_;
    const VkTimelineSemaphoreSubmitInfo values{.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                               .signalSemaphoreValueCount = 1,
                                               .pSignalSemaphoreValues = &signal};
    const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .pNext = &values,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &commands,
                            .signalSemaphoreCount = 1,
                            .pSignalSemaphores = &semaphore};
    slot.submitTime = hostNanoseconds();
    check(device_.vk().QueueSubmit(queue_, 1, &info, VK_NULL_HANDLE), "start commands");
    lastSignal_ = signal;
  });
  slot.signal = lastSignal_;
  {
    const std::lock_guard lock(mutex_);
    ++submitted_;
  }
  hasSubmitted_.notify_one();
}

void BatchRing::drain() {
  submit();
  std::unique_lock lock(mutex_);
  hasRetired_.wait(lock, [&] { return isIdle(); });
}

/// It asks even a failed device, since what was started before the failure may still be using memory.
bool BatchRing::hasRun(uint64_t number, uint64_t timeout) {
  const uint64_t signal = slots_[number % slotCount].signal;
  VkSemaphore semaphore = timeline_;
  const VkSemaphoreWaitInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                 .semaphoreCount = 1,
                                 .pSemaphores = &semaphore,
                                 .pValues = &signal};
  const VkResult result = device_.vk().WaitSemaphores(device_.handle(), &info, timeout);
  guard([&] { check(result, "finish commands"); });
  return result != VK_TIMEOUT;
}

void BatchRing::watch() {
  std::unique_lock lock(mutex_);
  while (true) {
    hasSubmitted_.wait(lock, [&] { return isStopping_ || !isIdle(); });
    if (isStopping_) return;
    const uint64_t number = retired_;
    countWorkIn();  // This thread still calls the driver after the application has learnt that its work is done.
    lock.unlock();
    if (hasRun(number, UINT64_MAX)) {
      const std::lock_guard retiring(retiring_);
      if (!isRetired(number)) retire(slots_[number % slotCount]);
    }
    countWorkOut();
    lock.lock();
  }
}

void BatchRing::poll() {
  if (isIdle()) return;
  const std::unique_lock retiring(retiring_, std::try_to_lock);
  if (retiring && !isIdle() && hasRun(retired_, 0)) retire(slots_[retired_ % slotCount]);
}

/// The device's clock has its own origin and drifts, so only differences within a batch are used. The batch is taken
/// to have begun as early as it can have.
std::vector<uint64_t> BatchRing::toHostTimes(std::vector<uint64_t> ticks, uint64_t submitTime) {
  if (ticks.empty()) return ticks;
  const PhysicalDevice& physical = device_.physical();
  const uint64_t mask = UINT64_MAX >> (64 - physical.timestampBits);
  const uint64_t firstTick = ticks.front();
  const auto elapsed = [&](uint64_t tick) {
    return uint64_t(double((tick - firstTick) & mask) * physical.properties.limits.timestampPeriod);
  };
  const uint64_t now = hostNanoseconds();
  const uint64_t origin = std::max(submitTime, lastTime_);
  for (uint64_t& tick : ticks) tick = std::min(origin + elapsed(tick), now);
  return ticks;
}

void BatchRing::retire(Slot& slot) {
  std::vector<uint64_t> times;
  guard([&] { times = toHostTimes(slot.batch.collect(), slot.submitTime); });
  const bool succeeded = !hasFailed_;
  auto time = times.begin();
  for (const Mark& mark : slot.batch.marks()) {
    lastTime_ = std::max(lastTime_, mark.hasTimestamp && succeeded ? *time++ : mark.hostTime);
    if (mark.status) {
      mark.work->finished(succeeded ? *mark.status : CL_OUT_OF_RESOURCES, startTime_, lastTime_);
      countWorkOut();
    } else {
      startTime_ = lastTime_;
    }
  }
  slot.batch.reset();
  {
    const std::lock_guard lock(mutex_);
    ++retired_;
  }
  hasRetired_.notify_one();
}

}  // namespace tuff::vulkan

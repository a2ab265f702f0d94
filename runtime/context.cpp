#include "runtime/context.hpp"

#include <algorithm>

#include "runtime/queue/queue.hpp"
#include "support/error.hpp"

namespace tuff {

Context::Context(std::vector<Ref<PlatformDevice>> devices, std::vector<cl_context_properties> properties,
                 ErrorCallback errorCallback)
    : devices_(std::move(devices)), properties_(std::move(properties)), errorCallback_(errorCallback) {
  for (const Ref<PlatformDevice>& device : devices_) backends_.push_back(&device->workingBackend());
}

Context::~Context() { destructorCallbacks_.take(handle())(); }

Slot Context::slotOf(const PlatformDevice& device) const {
  const auto found = std::ranges::find(devices_, &device, &Ref<PlatformDevice>::get);
  require(found != devices_.end(), CL_INVALID_DEVICE, "the device is not one of the context's");
  return found - devices_.begin();
}

std::optional<Slot> Context::hostSlot() const {
  for (Slot slot = 0; slot < slotCount(); ++slot) {
    if (device(slot).capabilities().usesHostAddresses) return slot;
  }
  return std::nullopt;
}

std::optional<Slot> Context::sharedVirtualMemorySlot(cl_device_svm_capabilities needed) const {
  std::optional<Slot> chosen;
  bool isMet = false;
  for (Slot slot = 0; slot < slotCount(); ++slot) {
    const Capabilities& capabilities = device(slot).capabilities();
    if (capabilities.sharedVirtualMemory == 0) continue;
    isMet |= (capabilities.sharedVirtualMemory & needed) == needed;
    // A device that takes any of the host's addresses can use another's memory, but not the other way round.
    if (!chosen || !capabilities.usesHostAddresses) chosen = slot;
  }
  return isMet ? chosen : std::nullopt;
}

uint64_t Context::maxAllocationSize() const {
  uint64_t largest = 0;
  for (const auto& device : devices_) largest = std::max<uint64_t>(largest, device->capabilities().maxAllocationSize);
  return largest;
}

void Context::reportError(const char* message) const {
  if (errorCallback_.function) errorCallback_.function(message, nullptr, 0, errorCallback_.userData);
}

cl_command_queue Context::defaultDeviceQueue(Slot slot) const {
  const std::lock_guard lock(queuesMutex_);
  return defaultDeviceQueues_[slot] ? defaultDeviceQueues_[slot]->handle() : nullptr;
}

void Context::setDefaultDeviceQueue(Queue& queue) {
  const std::lock_guard lock(queuesMutex_);
  defaultDeviceQueues_[queue.slot()] = &queue;
}

cl_command_queue Context::shareDefaultDeviceQueue(Queue& candidate) {
  const std::lock_guard lock(queuesMutex_);
  Queue*& current = defaultDeviceQueues_[candidate.slot()];
  if (!current) current = &candidate;
  return current->giveToApplication();
}

void Context::forgetDefaultDeviceQueue(const Queue& queue) {
  const std::lock_guard lock(queuesMutex_);
  if (defaultDeviceQueues_[queue.slot()] == &queue) defaultDeviceQueues_[queue.slot()] = nullptr;
}

void Context::addQueue(Queue& queue) {
  const std::lock_guard lock(queuesMutex_);
  queues_.insert(&queue);
}

void Context::removeQueue(Queue& queue) {
  const std::lock_guard lock(queuesMutex_);
  queues_.erase(&queue);
}

void Context::finishQueues() {
  std::vector<Ref<Event>> events;
  {
    const std::lock_guard lock(queuesMutex_);
    for (Queue* queue : queues_) queue->collectLastEvents(events);
  }
  for (const Ref<Event>& event : events) event->wait();
}

}  // namespace tuff

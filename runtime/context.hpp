#pragma once

#include <mutex>
#include <optional>
#include <unordered_set>
#include <vector>

#include "runtime/destructor_callbacks.hpp"
#include "runtime/memory/addressed_buffers.hpp"
#include "runtime/memory/shared_memory.hpp"
#include "runtime/object.hpp"
#include "runtime/platform/platform_device.hpp"
#include "runtime/queue/printing_turns.hpp"

namespace tuff {

class Queue;

/// A device's position in its context, by which everything that exists once per device is indexed.
using Slot = uint32_t;

class Context final : public Object<cl_context, ObjectKind::Context, CL_INVALID_CONTEXT> {
 public:
  struct ErrorCallback {
    void(CL_CALLBACK* function)(const char*, const void*, size_t, void*) = nullptr;
    void* userData = nullptr;
  };

  /// No device is listed twice.
  Context(std::vector<Ref<PlatformDevice>> devices, std::vector<cl_context_properties> properties,
          ErrorCallback errorCallback);
  ~Context() override;

  Context& context() { return *this; }
  [[nodiscard]] const std::vector<cl_context_properties>& properties() const { return properties_; }

  [[nodiscard]] const std::vector<Ref<PlatformDevice>>& devices() const { return devices_; }
  [[nodiscard]] Slot slotCount() const { return devices_.size(); }
  [[nodiscard]] PlatformDevice& device(Slot slot) const { return *devices_[slot]; }
  [[nodiscard]] Device& backend(Slot slot) const { return *backends_[slot]; }
  /// Throws CL_INVALID_DEVICE if the device is not one of the context's.
  [[nodiscard]] Slot slotOf(const PlatformDevice& device) const;
  /// The first device that can use the host's pointers.
  [[nodiscard]] std::optional<Slot> hostSlot() const;
  /// The device that allocates shared virtual memory, unless none has all of the `needed` capabilities.
  [[nodiscard]] std::optional<Slot> sharedVirtualMemorySlot(cl_device_svm_capabilities needed) const;
  /// The largest allocation that any of the devices allows.
  [[nodiscard]] uint64_t maxAllocationSize() const;

  AddressedBuffers& addressedBuffers() { return addressedBuffers_; }
  SharedMemory& sharedMemory() { return sharedMemory_; }
  PrintingTurns& printingTurns() { return printingTurns_; }
  DestructorCallbacks<cl_context>& destructorCallbacks() { return destructorCallbacks_; }

  /// Tells the application's callback, if it gave one.
  void reportError(const char* message) const;

  /// Null if there is none.
  [[nodiscard]] cl_command_queue defaultDeviceQueue(Slot slot) const;
  void setDefaultDeviceQueue(Queue& queue);
  /// Gives the application a reference to the default queue, after making `candidate` that if there is none.
  cl_command_queue shareDefaultDeviceQueue(Queue& candidate);
  void forgetDefaultDeviceQueue(const Queue& queue);

  void addQueue(Queue& queue);
  void removeQueue(Queue& queue);
  /// Waits for all that has been enqueued so far, on any queue.
  void finishQueues();

 private:
  std::vector<Ref<PlatformDevice>> devices_;
  std::vector<Device*> backends_;
  std::vector<cl_context_properties> properties_;
  ErrorCallback errorCallback_;
  AddressedBuffers addressedBuffers_;
  SharedMemory sharedMemory_;
  PrintingTurns printingTurns_;
  DestructorCallbacks<cl_context> destructorCallbacks_;
  mutable std::mutex queuesMutex_;
  std::vector<Queue*> defaultDeviceQueues_{devices_.size(), nullptr};  ///< Each only while the application has it.
  std::unordered_set<Queue*> queues_;
};

}  // namespace tuff

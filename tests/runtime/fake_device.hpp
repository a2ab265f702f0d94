// Devices that only copy and fill, and whose timing and failures a test decides.
#pragma once

#include <deque>
#include <mutex>
#include <thread>

#include "runtime/platform/platform_device.hpp"
#include "tests/support/events.hpp"

namespace tuff::test {

class FakeDevice final : public Device {
 public:
  enum class Timing : uint8_t {
    InsideSubmit,
    OnItsThread,
    WhenTold,
  };
  struct Traits {
    Timing timing = Timing::InsideSubmit;
    bool keepsOrder = false;
    bool hidesMemory = false;  ///< As a discrete GPU does.
  };

  explicit FakeDevice(Traits traits);
  /// Ends its thread, which must not be the one to drop the last reference to the device.
  void stop();

  /// Runs the oldest work that it holds, and returns whether there was any.
  bool runNext(cl_int status = CL_COMPLETE);
  [[nodiscard]] size_t heldCount() const;

  std::atomic<bool> isOutOfMemory = false;
  std::atomic<bool> isLost = false;
  std::atomic<size_t> allocationCount = 0;  ///< Of those that are alive.
  std::atomic<size_t> copiedBytes = 0;

  [[nodiscard]] const Capabilities& capabilities() const override { return capabilities_; }
  std::unique_ptr<Allocation> allocate(uint64_t size) override;
  std::unique_ptr<Allocation> import(std::byte* memory, uint64_t size) override;
  std::unique_ptr<DeviceKernel> loadKernel(SharedBinary, const KernelInfo&) override { return nullptr; }
  std::unique_ptr<Device> replacement() override { return isLost ? std::make_unique<FakeDevice>(traits_) : nullptr; }
  void submit(Work& work) override;
  void flush() override {}
  void help(const std::atomic<cl_int>&) override {}

 private:
  void run(Work& work, cl_int status);

  Traits traits_;
  Capabilities capabilities_;
  mutable std::mutex mutex_;
  std::deque<Work*> held_;
  std::atomic<bool> isStopping_ = false;
  std::thread thread_;
};

/// A context of fake devices, with an in-order queue for each.
class FakeContext {
 public:
  explicit FakeContext(const std::vector<FakeDevice::Traits>& devices);
  ~FakeContext();

  [[nodiscard]] FakeDevice& device(size_t index = 0) const { return *backends_[index]; }
  [[nodiscard]] cl_command_queue queue(size_t index = 0) const { return queues_[index]; }
  [[nodiscard]] Owned<cl_command_queue> newQueue(size_t index, cl_command_queue_properties flags) const;
  [[nodiscard]] Owned<cl_mem> buffer(size_t size) const;
  [[nodiscard]] Owned<cl_event> userEvent() const { return create(clCreateUserEvent, context_); }
  [[nodiscard]] cl_context handle() const { return context_; }

 private:
  std::vector<Ref<PlatformDevice>> devices_;
  std::vector<FakeDevice*> backends_;
  Owned<cl_context> context_;
  std::vector<Owned<cl_command_queue>> queues_;
};

/// Enqueues a fill of the first byte.
Owned<cl_event> enqueueFill(cl_command_queue queue, cl_mem buffer, cl_uchar value,
                            const std::vector<cl_event>& after = {});

}  // namespace tuff::test

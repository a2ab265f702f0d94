#include "fake_device.hpp"

#include <cstdlib>
#include <cstring>

#include "icd/platform.hpp"
#include "support/error.hpp"

namespace tuff::test {
namespace {

class FakeAllocation final : public Allocation {
 public:
  FakeAllocation(FakeDevice& device, std::byte* imported, uint64_t size, bool isHidden)
      : device_(device), own_(imported ? 0 : size), bytes_(imported ? imported : own_.data()), isHidden_(isHidden) {
    ++device_.allocationCount;
  }
  ~FakeAllocation() override { --device_.allocationCount; }

  [[nodiscard]] uint64_t deviceAddress() const override { return reinterpret_cast<uintptr_t>(bytes_); }
  [[nodiscard]] std::byte* hostPointer() const override { return isHidden_ ? nullptr : bytes_; }

 private:
  FakeDevice& device_;
  Bytes own_;
  std::byte* bytes_;
  bool isHidden_;
};

std::byte* rowAt(const Location& location, const Size3& extent, uint64_t row) {
  const uint64_t start = location.offset + (location.allocation ? location.allocation->deviceAddress() : 0);
  return reinterpret_cast<std::byte*>(start + row % extent[1] * location.rowPitch +
                                      row / extent[1] * location.slicePitch);
}

}  // namespace

FakeDevice::FakeDevice(Traits traits) : traits_(traits) {
  capabilities_.maxAllocationSize = uint64_t{1} << 30;
  capabilities_.keepsSubmissionOrder = traits.keepsOrder;
  capabilities_.sharesMemoryWithHost = !traits.hidesMemory;
  if (traits.timing != Timing::OnItsThread) return;
  thread_ = std::thread([this] {
    while (!isStopping_) {
      if (!runNext()) std::this_thread::sleep_for(std::chrono::microseconds(20));
    }
  });
}

void FakeDevice::stop() {
  isStopping_ = true;
  if (thread_.joinable()) thread_.join();
}

std::unique_ptr<Allocation> FakeDevice::allocate(uint64_t size) {
  require(!isOutOfMemory, CL_MEM_OBJECT_ALLOCATION_FAILURE, "the fake device is full");
  return std::make_unique<FakeAllocation>(*this, nullptr, size, traits_.hidesMemory);
}

std::unique_ptr<Allocation> FakeDevice::import(std::byte* memory, uint64_t size) {
  return traits_.hidesMemory ? nullptr : std::make_unique<FakeAllocation>(*this, memory, size, false);
}

void FakeDevice::submit(Work& work) {
  if (traits_.timing == Timing::InsideSubmit) return run(work, CL_COMPLETE);
  const std::lock_guard lock(mutex_);
  held_.push_back(&work);
}

bool FakeDevice::runNext(cl_int status) {
  std::unique_lock lock(mutex_);
  if (held_.empty()) return false;
  Work& work = *held_.front();
  held_.pop_front();
  lock.unlock();
  run(work, status);
  return true;
}

size_t FakeDevice::heldCount() const {
  const std::lock_guard lock(mutex_);
  return held_.size();
}

void FakeDevice::run(Work& work, cl_int status) {
  work.started();
  for (const Command& command : work.commands) {
    if (const auto* copy = std::get_if<Copy>(&command)) {
      for (uint64_t row = 0; row < copy->extent[1] * copy->extent[2]; ++row) {
        std::memcpy(rowAt(copy->target, copy->extent, row), rowAt(copy->source, copy->extent, row), copy->extent[0]);
        copiedBytes += copy->extent[0];
      }
    } else {
      const Fill& fill = std::get<Fill>(command);
      for (uint64_t offset = 0; offset < fill.extent[0]; offset += fill.patternSize) {
        std::memcpy(rowAt(fill.target, fill.extent, 0) + offset, fill.pattern.data(), fill.patternSize);
      }
    }
  }
  work.finished(isLost ? CL_OUT_OF_RESOURCES : status, 0, 0);
}

FakeContext::FakeContext(const std::vector<FakeDevice::Traits>& devices) {
  thePlatform();
  std::vector<cl_device_id> handles;
  handles.reserve(devices.size());
  for (const FakeDevice::Traits& traits : devices) {
    auto backend = std::make_unique<FakeDevice>(traits);
    backends_.push_back(backend.get());
    handles.push_back(devices_.emplace_back(make<PlatformDevice>(std::move(backend)))->handle());
  }
  context_ = create(clCreateContext, nullptr, handles.size(), handles.data(), nullptr, nullptr);
  for (size_t index = 0; index < devices.size(); ++index) queues_.push_back(newQueue(index, 0));
}

/// Waits for the context to go, so that a test notices if anything leaks it.
FakeContext::~FakeContext() {
  std::atomic<bool> isGone = false;
  clSetContextDestructorCallback(
      context_, [](cl_context, void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }, &isGone);
  queues_.clear();
  context_.reset();
  if (!eventually([&] { return isGone.load(); })) std::abort();
  for (size_t index = 0; index < devices_.size(); ++index) device(index).stop();
}

Owned<cl_command_queue> FakeContext::newQueue(size_t index, cl_command_queue_properties flags) const {
  return create(clCreateCommandQueue, context_, devices_[index]->handle(), flags);
}

Owned<cl_mem> FakeContext::buffer(size_t size) const { return create(clCreateBuffer, context_, 0, size, nullptr); }

Owned<cl_event> enqueueFill(cl_command_queue queue, cl_mem buffer, cl_uchar value, const std::vector<cl_event>& after) {
  Owned<cl_event> event;
  CL_OK(clEnqueueFillBuffer(queue, buffer, &value, 1, 0, 1, after.size(), after.empty() ? nullptr : after.data(),
                            event.receive()));
  return event;
}

}  // namespace tuff::test

#include "runtime/device/run_now.hpp"

#include <condition_variable>
#include <cstring>
#include <mutex>

#include "support/error.hpp"

namespace tuff {
namespace {

class AwaitedWork final : public Work {
 public:
  void started() override {}

  void finished(cl_int status, uint64_t, uint64_t) override {
    const std::lock_guard lock(mutex_);
    status_ = status;
    hasFinished_.notify_one();
  }

  cl_int runOn(Device& device) {
    device.submit(*this);
    device.flush();
    device.help(status_);
    std::unique_lock lock(mutex_);
    hasFinished_.wait(lock, [&] { return status_ <= CL_COMPLETE; });
    return status_;
  }

 private:
  std::atomic<cl_int> status_{CL_SUBMITTED};
  std::mutex mutex_;
  std::condition_variable hasFinished_;
};

}  // namespace

void runNow(Device& device, std::span<const Command> commands) {
  if (commands.empty()) return;
  AwaitedWork work;
  work.commands = commands;
  const cl_int status = work.runOn(device);
  require(status == CL_COMPLETE, CL_OUT_OF_RESOURCES, "the device failed with error {}", status);
}

void upload(Device& device, Allocation& allocation, uint64_t offset, ByteView bytes) {
  if (std::byte* target = allocation.hostPointer()) {
    std::memcpy(target + offset, bytes.data(), bytes.size());
  } else {
    runNow(device, Copy{hostLocation(bytes.data()), {&allocation, offset}, {bytes.size(), 1, 1}});
  }
}

}  // namespace tuff

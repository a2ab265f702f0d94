#include "backend-cpu/device/cpu_device.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "backend-cpu/device/allocator.hpp"
#include "backend-cpu/device/executor.hpp"
#include "backend-cpu/device/machine.hpp"
#include "backend-cpu/host/host_processor.hpp"
#include "backend-cpu/inspect/inspected_kernel.hpp"
#include "support/thread.hpp"

namespace tuff::cpu {
namespace {

class CpuDevice final : public Device {
 public:
  CpuDevice(Processor processor, const cpu_set_t& processors, Capabilities capabilities)
      : processor_(std::move(processor)), processors_(processors), capabilities_(std::move(capabilities)) {}
  ~CpuDevice() override {
    if (ProcessExecutor* last = executor_; last && last->generation == processGeneration()) delete last;
  }

  [[nodiscard]] const Capabilities& capabilities() const override { return capabilities_; }

  std::unique_ptr<Allocation> allocate(uint64_t size) override { return allocator_.allocate(size); }
  std::unique_ptr<Allocation> import(std::byte* memory, uint64_t /*size*/) override {
    return std::make_unique<HostAllocation>(memory);
  }

  Device* partition(cl_uint firstUnit, cl_uint unitCount) override {
    Capabilities share = capabilities_;
    share.computeUnits = unitCount;
    share.canPartition = unitCount > 1;
    const cpu_set_t processors = shareOf(processors_, firstUnit, unitCount, capabilities_.computeUnits);
    const std::lock_guard lock(partsMutex_);
    std::unique_ptr<CpuDevice>& part = parts_[{firstUnit, unitCount}];
    if (!part) part = std::make_unique<CpuDevice>(processor_, processors, std::move(share));
    return part.get();
  }

  std::unique_ptr<DeviceKernel> loadKernel(SharedBinary program, const KernelInfo& kernel) override {
    if (auto inspected = createInspectedKernel(program, kernel, processor_, capabilities_.computeUnits))
      return inspected;
    return TieredKernel::create(std::move(program), kernel, processor_, capabilities_.computeUnits);
  }

  void submit(Work& work) override {
    if (Executor* const current = executor())
      current->submit(work);
    else
      work.finished(CL_OUT_OF_HOST_MEMORY, 0, 0);
  }
  void flush() override {}
  void help(const std::atomic<cl_int>& status) override {
    if (Executor* const current = executor()) current->help(status);
  }

 private:
  struct ProcessExecutor {
    unsigned generation;
    Executor executor;
  };

  /// The child of a fork has none of its parent's threads, and their state is in any condition. It abandons that
  /// executor and makes its own. Null if memory has run out.
  Executor* executor() {
    ProcessExecutor* current = executor_.load(std::memory_order_acquire);
    if (current && current->generation == processGeneration()) [[likely]]
      return &current->executor;
    try {
      std::unique_ptr<ProcessExecutor> fresh(
          new ProcessExecutor{processGeneration(), {capabilities_.computeUnits, processors_, capabilities_.cacheSize}});
      if (executor_.compare_exchange_strong(current, fresh.get())) current = fresh.release();
      return &current->executor;
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
  }

  const Processor processor_;
  const cpu_set_t processors_;
  const Capabilities capabilities_;
  Allocator allocator_{std::min<size_t>(capabilities_.globalMemorySize / 32, 256 << 20)};
  std::atomic<ProcessExecutor*> executor_ = nullptr;
  std::mutex partsMutex_;
  std::map<std::pair<cl_uint, cl_uint>, std::unique_ptr<CpuDevice>> parts_;
};

}  // namespace

std::unique_ptr<Device> createDevice() {
  const Processor processor = hostProcessor();
  const cpu_set_t processors = allowedProcessors();
  return std::make_unique<CpuDevice>(processor, processors, describeMachine(processor, processors));
}

}  // namespace tuff::cpu

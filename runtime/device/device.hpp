// All that the runtime asks of a back end. Every function may be called from any thread.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>

#include "compiler/client/compiler.hpp"
#include "runtime/device/capabilities.hpp"
#include "runtime/device/commands.hpp"

namespace tuff {

/// Memory that one device can use, aligned to 128 bytes unless the application supplied it.
class Allocation {
 public:
  virtual ~Allocation() = default;
  /// What a kernel's pointer to the first byte holds.
  [[nodiscard]] virtual uint64_t deviceAddress() const = 0;
  /// Where the host can read and write the same bytes coherently and at full speed, or null.
  [[nodiscard]] virtual std::byte* hostPointer() const = 0;
};

/// One kernel of one program on one device. Creating it is cheap: code is generated on demand.
class DeviceKernel {
 public:
  virtual ~DeviceKernel() = default;
  /// The local size for a launch that names none. It divides the global size if the kernel needs that.
  virtual Size3 chooseLocalSize(const NDRange& range) = 0;
  /// Called while a launch is enqueued, so that the code it needs exists when it runs. Throws if there can be none.
  /// The arguments are filled in, but live only for the call.
  virtual void prepare(const Launch& launch) = 0;
};

/// Commands that run one after another and end together. It stays alive and unchanged until `finished`.
class Work {
 public:
  std::span<const Command> commands;  ///< Empty for a marker, and only on a device that keeps submission order.
  bool wantsTimes = false;            ///< Without it, `finished` may be given zeros.
  Work* next = nullptr;               ///< For the device's own lists.

  /// Optional notice that the first command has begun.
  virtual void started() = 0;
  /// Called once, on any thread, outside the device's locks, with CL_COMPLETE or an error code. It may submit more
  /// work, and destroy this work and the kernels and allocations that it used. Times are those of `hostNanoseconds`.
  virtual void finished(cl_int status, uint64_t startTime, uint64_t endTime) = 0;

 protected:
  ~Work() = default;
};

class Device {
 public:
  virtual ~Device() = default;
  [[nodiscard]] virtual const Capabilities& capabilities() const = 0;

  /// Throws CL_MEM_OBJECT_ALLOCATION_FAILURE when memory runs out.
  virtual std::unique_ptr<Allocation> allocate(uint64_t size) = 0;
  /// An allocation that is the given host memory itself, or null if the device cannot use that.
  virtual std::unique_ptr<Allocation> import(std::byte* memory, uint64_t size) = 0;

  /// A device that runs on some of this one's compute units, can use its memory, and lives as long: the last task of
  /// a sub-device may end on one of its own threads. Only if `canPartition`.
  virtual Device* partition(cl_uint /*firstUnit*/, cl_uint /*unitCount*/) { return nullptr; }
  /// If this device can run no more work, a new one with the same capabilities that can. Otherwise null.
  virtual std::unique_ptr<Device> replacement() { return nullptr; }

  /// `kernel` is one of the program's.
  virtual std::unique_ptr<DeviceKernel> loadKernel(SharedBinary program, const KernelInfo& kernel) = 0;

  /// Takes work that is free to run. It never throws, and may finish the work before it returns. The work makes
  /// progress with no further call, though a device may hold it back briefly to fill a batch.
  virtual void submit(Work& work) = 0;
  /// Starts whatever `submit` has held back.
  virtual void flush() = 0;
  /// Lends the calling thread, which waits for `status` to reach CL_COMPLETE or less. Returns when it has, or when
  /// the device has no more use for the thread; the caller then sleeps.
  virtual void help(const std::atomic<cl_int>& status) = 0;
};

}  // namespace tuff

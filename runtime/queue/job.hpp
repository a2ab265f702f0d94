#pragma once

#include <forward_list>
#include <memory>
#include <memory_resource>
#include <span>
#include <vector>

#include "runtime/device/launch_check.hpp"
#include "runtime/memory/memory.hpp"

namespace tuff {

class Executable;

/// The start of strided bytes in a memory object, or in the host's memory.
struct Place {
  Memory* memory = nullptr;
  uint64_t offset = 0;  ///< Into the memory object, or else the host address.
  uint64_t rowPitch = 0;
  uint64_t slicePitch = 0;

  static Place onHost(const void* pointer) { return {.offset = reinterpret_cast<uintptr_t>(pointer)}; }
};

/// What one enqueued command has a device do, with all that must live until it is done. Its arguments have been
/// checked. A typical job allocates nothing.
class Job {
 public:
  Job(Context& context, Slot slot) : context_(context), slot_(slot) {}

  [[nodiscard]] Context& context() const { return context_; }
  [[nodiscard]] Slot slot() const { return slot_; }
  [[nodiscard]] Device& device() const { return context_.backend(slot_); }

  void copy(const Place& source, const Place& target, const Size3& extent);
  void fill(const Place& target, const Size3& extent, ByteView pattern);
  /// Makes a region appear to the host, and returns where.
  void* map(Memory& memory, const Mapping& mapping);
  void unmap(Memory& memory, void* pointer);

  /// Has the whole object on the device before the job runs.
  void use(std::shared_ptr<Memory> memory, Access access);
  /// Only keeps the object alive.
  void keep(const Memory& memory) { kept_.push_back(memory.shared()); }
  /// Room for an argument block.
  std::span<std::byte> allocateArguments(size_t size);
  /// Notes where a launch takes the address of its printf buffer. Successive launches of one program share a buffer.
  void addPrintfArgument(const std::shared_ptr<Executable>& executable, std::byte* argument);
  [[nodiscard]] size_t printfBufferCount() const { return printfBuffers_.size(); }
  [[nodiscard]] bool prints() const { return !printfBuffers_.empty(); }
  /// Allocates the printf buffers, just before the job runs: they are large, and any number of jobs may be waiting.
  void openPrintfBuffers();
  /// Adds a check for a launch to report to.
  LaunchCheck& addCheck(std::vector<LaunchCheck::Extent> extents) { return checks_.emplace_front(std::move(extents)); }
  void launch(const Launch& launch, const std::shared_ptr<Executable>& executable);

  void reserveCommands(size_t count) { commands_.reserve(count); }
  /// Adds the copies and fills of a job for the same device.
  void append(const Job& other);

  [[nodiscard]] std::span<const Command> commands() const { return commands_; }

  /// Records the job's uses of memory if the device has all the bytes, and says whether it has.
  bool tryAcquireMemory();
  /// Waits until it has.
  void acquireMemory();
  /// Does all that a task would, on this thread.
  void runAndWait();
  /// Tells the context's callback of each check that has failed, once, and then throws.
  void reportFaults();
  /// Writes what its kernels have printed to the standard output, once.
  void printOutput();

  /// Where its last launch takes the address of an EnqueueArea, if that may enqueue others.
  std::byte* enqueueArgument = nullptr;

 private:
  struct MemoryUse {
    std::shared_ptr<Memory> memory;
    StorageUse use;
  };
  struct PrintfBuffer {
    std::shared_ptr<Executable> executable;
    std::vector<std::byte*> arguments;
    std::unique_ptr<Allocation> allocation;
    std::unique_ptr<std::byte[]> hostCopy;  ///< If the host cannot see the allocation.
  };

  Location locate(const Place& place, const Size3& extent, Access access);

  void transferMapped(Memory& memory, const Mapping& mapping, void* pointer, Access access);

  Context& context_;
  Slot slot_;
  alignas(16) std::byte inlineMemory_[496];
  std::pmr::monotonic_buffer_resource arena_{inlineMemory_, sizeof inlineMemory_, std::pmr::new_delete_resource()};
  std::pmr::vector<Command> commands_{&arena_};
  std::pmr::vector<MemoryUse> uses_{&arena_};
  std::pmr::vector<std::shared_ptr<Memory>> kept_{&arena_};
  std::pmr::vector<std::shared_ptr<Executable>> executables_{&arena_};
  std::vector<PrintfBuffer> printfBuffers_;
  std::forward_list<LaunchCheck> checks_;
};

}  // namespace tuff

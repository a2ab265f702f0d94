// From a kernel and its arguments to one launch on one device.
#include <algorithm>
#include <bit>
#include <cstring>

#include "builtins/include/image_descriptor.h"
#include "runtime/platform/limits.hpp"
#include "runtime/program/executable.hpp"
#include "runtime/program/kernel.hpp"
#include "runtime/queue/job.hpp"
#include "support/error.hpp"
#include "support/settings.hpp"

namespace tuff {
namespace {

ImageDescriptor describeImage(const Memory& memory, uint64_t address) {
  const ImageLayout& image = memory.image();
  const bool isVolume = memory.type() == CL_MEM_OBJECT_IMAGE3D;
  return {.address = address,
          .slicePitch = image.slicePitch,
          .rowPitch = image.rowPitch,
          .channelOrder = image.format.image_channel_order,
          .channelType = image.format.image_channel_data_type,
          .width = static_cast<unsigned>(image.size[0]),
          .height = static_cast<unsigned>(image.size[1]),
          .depth = static_cast<unsigned>(isVolume ? image.size[2] : 1),
          .layers = static_cast<unsigned>(isVolume ? 1 : image.size[2])};
}

/// A pointer to const is no promise, since a cast can remove it.
Access accessThrough(const ArgumentInfo& argument, const Memory& memory) {
  const bool onlyReads = argument.kind == ArgumentKind::ConstantPointer || !memory.kernelsMayWrite() ||
                         (argument.kind == ArgumentKind::Image && argument.access == CL_KERNEL_ARG_ACCESS_READ_ONLY);
  return onlyReads ? Access::Read : Access::Write;
}

/// Places an argument after `used` bytes of local memory, and returns its offset.
uint64_t placeLocal(uint64_t& used, uint64_t size) {
  constexpr uint64_t moreThanAnyDeviceHas = uint64_t{1} << 48;  // And so little that no sum overflows.
  const uint64_t offset = roundUp(used, limits::alignment);
  used = offset + std::min(size, moreThanAnyDeviceHas);
  return offset;
}

/// Local arguments start at an aligned offset after the kernel's own variables.
uint64_t localMemoryBeforeArguments(const KernelInfo& info) {
  const bool hasArguments = info.countOf(ArgumentKind::LocalPointer) != 0;
  return hasArguments ? roundUp(info.localMemorySize, limits::alignment) : info.localMemorySize;
}

size_t checkedBlockSize(const KernelInfo& kernel) {
  // More than the devices promise, for programs that do not ask. Arguments are copied to the stack.
  constexpr size_t tolerated = 16 * limits::argumentBytes;
  require(kernel.argumentBlockSize <= tolerated, CL_OUT_OF_RESOURCES,
          "the arguments of kernel {} have {} bytes, and the device takes {}", kernel.name, kernel.argumentBlockSize,
          limits::argumentBytes);
  return kernel.argumentBlockSize;
}

/// Finds the arguments whose addresses no other one overlaps.
class DistinctArguments {
 public:
  void add(uint32_t index, ByteRange addresses) {
    if (index >= ranges_.size()) return giveUp();
    const uint64_t bit = uint64_t{1} << index;
    for (uint64_t others = added_; others != 0; others &= others - 1) {
      const int other = std::countr_zero(others);
      if (addresses.overlaps({ranges_[other][0], ranges_[other][1]})) aliased_ |= bit | uint64_t{1} << other;
    }
    ranges_[index] = {addresses.begin, addresses.end};
    added_ |= bit;
  }
  void giveUp() { aliased_ = ~uint64_t{0}; }
  [[nodiscard]] uint64_t mask() const { return added_ & ~aliased_; }

 private:
  std::array<std::array<uint64_t, 2>, 64> ranges_;  // Set only where `added_` says: clearing it would slow each launch.
  uint64_t added_ = 0;
  uint64_t aliased_ = 0;
};

}  // namespace

/// Completes a copy of the argument block for one launch on one device.
class Kernel::ArgumentWriter {
 public:
  ArgumentWriter(const Kernel& kernel, const Code& code, Job& job)
      : kernel_(kernel), code_(code), job_(job), block_(job.allocateArguments(checkedBlockSize(*code.info))) {}

  void fill(Launch& launch) {
    std::ranges::copy(kernel_.block_, block_.begin());
    std::ranges::fill(block_.subspan(kernel_.block_.size()), std::byte{0});
    if (kernel_.hasIndirectAccess_) distinct_.giveUp();
    for (const uint64_t address : kernel_.indirectAddresses_) useBufferAt(address);
    const std::vector<ArgumentInfo>& arguments = code_.info->arguments;
    for (uint32_t index = 0; index < kernel_.bindings_.size(); ++index) writeDeclared(index, arguments[index]);
    for (size_t index = kernel_.bindings_.size(); index < arguments.size(); ++index) writeHidden(arguments[index]);
    launch.arguments = block_;
    launch.dynamicLocalSize = localSize_;
    launch.distinctArguments = distinct_.mask();
    launch.largestArgument = largest_;
  }

 private:
  template <class T>
  void store(const ArgumentInfo& argument, const T& value) {
    std::memcpy(&block_[argument.offset], &value, sizeof value);
  }

  void writeDeclared(uint32_t index, const ArgumentInfo& argument) {
    const Binding& binding = kernel_.bindings_[index];
    switch (binding.kind) {
      case Binding::Kind::Unset:         return kernel_.requireArguments();
      case Binding::Kind::Bytes:         return;
      case Binding::Kind::Local:         return store(argument, placeLocal(localSize_, binding.localSize));
      case Binding::Kind::Memory:        return writeMemory(index, argument, binding.memory.lock());
      case Binding::Kind::DevicePointer: largest_ = UINT64_MAX; return useBufferAt(kernel_.devicePointer(index));
      case Binding::Kind::HostPointer:
        require(job_.device().capabilities().sharedVirtualMemory != 0, CL_INVALID_OPERATION,
                "argument {} is a pointer to shared memory, which the device does not have", index);
        largest_ = UINT64_MAX;
        return distinct_.giveUp();
    }
  }

  void writeMemory(uint32_t index, const ArgumentInfo& argument, std::shared_ptr<Memory> memory) {
    require(memory != nullptr, CL_INVALID_KERNEL_ARGS, "the memory object in argument {} has been released", index);
    const uint64_t address = memory->deviceAddress(job_.slot());
    if (memory->isImage()) {
      store(argument, describeImage(*memory, address));
    } else {
      store(argument, address);
    }
    distinct_.add(index, {address, address + memory->size()});
    // The application knows its address, so the kernel may find pointers into it.
    if (memory->description().exposesAddress || memory->description().isInSharedMemory) distinct_.giveUp();
    largest_ = std::max<uint64_t>(largest_, memory->size());
    const Access access = accessThrough(argument, *memory);
    job_.use(std::move(memory), access);
  }

  void useBufferAt(uint64_t address) {
    distinct_.giveUp();
    std::shared_ptr<Memory> buffer = job_.context().addressedBuffers().find(job_.slot(), address);
    if (!buffer) return;
    const Access access = buffer->kernelsMayWrite() ? Access::Write : Access::Read;
    job_.use(std::move(buffer), access);
  }

  void writeHidden(const ArgumentInfo& argument) {
    if (argument.kind == ArgumentKind::PrintfBuffer)
      return job_.addPrintfArgument(code_.executable, &block_[argument.offset]);
    if (argument.kind == ArgumentKind::ProgramVariables) return store(argument, code_.executable->variablesAddress());

    job_.enqueueArgument = &block_[argument.offset];
  }

  const Kernel& kernel_;
  const Code& code_;
  Job& job_;
  std::span<std::byte> block_;
  uint64_t localSize_ = 0;
  uint64_t largest_ = 0;
  DistinctArguments distinct_;
};

uint64_t Kernel::localMemorySize(Slot slot) const {
  uint64_t used = 0;
  for (const Binding& binding : bindings_) {
    if (binding.kind == Binding::Kind::Local) placeLocal(used, binding.localSize);
  }
  return localMemoryBeforeArguments(infoOn(slot)) + used;
}

void Kernel::addLaunch(Job& job, const NDRange& range) const {
  const Code& code = codeOn(job.slot());
  if (std::ranges::count(range.globalSize, 0) > 0) return requireArguments();
  Launch launch{.kernel = code.loaded, .range = range, .info = code.info};
  ArgumentWriter(*this, code, job).fill(launch);

  const uint64_t needed = localMemoryBeforeArguments(*code.info) + launch.dynamicLocalSize;
  const uint64_t available = job.device().capabilities().localMemorySize;
  require(needed <= available, CL_OUT_OF_RESOURCES, "kernel {} needs {} bytes of local memory, and the device has {}",
          info_->name, needed, available);
  launch.dynamicLocalSize = roundUp(launch.dynamicLocalSize, limits::alignment);
  if (checkingIsOn() && job.device().capabilities().usesHostAddresses)
    launch.check = &job.addCheck(extents(job.slot()));
  code.loaded->prepare(launch);
  job.launch(launch, code.executable);
}

}  // namespace tuff

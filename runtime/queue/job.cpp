#include "runtime/queue/job.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "compiler/client/printf_record.hpp"
#include "runtime/background.hpp"
#include "runtime/device/run_now.hpp"
#include "runtime/platform/limits.hpp"
#include "runtime/printf/printf_text.hpp"
#include "runtime/program/executable.hpp"
#include "support/error.hpp"

namespace tuff {
namespace {

constexpr size_t printfAllocationSize = sizeof(PrintfHeader) + limits::printfBufferSize;

bool isEmpty(const Size3& extent) { return extent[0] == 0 || extent[1] == 0 || extent[2] == 0; }

/// Whether the rows and slices follow one another without a gap.
bool isContiguous(const Place& place, const Size3& extent) {
  return (extent[1] == 1 || place.rowPitch == extent[0]) &&
         (extent[2] == 1 || place.slicePitch == extent[0] * extent[1]);
}

Size3 asOneRow(const Size3& extent) { return {product(extent), 1, 1}; }

Fill fillOf(const Location& target, const Size3& extent, ByteView pattern) {
  Fill fill{.target = target, .extent = extent, .patternSize = static_cast<uint32_t>(pattern.size())};
  std::ranges::copy(pattern, fill.pattern.begin());
  return fill;
}

}  // namespace

Location Job::locate(const Place& place, const Size3& extent, Access access) {
  Memory* memory = place.memory;
  if (!memory) return {nullptr, place.offset, place.rowPitch, place.slicePitch};
  if (access != Access::Read) memory->requireMutable();
  const Location location{&memory->storage().allocationOn(slot_), memory->offsetInStorage() + place.offset,
                          place.rowPitch, place.slicePitch};
  const uint64_t reach = extent[0] + (extent[1] - 1) * place.rowPitch + (extent[2] - 1) * place.slicePitch;
  StorageUse use{{location.offset, location.offset + reach}, access};
  if (!isContiguous(place, extent))
    use.rows =
        std::pmr::polymorphic_allocator(&arena_).new_object<Rows>(Rows{extent, place.rowPitch, place.slicePitch});
  else if (access == Access::Write)
    use.access = Access::Overwrite;
  uses_.push_back({memory->shared(), use});
  return location;
}

void Job::copy(const Place& source, const Place& target, const Size3& extent) {
  if (isEmpty(extent)) return;
  const Size3 merged = isContiguous(source, extent) && isContiguous(target, extent) ? asOneRow(extent) : extent;
  const Copy copy{locate(source, merged, Access::Read), locate(target, merged, Access::Write), merged};

  // A map of memory that the host can see, or a read of a buffer into the memory that it uses, moves nothing.
  const auto hostAddress = [](const Location& location) -> uint64_t {
    if (!location.allocation) return location.offset;
    const std::byte* base = location.allocation->hostPointer();
    return base ? reinterpret_cast<uintptr_t>(base) + location.offset : 0;
  };
  const bool pitchesAgree = (merged[1] == 1 || source.rowPitch == target.rowPitch) &&
                            (merged[2] == 1 || source.slicePitch == target.slicePitch);
  const uint64_t from = hostAddress(copy.source);
  if (from == 0 || from != hostAddress(copy.target) || !pitchesAgree) {
    commands_.emplace_back(copy);
  } else if (target.memory) {
    // The new bytes are in place already, and no migration may put old ones over them.
    uses_.back().use.access = Access::Overwrite;
  }
}

void Job::fill(const Place& target, const Size3& extent, ByteView pattern) {
  if (isEmpty(extent)) return;
  const Size3 merged = isContiguous(target, extent) ? asOneRow(extent) : extent;
  commands_.emplace_back(fillOf(locate(target, merged, Access::Write), merged, pattern));
}

void Job::transferMapped(Memory& memory, const Mapping& mapping, void* pointer, Access access) {
  const Place inside{&memory, mapping.offset, mapping.rowPitch, mapping.slicePitch};
  const Place outside{nullptr, reinterpret_cast<uintptr_t>(pointer), mapping.rowPitch, mapping.slicePitch};
  if (access == Access::Write) {
    copy(outside, inside, mapping.extent);
  } else if (mapping.flags != CL_MAP_WRITE_INVALIDATE_REGION && !memory.isAlwaysOnHost()) {
    copy(inside, outside, mapping.extent);
  } else {
    // It moves nothing, but must wait for a migration that is under way.
    uses_.push_back({memory.shared(), {{}, Access::Read}});
  }
}

void* Job::map(Memory& memory, const Mapping& mapping) {
  void* pointer = memory.storage().mappingBase(slot_) + memory.offsetInStorage() + mapping.offset;
  keep(memory);
  if (mapping.flags != CL_MAP_READ) memory.storage().noteMappingForWriting(product(mapping.extent));
  transferMapped(memory, mapping, pointer, Access::Read);
  memory.addMapping(pointer, mapping);
  return pointer;
}

void Job::unmap(Memory& memory, void* pointer) {
  keep(memory);
  const Mapping mapping = memory.removeMapping(pointer);
  if (mapping.flags != CL_MAP_READ && !memory.isImmutable()) transferMapped(memory, mapping, pointer, Access::Write);
}

void Job::use(std::shared_ptr<Memory> memory, Access access) {
  memory->storage().allocationOn(slot_);
  const ByteRange range{memory->offsetInStorage(), memory->offsetInStorage() + memory->size()};
  if (uses_.empty()) uses_.reserve(4);
  uses_.push_back({std::move(memory), {range, access}});
}

std::span<std::byte> Job::allocateArguments(size_t size) {
  return {static_cast<std::byte*>(arena_.allocate(size, alignof(std::max_align_t))), size};
}

void Job::addPrintfArgument(const std::shared_ptr<Executable>& executable, std::byte* argument) {
  if (printfBuffers_.empty() || printfBuffers_.back().executable != executable) printfBuffers_.push_back({executable});
  printfBuffers_.back().arguments.push_back(argument);
}

void Job::openPrintfBuffers() {
  const PrintfHeader header{.capacity = limits::printfBufferSize};
  std::vector<Command> resets;
  for (PrintfBuffer& buffer : printfBuffers_) {
    buffer.allocation = device().allocate(printfAllocationSize);
    const uint64_t address = buffer.allocation->deviceAddress();
    for (std::byte* argument : buffer.arguments) std::memcpy(argument, &address, sizeof address);
    const Location start{buffer.allocation.get()};
    resets.emplace_back(fillOf(start, {sizeof header, 1, 1}, std::as_bytes(std::span(&header, 1))));
    if (buffer.allocation->hostPointer()) continue;
    buffer.hostCopy.reset(new std::byte[printfAllocationSize]);
    commands_.emplace_back(Copy{start, hostLocation(buffer.hostCopy.get()), {printfAllocationSize, 1, 1}});
  }
  commands_.insert(commands_.begin(), resets.begin(), resets.end());
}

void Job::launch(const Launch& launch, const std::shared_ptr<Executable>& executable) {
  if (executables_.empty() || executables_.back() != executable) executables_.push_back(executable);
  commands_.emplace_back(launch);
}

void Job::append(const Job& other) {
  commands_.insert(commands_.end(), other.commands_.begin(), other.commands_.end());
  uses_.insert(uses_.end(), other.uses_.begin(), other.uses_.end());
}

bool Job::tryAcquireMemory() {
  return context_.slotCount() == 1 || std::ranges::all_of(uses_, [&](const MemoryUse& each) {
           return each.memory->storage().tryUse(slot_, each.use);
         });
}

void Job::acquireMemory() {
  for (const MemoryUse& each : uses_) each.memory->storage().migrateAndUse(slot_, each.use);
}

void Job::runAndWait() {
  if (!tryAcquireMemory()) acquireMemory();
  openPrintfBuffers();
  runNow(device(), commands_);
  printOutput();
  reportFaults();
}

void Job::reportFaults() {
  const std::forward_list<LaunchCheck> checks = std::exchange(checks_, {});
  for (const LaunchCheck& check : checks) {
    if (!check.hasFailed()) continue;
    runInBackground(Lane::Callbacks,
                    [context = Ref(context_), fault = check.fault()] { context->reportError(fault.c_str()); });
  }
  require(std::ranges::none_of(checks, &LaunchCheck::hasFailed), CL_OUT_OF_RESOURCES, "TUFF_CHECK has found a fault");
}

void Job::printOutput() {
  for (const PrintfBuffer& buffer : std::exchange(printfBuffers_, {})) {
    const std::byte* bytes = buffer.hostCopy ? buffer.hostCopy.get() : buffer.allocation->hostPointer();
    const std::string text = printfText({bytes, printfAllocationSize}, buffer.executable->reflection().printfStrings);
    if (text.empty()) continue;
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
  }
}

}  // namespace tuff

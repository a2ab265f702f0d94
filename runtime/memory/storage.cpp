#include "runtime/memory/storage.hpp"

#include <algorithm>
#include <cstdlib>

#include "runtime/device/run_now.hpp"
#include "runtime/platform/limits.hpp"
#include "support/error.hpp"

namespace tuff {
namespace {

/// Bounds the host memory that a transfer between two devices with private memory takes.
constexpr uint64_t stagingSize = uint64_t{16} << 20;

}  // namespace

void Storage::FreeAligned::operator()(std::byte* memory) const { std::free(memory); }

Storage::Storage(Context& context, uint64_t size, std::byte* applicationMemory)
    : context_(context),
      size_(size),
      applicationMemory_(applicationMemory),
      home_(chooseHome()),
      replicas_(context.slotCount()) {
  if (context.slotCount() > 1) validCopies_.emplace();
  allocate(home_);
  if (applicationMemory) initialize(hostLocation(applicationMemory), {size, 1, 1}, 0, 0);
}

Storage::~Storage() {
  while (!allocations_.empty()) allocations_.pop_back();
}

/// The host's memory is the one that other devices are most likely to be able to share.
Slot Storage::chooseHome() const {
  const auto fits = [&](Slot slot) { return size_ <= context_.device(slot).capabilities().maxAllocationSize; };
  if (const auto host = context_.hostSlot(); host && fits(*host)) return *host;
  Slot slot = 0;
  while (slot + 1 < context_.slotCount() && !fits(slot)) ++slot;
  return slot;
}

void Storage::initialize(const Location& source, const Size3& extent, uint64_t rowPitch, uint64_t slicePitch) {
  Device& device = context_.backend(home_);
  Allocation& allocation = allocationOn(home_);
  const auto* bytes = reinterpret_cast<const std::byte*>(source.offset);
  if (extent[1] > 1 || extent[2] > 1) {
    runNow(device, Copy{source, {&allocation, 0, rowPitch, slicePitch}, extent});
  } else if (bytes != allocation.hostPointer()) {
    upload(device, allocation, 0, {bytes, extent[0]});
  }
  if (validCopies_) validCopies_->noteWrite(replicas_[home_].copy, {0, size_});
}

Allocation& Storage::allocate(Slot slot) {
  const std::lock_guard lock(allocationMutex_);
  Replica& replica = replicas_[slot];
  if (Allocation* existing = replica.allocation.load()) return *existing;

  Device& device = context_.backend(slot);
  require(size_ <= device.capabilities().maxAllocationSize, CL_MEM_OBJECT_ALLOCATION_FAILURE,
          "{} bytes are more than {} can allocate at once", size_, device.capabilities().name);
  std::unique_ptr<Allocation> allocation;
  if (std::byte* shared = memoryToShareWith(device.capabilities())) allocation = device.import(shared, size_);
  if (!allocation) allocation = device.allocate(size_);

  Allocation& added = *allocations_.emplace_back(std::move(allocation));
  if (validCopies_) replica.copy = copyThatIs(added, slot);
  replica.allocation.store(&added, std::memory_order_release);
  return added;
}

std::byte* Storage::memoryToShareWith(const Capabilities& device) const {
  if (applicationMemory_) return applicationMemory_;
  return device.sharesMemoryWithHost && !allocations_.empty() ? allocations_.front()->hostPointer() : nullptr;
}

unsigned Storage::copyThatIs(const Allocation& allocation, Slot slot) {
  for (const Replica& other : replicas_) {
    const Allocation* existing = other.allocation.load();
    if (existing && existing->hostPointer() && existing->hostPointer() == allocation.hostPointer()) return other.copy;
  }
  const std::lock_guard lock(validityMutex_);
  require(firstSlotOfCopy_.size() < ValidCopies::maxCopies, CL_MEM_OBJECT_ALLOCATION_FAILURE,
          "a memory object can be in at most {} separate memories", ValidCopies::maxCopies);
  firstSlotOfCopy_.push_back(slot);
  return firstSlotOfCopy_.size() - 1;
}

std::byte* Storage::mappingBase(Slot slot) {
  if (applicationMemory_) return applicationMemory_;
  if (std::byte* direct = allocationOn(slot).hostPointer()) return direct;

  const std::lock_guard lock(allocationMutex_);
  if (!mappingMemory_) {
    mappingMemory_.reset(
        static_cast<std::byte*>(std::aligned_alloc(limits::alignment, roundUp(size_, limits::alignment))));
    require(mappingMemory_ != nullptr, CL_MAP_FAILURE, "the host has no room to map {} bytes", size_);
  }
  return mappingMemory_.get();
}

std::vector<ValidCopies::Gap> Storage::gapsBefore(Access access, unsigned copy, ByteRange range) const {
  return access == Access::Overwrite ? std::vector<ValidCopies::Gap>() : validCopies_->gaps(copy, range);
}

bool Storage::tryUse(Slot slot, ByteRange range, Access access) {
  // A migration holds the lock for long, and the caller may be the very thread that it waits for.
  const std::unique_lock lock(validityMutex_, std::try_to_lock);
  const unsigned copy = replicas_[slot].copy;
  if (!lock || !gapsBefore(access, copy, range).empty()) return false;
  if (access != Access::Read) validCopies_->noteWrite(copy, range);
  return true;
}

void Storage::migrateAndUse(Slot slot, ByteRange range, Access access) {
  const std::lock_guard lock(validityMutex_);
  const unsigned copy = replicas_[slot].copy;
  for (const ValidCopies::Gap& gap : gapsBefore(access, copy, range)) {
    transfer(firstSlotOfCopy_[gap.source], slot, gap.range);
    validCopies_->noteRefresh(copy, gap.range);
  }
  if (access != Access::Read) validCopies_->noteWrite(copy, range);
}

void Storage::transfer(Slot source, Slot target, ByteRange range) {
  Allocation& from = allocationOn(source);
  Allocation& to = allocationOn(target);
  const auto download = [&](uint64_t offset, std::byte* bytes, uint64_t size) {
    runNow(context_.backend(source), Copy{{&from, offset}, hostLocation(bytes), {size, 1, 1}});
  };
  Device& receiver = context_.backend(target);

  if (from.hostPointer()) return upload(receiver, to, range.begin, {from.hostPointer() + range.begin, range.size()});
  if (to.hostPointer()) return download(range.begin, to.hostPointer() + range.begin, range.size());
  Bytes staging(std::min(range.size(), stagingSize));
  for (uint64_t offset = range.begin; offset < range.end; offset += staging.size()) {
    const uint64_t size = std::min<uint64_t>(staging.size(), range.end - offset);
    download(offset, staging.data(), size);
    upload(receiver, to, offset, {staging.data(), size});
  }
}

}  // namespace tuff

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
/// Of ranges that a migration submits at once.
constexpr size_t maxBatch = 4096;

uint64_t offsetOfRow(uint64_t row, const Size3& extent, uint64_t rowPitch, uint64_t slicePitch) {
  return row / extent[1] * slicePitch + row % extent[1] * rowPitch;
}

void forEachRow(uint64_t offset, const Rows& rows, const auto& visit) {
  for (uint64_t row = 0; row < rows.extent[1] * rows.extent[2]; ++row) {
    const uint64_t start = offset + offsetOfRow(row, rows.extent, rows.rowPitch, rows.slicePitch);
    visit(ByteRange{start, start + rows.extent[0]});
  }
}

void passThroughHost(Device& sender, Allocation& from, Device& receiver, Allocation& to, ByteRange range) {
  Bytes staging(std::min(range.size(), stagingSize));
  for (uint64_t offset = range.begin; offset < range.end; offset += staging.size()) {
    const uint64_t size = std::min<uint64_t>(staging.size(), range.end - offset);
    runNow(sender, Copy{{&from, offset}, hostLocation(staging.data()), {size, 1, 1}});
    upload(receiver, to, offset, {staging.data(), size});
  }
}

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
  // The caller may be a callback on a thread of the CPU device, which must not wait for that device.
  if (!allocation.hostPointer()) {
    runNow(device, Copy{source, {&allocation, 0, rowPitch, slicePitch}, extent});
  } else if (bytes != allocation.hostPointer()) {
    for (uint64_t row = 0; row < extent[1] * extent[2]; ++row)
      upload(device, allocation, offsetOfRow(row, extent, rowPitch, slicePitch),
             {bytes + offsetOfRow(row, extent, source.rowPitch, source.slicePitch), extent[0]});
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

/// What lies between the rows may belong to a mapping, which no migration must overwrite.
bool Storage::goesByRows(const StorageUse& use) const {
  return use.rows && (use.access == Access::Overwrite || isMappedInParts_);
}

std::vector<ValidCopies::Gap> Storage::gapsBefore(const StorageUse& use, unsigned copy, bool byRows) const {
  if (use.access == Access::Overwrite || (byRows && use.access == Access::Write)) return {};
  std::vector<ValidCopies::Gap> gaps = validCopies_->gaps(copy, use.range);
  if (!byRows || gaps.empty()) return gaps;
  gaps.clear();
  forEachRow(use.range.begin, *use.rows,
             [&](ByteRange row) { std::ranges::copy(validCopies_->gaps(copy, row), std::back_inserter(gaps)); });
  return gaps;
}

void Storage::noteUse(const StorageUse& use, unsigned copy, bool byRows) {
  if (use.access == Access::Read) return;
  if (!byRows) return validCopies_->noteWrite(copy, use.range);
  forEachRow(use.range.begin, *use.rows, [&](ByteRange row) { validCopies_->noteWrite(copy, row); });
}

bool Storage::tryUse(Slot slot, const StorageUse& use) {
  // A migration holds the lock for long, and the caller may be the very thread that it waits for.
  const std::unique_lock lock(validityMutex_, std::try_to_lock);
  const unsigned copy = replicas_[slot].copy;
  const bool byRows = goesByRows(use);
  if (!lock || !gapsBefore(use, copy, byRows).empty()) return false;
  noteUse(use, copy, byRows);
  return true;
}

void Storage::migrateAndUse(Slot slot, const StorageUse& use) {
  const std::lock_guard lock(validityMutex_);
  const unsigned copy = replicas_[slot].copy;
  const bool byRows = goesByRows(use);
  const std::vector<ValidCopies::Gap> gaps = gapsBefore(use, copy, byRows);
  for (std::span rest = gaps; !rest.empty();) {
    size_t count = 1;
    while (count < std::min(rest.size(), maxBatch) && rest[count].source == rest[0].source) ++count;
    transfer(firstSlotOfCopy_[rest[0].source], slot, rest.first(count));
    for (const ValidCopies::Gap& gap : rest.first(count)) validCopies_->noteRefresh(copy, gap.range);
    rest = rest.subspan(count);
  }
  noteUse(use, copy, byRows);
}

void Storage::transfer(Slot source, Slot target, std::span<const ValidCopies::Gap> gaps) {
  Allocation& from = allocationOn(source);
  Allocation& to = allocationOn(target);
  Device& sender = context_.backend(source);
  Device& receiver = context_.backend(target);
  std::vector<Command> copies;
  for (const auto& [range, unused] : gaps) {
    const Size3 extent{range.size(), 1, 1};
    if (from.hostPointer() && to.hostPointer())
      upload(receiver, to, range.begin, {from.hostPointer() + range.begin, range.size()});
    else if (from.hostPointer())
      copies.emplace_back(Copy{hostLocation(from.hostPointer() + range.begin), {&to, range.begin}, extent});
    else if (to.hostPointer())
      copies.emplace_back(Copy{{&from, range.begin}, hostLocation(to.hostPointer() + range.begin), extent});
    else
      passThroughHost(sender, from, receiver, to, range);
  }
  if (!copies.empty()) runNow(from.hostPointer() ? receiver : sender, copies);
}

}  // namespace tuff

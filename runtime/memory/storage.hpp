#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/context.hpp"
#include "runtime/memory/valid_copies.hpp"

namespace tuff {

enum class Access : uint8_t {
  Read,
  Write,
  Overwrite,  ///< Of every byte, so the old ones need not be there.
};

/// Strided bytes with gaps between them.
struct Rows {
  Size3 extent;
  uint64_t rowPitch = 0;
  uint64_t slicePitch = 0;
};

struct StorageUse {
  ByteRange range;
  Access access;
  const Rows* rows = nullptr;  ///< If it concerns only those parts of the range.
};

/// The bytes behind a buffer or image and all views of it: an allocation on each device that uses them, kept
/// coherent. Devices that can use the same memory share one copy.
class Storage {
 public:
  /// `applicationMemory`, unless null, holds the content and is where maps appear.
  Storage(Context& context, uint64_t size, std::byte* applicationMemory);
  ~Storage();

  /// Sets the content, before any other use, from the host's memory. The extent is laid out with the given pitches.
  void initialize(const Location& source, const Size3& extent, uint64_t rowPitch, uint64_t slicePitch);

  Allocation& allocationOn(Slot slot) {
    Allocation* allocation = replicas_[slot].allocation.load(std::memory_order_acquire);
    return allocation ? *allocation : allocate(slot);
  }

  /// Where the first byte appears to the host when it is mapped through that device.
  std::byte* mappingBase(Slot slot);

  void noteMappingForWriting(uint64_t byteCount) {
    if (byteCount < size_) isMappedInParts_ = true;
  }

  /// Records a use that is about to begin, unless the device lacks some of the bytes. Contexts with one device need
  /// neither this nor `migrateAndUse`.
  bool tryUse(Slot slot, const StorageUse& use);
  /// Records the use, after waiting for a transfer of what the device lacks.
  void migrateAndUse(Slot slot, const StorageUse& use);

 private:
  struct Replica {
    std::atomic<Allocation*> allocation{nullptr};
    unsigned copy = 0;
  };
  struct FreeAligned {
    void operator()(std::byte* memory) const;
  };

  [[nodiscard]] Slot chooseHome() const;
  Allocation& allocate(Slot slot);
  [[nodiscard]] std::byte* memoryToShareWith(const Capabilities& device) const;
  unsigned copyThatIs(const Allocation& allocation, Slot slot);
  [[nodiscard]] bool goesByRows(const StorageUse& use) const;
  [[nodiscard]] std::vector<ValidCopies::Gap> gapsBefore(const StorageUse& use, unsigned copy, bool byRows) const;
  void noteUse(const StorageUse& use, unsigned copy, bool byRows);
  void transfer(Slot source, Slot target, std::span<const ValidCopies::Gap> gaps);

  Context& context_;
  uint64_t size_;
  std::byte* applicationMemory_;
  Slot home_;
  std::vector<Replica> replicas_;
  std::atomic<bool> isMappedInParts_ = false;  ///< The host has been let write a part, while commands use the rest.

  std::mutex allocationMutex_;
  std::vector<std::unique_ptr<Allocation>> allocations_;  ///< Later ones may import earlier ones.
  std::unique_ptr<std::byte, FreeAligned> mappingMemory_;

  std::mutex validityMutex_;
  std::optional<ValidCopies> validCopies_;
  std::vector<Slot> firstSlotOfCopy_;
};

}  // namespace tuff

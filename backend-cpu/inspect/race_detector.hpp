#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace tuff::cpu {

/// Finds accesses to one byte of a group's local memory, by two work-items, that nothing orders and of which one is a
/// write. An atomic access races with no other and with no volatile read, and nor do two writes of the same value.
class RaceDetector {
 public:
  struct Access {
    const char* place = nullptr;
    uint64_t time : 47 = 0;  ///< Filled in by the detector.
    uint64_t item : 14 = 0;
    uint64_t isWrite : 1 = 0;
    uint64_t isAtomic : 1 = 0;
    uint64_t isVolatile : 1 = 0;
  };

  explicit RaceDetector(size_t groupSize) : synchronizations_(groupSize) {}

  /// Orders all that has happened before all that follows: a barrier, or the start of a group.
  void orderAll() { lastBarrier_ = ++clock_; }
  /// Orders a work-item's accesses so far before those that follow another one's next synchronisation in that scope.
  void synchronize(size_t item, uint64_t subGroup);

  /// Returns an earlier access that this one races with.
  std::optional<Access> note(Access access, uint64_t offset, uint64_t size, uint64_t digest);

 private:
  /// Of two readers that are different work-items, one at least is not the next writer.
  struct Cell {
    Access write;   ///< The latest that is not atomic.
    Access update;  ///< The latest atomic write since then.
    uint64_t digest = 0;
    std::array<Access, 2> reads;
  };
  struct Synchronization {
    uint64_t workGroupTime = 0;
    uint64_t subGroupTime = 0;
    uint64_t subGroup = 0;
  };

  [[nodiscard]] bool races(const Access& earlier, const Access& access) const;
  void refine(unsigned cellBits);

  std::vector<Synchronization> synchronizations_;  ///< The latest of each work-item.
  std::vector<Cell> cells_;
  /// A cell stands for 2^cellBits_ bytes, which all accesses so far have treated alike.
  unsigned cellBits_ = 7;
  uint64_t clock_ = 0;
  uint64_t lastBarrier_ = 0;
};

}  // namespace tuff::cpu

#include "backend-cpu/inspect/race_detector.hpp"

#include <algorithm>
#include <bit>

#include "backend-cpu/abi/check_routines.hpp"

namespace tuff::cpu {

void RaceDetector::synchronize(size_t item, uint64_t subGroup) {
  Synchronization& latest = synchronizations_[item];
  if (subGroup == wholeWorkGroup) {
    latest.workGroupTime = ++clock_;
  } else {
    latest.subGroupTime = ++clock_;
    latest.subGroup = subGroup;
  }
}

bool RaceDetector::races(const Access& earlier, const Access& access) const {
  if (earlier.time < lastBarrier_ || earlier.item == access.item) return false;
  const auto isIndivisible = [](const Access& one) { return one.isAtomic || (one.isVolatile && !one.isWrite); };
  if (isIndivisible(earlier) && isIndivisible(access)) return false;
  const Synchronization& one = synchronizations_[earlier.item];
  const Synchronization& other = synchronizations_[access.item];
  return earlier.time >= std::min(one.workGroupTime, other.workGroupTime) &&
         (one.subGroup != other.subGroup || earlier.time >= std::min(one.subGroupTime, other.subGroupTime));
}

void RaceDetector::refine(unsigned cellBits) {
  std::vector<Cell> finer;
  for (const Cell& cell : cells_) finer.insert(finer.end(), size_t{1} << (cellBits_ - cellBits), cell);
  cells_ = std::move(finer);
  cellBits_ = cellBits;
}

std::optional<RaceDetector::Access> RaceDetector::note(Access access, uint64_t offset, uint64_t size, uint64_t digest) {
  if (const unsigned bits = std::countr_zero(offset | size); bits < cellBits_) refine(bits);
  const size_t end = (offset + size) >> cellBits_;
  if (end > cells_.size()) cells_.resize(end);
  access.time = clock_;
  for (size_t index = offset >> cellBits_; index < end; ++index) {
    Cell& cell = cells_[index];
    const bool repeatsWrite = access.isWrite && !access.isAtomic && cell.digest == digest;
    if (races(cell.write, access) && !repeatsWrite) return cell.write;
    if (races(cell.update, access)) return cell.update;
    if (access.isWrite) {
      for (const Access& read : cell.reads)
        if (races(read, access)) return read;
      cell.update = access.isAtomic ? access : Access{};
      if (access.isAtomic) continue;
      cell.write = access;
      cell.digest = digest;
    } else {
      cell.reads[cell.reads[0].time >= lastBarrier_ && cell.reads[0].item != access.item ? 1 : 0] = access;
    }
  }
  return std::nullopt;
}

}  // namespace tuff::cpu

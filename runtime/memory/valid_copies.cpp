#include "runtime/memory/valid_copies.hpp"

#include <algorithm>
#include <bit>

namespace tuff {

std::vector<ValidCopies::Gap> ValidCopies::gaps(unsigned copy, ByteRange range) const {
  std::vector<Gap> gaps;
  for (auto run = std::prev(runs_.upper_bound(range.begin)); run != runs_.end() && run->first < range.end; ++run) {
    if ((run->second >> copy & 1) != 0) continue;
    const auto next = std::next(run);
    const uint64_t end = next == runs_.end() ? range.end : std::min(range.end, next->first);
    gaps.push_back({{std::max(range.begin, run->first), end}, static_cast<unsigned>(std::countr_zero(run->second))});
  }
  return gaps;
}

void ValidCopies::noteRefresh(unsigned copy, ByteRange range) { update(range, ~CopySet{0}, CopySet{1} << copy); }

void ValidCopies::noteWrite(unsigned copy, ByteRange range) { update(range, 0, CopySet{1} << copy); }

void ValidCopies::update(ByteRange range, CopySet kept, CopySet added) {
  const auto splitAt = [&](uint64_t offset) {
    return runs_.try_emplace(offset, std::prev(runs_.upper_bound(offset))->second).first;
  };
  const auto first = splitAt(range.begin);
  const auto last = splitAt(range.end);
  for (auto run = first; run != last; ++run) run->second = (run->second & kept) | added;

  const auto stop = std::next(last);
  for (auto run = first; run != stop;) {
    const bool repeats = run != runs_.begin() && std::prev(run)->second == run->second;
    run = repeats ? runs_.erase(run) : std::next(run);
  }
}

}  // namespace tuff

#include "backend-cpu/variants/contest.hpp"

#include <algorithm>
#include <bit>

namespace tuff::cpu {
namespace {

/// The challenger must win by more than the noise.
constexpr double margin = 0.97;
/// After this long, few samples have to do.
constexpr uint64_t patienceNanoseconds = 40'000'000;
constexpr double hopelessRatio = 1.5;

}  // namespace

/// The Thue-Morse sequence, which no short cycle in the application's launches can keep in step with.
bool Contest::takeTurn() { return std::popcount(turn_++) % 2 == 0; }

std::optional<bool> Contest::record(bool isChallenger, double nanosecondsPerItem, uint64_t nanoseconds) {
  nanoseconds_ += nanoseconds;
  if (Samples& own = samples_[isChallenger ? 1 : 0]; own.count < maxSamples) {
    own.values[own.count++] = nanosecondsPerItem;
    std::sort(own.values.begin(), own.values.begin() + own.count);
  }
  const auto& [incumbent, challenger] = samples_;
  const unsigned rounds = std::min(incumbent.count, challenger.count);
  if (rounds < 2) return std::nullopt;
  if (challenger.values[0] > hopelessRatio * incumbent.values[incumbent.count - 1]) return false;
  if (rounds < maxSamples && nanoseconds_ < patienceNanoseconds) return std::nullopt;
  return challenger.median() < margin * incumbent.median();
}

}  // namespace tuff::cpu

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
/// A turn lasts this long, or this many launches, so that it covers an application's cycle of short ones.
constexpr uint64_t turnNanoseconds = 1'500'000;
constexpr unsigned maxTurnLaunches = 32;
/// Launches that differ by this much, as the levels of a search do, are compared by their totals, over longer turns and
/// with a wider margin.
constexpr double unevenRatio = 4;
constexpr uint64_t unevenPatience = 16;
constexpr double unevenMargin = 0.9;

}  // namespace

/// The Thue-Morse sequence, which no short cycle in the application's launches can keep in step with.
bool Contest::isChallengersTurn() const { return std::popcount(turnNumber_) % 2 == 0; }

std::optional<bool> Contest::record(bool isChallenger, uint64_t itemCount, uint64_t nanoseconds) {
  nanoseconds_ += nanoseconds;
  if (isChallenger != isChallengersTurn()) return std::nullopt;
  // A short launch finds the caches as the other contender left them.
  if (turn_.launches++ == 0 && nanoseconds < 2 * turnNanoseconds) return std::nullopt;
  turn_.itemCount += itemCount;
  turn_.nanoseconds += nanoseconds;
  Samples& own = samples_[isChallenger ? 1 : 0];
  const double perItem = static_cast<double>(nanoseconds) / itemCount;
  own.fastestLaunch = std::min(own.fastestLaunch, perItem);
  own.slowestLaunch = std::max(own.slowestLaunch, perItem);
  own.itemCount += itemCount;
  own.nanoseconds += nanoseconds;
  if (!isTurnOver()) return std::nullopt;

  if (own.count < maxSamples) {
    own.values[own.count++] = static_cast<double>(turn_.nanoseconds) / turn_.itemCount;
    std::sort(own.values.begin(), own.values.begin() + own.count);
  }
  turn_ = {};
  ++turnNumber_;
  return verdict();
}

bool Contest::isUneven() const {
  return std::ranges::any_of(samples_,
                             [](const Samples& each) { return each.slowestLaunch > unevenRatio * each.fastestLaunch; });
}

bool Contest::isTurnOver() const {
  return turn_.launches > maxTurnLaunches || turn_.nanoseconds >= turnNanoseconds * (isUneven() ? unevenPatience : 1);
}

std::optional<bool> Contest::verdict() const {
  const auto& [incumbent, challenger] = samples_;
  const unsigned rounds = std::min(incumbent.count, challenger.count);
  if (rounds < 2) return std::nullopt;
  if (isUneven()) {
    const bool isClear =
        rounds > 3 && std::abs(std::log(challenger.mean() / incumbent.mean())) > std::log(hopelessRatio);
    if (rounds < maxSamples && nanoseconds_ < unevenPatience * patienceNanoseconds && !isClear) return std::nullopt;
    return challenger.mean() < unevenMargin * incumbent.mean();
  }
  const auto isFarSlower = [](const Samples& first, const Samples& second) {
    return first.values[0] > hopelessRatio * second.values[second.count - 1];
  };
  if (isFarSlower(challenger, incumbent)) return false;
  if (rounds < maxSamples && nanoseconds_ < patienceNanoseconds) return std::nullopt;
  return challenger.median() < margin * incumbent.median();
}

}  // namespace tuff::cpu

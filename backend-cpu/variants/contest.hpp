#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>

namespace tuff::cpu {

/// Decides from the times of real launches whether a challenger is faster than the incumbent. Launches may differ in
/// their arguments and data, so the two take turns of several launches and their medians are compared.
class Contest {
 public:
  /// Whether the next launch is the challenger's.
  [[nodiscard]] bool isChallengersTurn() const;
  /// Returns whether the challenger has won, once that is clear.
  std::optional<bool> record(bool isChallenger, uint64_t itemCount, uint64_t nanoseconds);

 private:
  static constexpr unsigned maxSamples = 7;

  struct Samples {
    std::array<double, maxSamples> values{};  ///< In ascending order.
    unsigned count = 0;
    double fastestLaunch = INFINITY;
    double slowestLaunch = 0;
    uint64_t itemCount = 0;
    uint64_t nanoseconds = 0;
    [[nodiscard]] double mean() const { return static_cast<double>(nanoseconds) / itemCount; }
    [[nodiscard]] double median() const { return values[(count - 1) / 2]; }
  };

  struct Turn {
    unsigned launches = 0;
    uint64_t itemCount = 0;
    uint64_t nanoseconds = 0;
  };

  [[nodiscard]] bool isUneven() const;
  [[nodiscard]] bool isTurnOver() const;
  [[nodiscard]] std::optional<bool> verdict() const;

  std::array<Samples, 2> samples_;
  Turn turn_;
  unsigned turnNumber_ = 0;
  uint64_t nanoseconds_ = 0;
};

}  // namespace tuff::cpu

#pragma once

#include <optional>

#include "backend-cpu/variants/contest.hpp"
#include "backend-cpu/variants/variant_store.hpp"

namespace tuff::cpu {

/// A way to run a launch.
struct Choice {
  const Variant* variant = nullptr;
  bool tall = false;      ///< The form of the tiles, for a kernel that cannot see its work-groups.
  bool isSerial = false;  ///< On one thread, since several would spend their time passing cache lines to and fro.
};

/// What the disk cache keeps of a search.
struct TuningNote {
  VariantRequest winner;
  bool tall = false;
  bool isSerial = false;
  uint32_t step = 0;
};

/// The search for the fastest way to run one kind of launch. Each step challenges the best so far with one change: each
/// ranked gang in turn, fully specialised; then the other form of tile; then streaming turned on or off; then
/// one thread in place of all. It is not thread-safe, and leaves compiling to its owner.
class Tuner {
 public:
  /// `request` is the first step, but for the arguments' values.
  Tuner(VariantRequest request, bool mayCutTall, unsigned threadCount)
      : request_(std::move(request)), mayCutTall_(mayCutTall), threadCount_(threadCount) {}

  [[nodiscard]] const VariantRequest& request() const { return request_; }
  [[nodiscard]] const Choice& best() const { return best_; }
  [[nodiscard]] std::optional<double> nanosecondsPerItem() const { return nanosecondsPerItem_; }

  /// Starts, or starts again, from a variant that serves the launch.
  void start(const Variant& variant, ByteView arguments);
  void resume(const Variant& variant, const TuningNote& note, ByteView arguments);

  struct Turn {
    Choice choice;
    bool wantsTime = false;
    uint32_t contender = 0;  ///< To be handed back to `record`.
  };
  /// The best variant must serve the launch.
  Turn choose(const Launch& launch, const Assumptions& facts);
  void record(uint32_t contender, uint64_t itemCount, uint64_t nanoseconds);

  /// Whether the kernel has run for long enough to pay for another step.
  [[nodiscard]] bool wantsStep() const;
  /// Returns the variant that the next step needs, for `challenge`; or nothing if the search is over or has gone on
  /// without.
  std::optional<VariantRequest> beginStep();
  /// Null if the variant could not be made, which ends the search.
  void challenge(const Variant* variant);
  /// Returns a note if there is news since the last.
  std::optional<TuningNote> takeNote();

 private:
  enum class State : uint8_t { Waiting, Compiling, Comparing, Done };

  void forgetChangedFields(ByteView arguments);
  void compareWith(const Choice& challenger);
  [[nodiscard]] bool isShort(uint64_t itemCount) const;
  [[nodiscard]] bool mayTryStreaming() const;
  [[nodiscard]] bool mayBeFasterSerially() const;

  VariantRequest request_;  ///< Its known fields are those that have never changed.
  const bool mayCutTall_;
  const unsigned threadCount_;
  State state_ = State::Waiting;
  uint32_t step_ = 0;
  uint32_t rankCount_ = 1;
  bool hasNews_ = false;
  Choice best_;
  Choice challenger_;
  Contest contest_;
  uint32_t contestNumber_ = 0;
  std::optional<double> nanosecondsPerItem_;
  uint64_t launchCount_ = 0;
  uint64_t runNanoseconds_ = 0;
  uint64_t compileNanoseconds_ = 0;
};

}  // namespace tuff::cpu

#include "backend-cpu/variants/tuner.hpp"

#include <algorithm>
#include <utility>

namespace tuff::cpu {
namespace {

/// Compiling takes a core from the kernel, so the kernel must have run for several times as long.
constexpr uint64_t runTimePerCompileTime = 6;
/// Knowing the arguments gains more than any later step.
constexpr uint64_t firstRunTimePerCompileTime = 2;
constexpr uint64_t leastCompileNanoseconds = 10'000'000;
/// A quick variant is worth replacing much sooner.
constexpr uint64_t quickNanoseconds = 1'000'000;
/// Enough to see which arguments change.
constexpr uint64_t leastLaunches = 3;
/// Reading the clock is dear beside a shorter launch, so only some of those are timed.
constexpr uint64_t alwaysTimedNanoseconds = 2'000;
constexpr uint64_t timedLaunchInterval = 16;
constexpr uint64_t leastStreamedBytes = 2 << 20;
constexpr uint64_t longestSerialNanoseconds = 10'000'000;

}  // namespace

void Tuner::start(const Variant& variant, ByteView arguments) {
  if (best_.variant == nullptr) {
    request_.assumptions.knownFields.clear();
    for (const ArgumentField& field : variant.code.profile.integerFields)
      if (const ArgumentField known = readField(field, arguments); known.value <= UINT32_MAX)
        request_.assumptions.knownFields.push_back(known);
  }
  best_ = {&variant, variant.code.profile.reusesColumns};
  step_ = 0;
  if (state_ != State::Compiling) state_ = State::Waiting;
}

void Tuner::resume(const Variant& variant, const TuningNote& note, ByteView arguments) {
  start(variant, arguments);
  best_.tall = note.tall;
  best_.isSerial = note.isSerial;
  step_ = note.step;
  rankCount_ = variant.code.profile.rankCount;
}

void Tuner::forgetChangedFields(ByteView arguments) {
  std::erase_if(request_.assumptions.knownFields,
                [&](const ArgumentField& field) { return readField(field, arguments) != field; });
}

Tuner::Turn Tuner::choose(const Launch& launch, const Assumptions& facts) {
  forgetChangedFields(launch.arguments);
  ++launchCount_;
  if (state_ == State::Comparing && !challenger_.variant->serves(launch, facts)) {
    state_ = State::Waiting;
    step_ = 0;
  }
  if (state_ == State::Comparing) {
    const bool isChallenger = contest_.isChallengersTurn();
    return {isChallenger ? challenger_ : best_, true, 2 * contestNumber_ + (isChallenger ? 1 : 0)};
  }
  const double expected = nanosecondsPerItem_.value_or(0) * product(launch.range.globalSize);
  const bool isTimed =
      launchCount_ <= leastLaunches || expected > alwaysTimedNanoseconds || launchCount_ % timedLaunchInterval == 0;
  if (!isTimed) runNanoseconds_ += expected;
  Choice choice = best_;
  choice.isSerial = choice.isSerial && isShort(product(launch.range.globalSize));
  return {choice, isTimed};
}

void Tuner::record(uint32_t contender, uint64_t itemCount, uint64_t nanoseconds) {
  nanosecondsPerItem_ = static_cast<double>(nanoseconds) / itemCount;
  runNanoseconds_ += nanoseconds;
  if (state_ != State::Comparing || contender / 2 != contestNumber_) return;
  const bool isChallenger = contender % 2 == 1;
  // Times are summed over threads, so those that one thread leaves idle count against it.
  const unsigned threadsKeptWaiting = (isChallenger ? challenger_ : best_).isSerial ? threadCount_ : 1;
  const std::optional<bool> hasWon = contest_.record(isChallenger, itemCount, nanoseconds * threadsKeptWaiting);
  if (!hasWon) return;
  if (*hasWon) best_ = challenger_;
  state_ = State::Waiting;
  hasNews_ = true;
}

bool Tuner::wantsStep() const {
  if (state_ != State::Waiting) return false;
  const bool compilesNothing = step_ >= rankCount_ && (step_ != rankCount_ + 1 || !mayTryStreaming());
  if (compilesNothing) return true;
  const Variant& best = *best_.variant;
  if (step_ == 0 && best.code.effort != Effort::Full)
    return runNanoseconds_ >= (launchCount_ < leastLaunches ? leastCompileNanoseconds : quickNanoseconds);
  return launchCount_ >= leastLaunches &&
         runNanoseconds_ >= (step_ == 0 ? firstRunTimePerCompileTime : runTimePerCompileTime) *
                                (compileNanoseconds_ + std::max(best.compileNanoseconds, leastCompileNanoseconds));
}

std::optional<VariantRequest> Tuner::beginStep() {
  const uint32_t step = step_++;
  const Variant& best = *best_.variant;
  state_ = State::Compiling;
  if (step < rankCount_) {
    VariantRequest request = request_;
    request.rank = step;
    // The first variant may be just this already.
    VariantRequest fitting = request;
    fitting.effort = Effort::Fitting;
    if (best.code.effort == Effort::Full && best.request == fitting) request = fitting;
    return request;
  }
  if (step == rankCount_ + 1 && mayTryStreaming()) {
    VariantRequest request = best.request;
    request.invertsStreaming = !request.invertsStreaming;
    return request;
  }
  state_ = step > rankCount_ + 2 ? State::Done : State::Waiting;
  if (step == rankCount_ && mayCutTall_) compareWith({&best, !best_.tall});
  if (step == rankCount_ + 2 && mayBeFasterSerially()) compareWith({&best, best_.tall, true});
  return std::nullopt;
}

void Tuner::challenge(const Variant* variant) {
  state_ = variant != nullptr ? State::Waiting : State::Done;
  if (variant == nullptr) return;
  compileNanoseconds_ += variant->compileNanoseconds;
  if (step_ == 1) rankCount_ = variant->code.profile.rankCount;
  if (variant != best_.variant)
    compareWith({variant, step_ > rankCount_ ? best_.tall : variant->code.profile.reusesColumns});
}

bool Tuner::isShort(uint64_t itemCount) const {
  return nanosecondsPerItem_ && *nanosecondsPerItem_ * itemCount < longestSerialNanoseconds;
}

bool Tuner::mayTryStreaming() const {
  return best_.variant->code.profile.streamableBytes * request_.itemCount >= leastStreamedBytes;
}

bool Tuner::mayBeFasterSerially() const {
  return threadCount_ > 1 && isShort(2 * request_.itemCount) && !best_.variant->code.profile.mayWait;
}

void Tuner::compareWith(const Choice& challenger) {
  challenger_ = challenger;
  contest_ = {};
  ++contestNumber_;
  state_ = State::Comparing;
}

std::optional<TuningNote> Tuner::takeNote() {
  if (!std::exchange(hasNews_, false)) return std::nullopt;
  return TuningNote{best_.variant->request, best_.tall, best_.isSerial, step_};
}

}  // namespace tuff::cpu

#include "backend-cpu/variants/first_variant.hpp"

#include <bit>
#include <charconv>

#include "builtins/include/image_descriptor.h"
#include "support/settings.hpp"

namespace tuff::cpu {
namespace {

/// A smaller launch gets the variant that serves every launch and compiles fastest.
constexpr uint64_t leastSpecializedItems = 1024;
/// Unless a few work-items have a large buffer, over which they probably loop.
constexpr uint64_t fewItems = 16;
constexpr uint64_t largeBufferBytes = 1 << 20;
/// From this size on, a launch is worth a specialised variant even though earlier ones have been outgrown.
constexpr uint64_t largeLaunchItems = 65536;
constexpr unsigned maxLargeGuesses = 3;
/// A launch that would take this long in a quick variant waits for a better one.
constexpr double worthWaitingNanoseconds = 1e6;
constexpr double nanosecondsPerCycle = 0.3;

/// Forced ranks come in runs of this many. Every other run knows no argument and makes the other choice of streaming.
constexpr uint32_t ranksPerRun = 5;

struct Forced {
  Effort effort;
  uint32_t rank = 0;
};

std::optional<Forced> forcedVariant() {
  static const auto forced = []() -> std::optional<Forced> {
    const char* value = setting("TUFF_CPU_VARIANT");
    const std::string_view name = value != nullptr ? value : "";
    if (name == "scalar") return Forced{Effort::Scalar};
    if (name == "quick") return Forced{Effort::Quick};
    Forced ranked{Effort::Full};
    return std::from_chars(name.begin(), name.end(), ranked.rank).ec == std::errc() ? std::optional(ranked)
                                                                                    : std::nullopt;
  }();
  return forced;
}

/// The same request for all launches of a kernel, so that the cache has it after the first.
VariantRequest forAnyLaunch(const VariantRequest& ideal, const Assumptions& facts, Effort effort) {
  return {.processor = ideal.processor, .assumptions = {.hasSmallIds = facts.hasSmallIds}, .effort = effort};
}

const Variant& force(VariantStore& store, const Forced& forced, VariantRequest request, const Launch& launch,
                     const Assumptions& facts) {
  const Variant& general = store.compile(forAnyLaunch(request, facts, std::min(forced.effort, Effort::Quick)));
  if (forced.effort != Effort::Full || store.isFull()) return general;
  request.assumptions = facts;
  request.rank = forced.rank < firstArbitraryRank ? forced.rank % ranksPerRun : forced.rank;
  request.invertsStreaming = forced.rank / ranksPerRun % 2 == 1;
  if (!request.invertsStreaming)
    for (const ArgumentField& field : general.code.profile.integerFields)
      request.assumptions.knownFields.push_back(readField(field, launch.arguments));
  return store.compile(request);
}

/// Code for all formats and samplers is both slow and slow to compile, so even the first variant knows them.
Assumptions withImageFormats(Assumptions assumptions, const KernelInfo& kernel, ByteView arguments) {
  const auto know = [&](size_t offset) {
    assumptions.knownFields.push_back(readField({static_cast<uint32_t>(offset), sizeof(unsigned)}, arguments));
  };
  for (const ArgumentInfo& argument : kernel.arguments) {
    if (argument.kind == ArgumentKind::Sampler) know(argument.offset);
    if (argument.kind != ArgumentKind::Image) continue;
    know(argument.offset + offsetof(ImageDescriptor, channelOrder));
    know(argument.offset + offsetof(ImageDescriptor, channelType));
  }
  return assumptions;
}

}  // namespace

bool isVariantForced() { return forcedVariant().has_value(); }

double estimateNanoseconds(const KernelProfile& profile, uint64_t itemCount) {
  return profile.likelyCycles(itemCount) * nanosecondsPerCycle;
}

const Variant& chooseFirstVariant(VariantStore& store, const VariantRequest& ideal, const Launch& launch,
                                  const Assumptions& facts) {
  if (const std::optional<Forced> forced = forcedVariant()) return force(store, *forced, ideal, launch, facts);
  const uint64_t itemCount = product(launch.range.globalSize);
  const Variant* serving = nullptr;
  unsigned guesses = 0;
  for (const Variant* variant = store.newest(); variant != nullptr; variant = variant->older) {
    guesses += variant->request.effort == Effort::Fitting ? 1 : 0;
    if (variant->serves(launch, facts) && (serving == nullptr || variant->code.effort > serving->code.effort))
      serving = variant;
  }
  if (serving != nullptr && (serving->code.effort == Effort::Full || store.isFull() ||
                             estimateNanoseconds(serving->code.profile, itemCount) < worthWaitingNanoseconds))
    return *serving;
  const bool mayLoopLong = itemCount <= fewItems && facts.hasSmallBuffers && launch.largestArgument >= largeBufferBytes;
  if (itemCount < leastSpecializedItems && !mayLoopLong)
    return store.compile(forAnyLaunch(ideal, facts, Effort::Quick));

  // Once specialised variants keep being outgrown, the next assumes nothing, so that no more launches wait.
  const bool guessesAgain = guesses < (itemCount >= largeLaunchItems ? maxLargeGuesses : 1);
  VariantRequest request = ideal;
  request.effort = Effort::Fitting;
  request.itemCount = std::bit_floor(itemCount);
  request.assumptions = guessesAgain ? withImageFormats(facts, store.kernel(), launch.arguments)
                                     : Assumptions{.hasSmallIds = facts.hasSmallIds};
  return store.compile(request);
}

}  // namespace tuff::cpu

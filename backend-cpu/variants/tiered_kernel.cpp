#include "backend-cpu/variants/tiered_kernel.hpp"

#include <algorithm>
#include <bit>
#include <list>
#include <mutex>
#include <numeric>

#include "backend-cpu/variants/first_variant.hpp"
#include "backend-cpu/variants/partition.hpp"
#include "backend-cpu/variants/tuner.hpp"
#include "support/log.hpp"
#include "support/serialize.hpp"
#include "support/spin.hpp"
#include "support/thread.hpp"

namespace tuff::cpu {
namespace {

/// Further kinds of launch share the tuning of the one that has been idle longest.
constexpr size_t maxWorkloads = 24;
/// A launch that cannot take longer is not cut up at all.
constexpr double trivialCycles = 3000;

std::atomic<unsigned> backgroundCompiles = 0;

/// Launches that are alike enough for one variant to be the best for all.
struct Workload {
  struct Key {
    std::array<uint8_t, 3> magnitudes;
    Assumptions facts;
    bool operator==(const Key&) const = default;
  };
  Key key;
  Tuner tuner;
};

/// Shared with the threads that compile in the background, which may outlast the kernel.
class Tiers : public std::enable_shared_from_this<Tiers> {
 public:
  Tiers(SharedBinary program, const KernelInfo& kernel, const Processor& processor, unsigned threadCount)
      : store_(std::move(program), kernel), kernel_(kernel), processor_(processor), threadCount_(threadCount) {}

  Size3 chooseLocalSize(const NDRange& range) const {
    if (!kernel_.observesWorkGroups) return {std::gcd<uint64_t>(range.globalSize[0], 64), 1, 1};
    return suggestLocalSize(range.globalSize, kernel_.needsUniformWorkGroups, threadCount_);
  }

  void prepare(const Launch& launch) {
    std::unique_lock held(lock_);
    readyWorkload(launch, factsOf(launch, kernel_), held);
  }

  LaunchPlan plan(const Launch& launch) {
    const Assumptions facts = factsOf(launch, kernel_);
    std::unique_lock held(lock_);
    Workload& workload = readyWorkload(launch, facts, held);
    const Tuner::Turn turn = workload.tuner.choose(launch, facts);
    std::optional<double> perItem = workload.tuner.nanosecondsPerItem();
    held.unlock();

    const VariantCode& code = turn.choice.variant->code;
    const uint64_t itemCount = product(launch.range.globalSize);
    if (!perItem && !code.profile.hasLoops) perItem = estimateNanoseconds(code.profile, 1);
    LaunchPlan plan{.entry = reinterpret_cast<Entry>(turn.choice.variant->object.entry()),
                    .geometry = geometryOf(launch, groupSizeOf(launch.range, turn.choice)),
                    .wantsTime = turn.wantsTime,
                    .workload = &workload,
                    .contender = turn.contender};
    plan.taskCount = product(plan.geometry.groupCount);
    plan.isSerial = turn.choice.isSerial;
    plan.scratchSize = code.scratch.size(code.gang, plan.geometry.localSize, launch.dynamicLocalSize);
    if (perItem && !code.profile.mayWait) plan.expectedNanoseconds = *perItem * itemCount;
    return plan;
  }

  void record(const LaunchPlan& plan, uint64_t nanoseconds) {
    auto& workload = *static_cast<Workload*>(plan.workload);
    std::unique_lock held(lock_);
    workload.tuner.record(plan.contender, product(plan.geometry.globalSize), nanoseconds);
    if (isVariantForced()) return;
    const std::optional<TuningNote> note = workload.tuner.takeNote();
    std::optional<VariantRequest> request;
    if (workload.tuner.wantsStep() && !store_.isFull() && backgroundCompiles <= threadCount_ / 4)
      request = workload.tuner.beginStep();
    held.unlock();
    if (note || request) workInBackground(workload, note, request);
  }

 private:
  /// The launch's workload, whose best variant serves it. Lets go of the lock while it compiles.
  Workload& readyWorkload(const Launch& launch, const Assumptions& facts, std::unique_lock<SpinLock>& held) {
    Workload& workload = workloadOf(launch, facts);
    const Variant* best = workload.tuner.best().variant;
    if (best != nullptr && best->serves(launch, facts)) [[likely]]
      return workload;
    const VariantRequest request = workload.tuner.request();
    held.unlock();
    const std::optional<TuningNote> note = best == nullptr ? findNote(workload, launch, facts) : std::nullopt;
    const Variant* remembered = note ? store_.loadCached(note->winner) : nullptr;
    const Variant& variant = remembered != nullptr ? *remembered : chooseFirstVariant(store_, request, launch, facts);
    held.lock();
    if (remembered != nullptr)
      workload.tuner.resume(variant, *note, launch.arguments);
    else
      workload.tuner.start(variant, launch.arguments);
    return workload;
  }

  Workload& workloadOf(const Launch& launch, const Assumptions& facts) {
    const Size3& globalSize = launch.range.globalSize;
    Workload::Key key{{}, facts};
    std::ranges::transform(globalSize, key.magnitudes.begin(), [](uint64_t size) { return std::bit_width(size); });
    const auto found = std::ranges::find(workloads_, key, &Workload::key);
    if (found != workloads_.end()) {
      workloads_.splice(workloads_.begin(), workloads_, found);
    } else if (workloads_.size() < maxWorkloads) {
      const VariantRequest request{
          .processor = processor_,
          .assumptions = facts,
          .effort = Effort::Full,
          .typicalGroup = kernel_.observesWorkGroups ? launch.range.localSize : typicalTile(globalSize, threadCount_),
          .itemCount = std::bit_floor(product(globalSize)),
          .mergedGroup = hasTinyGroups(launch) ? typicalTile(globalSize, threadCount_) : Size3{}};
      workloads_.push_front(
          {key, Tuner(request, !kernel_.observesWorkGroups && launch.range.dimensions > 1, threadCount_)});
    } else {
      return workloads_.back();
    }
    return workloads_.front();
  }

  /// Whether the groups cannot fill a vector, and share no memory that would keep them from being merged.
  [[nodiscard]] bool hasTinyGroups(const Launch& launch) const {
    return kernel_.observesWorkGroups && !kernel_.usesSubGroups &&
           product(launch.range.localSize) * sizeof(float) < processor_.vectorBytes &&
           kernel_.localMemorySize + launch.dynamicLocalSize == 0;
  }

  [[nodiscard]] Bytes topicOf(const Workload& workload) const {
    struct Topic {
      Processor processor;
      uint32_t threadCount;
      Workload::Key key;
    };
    return serialize(Topic{processor_, threadCount_, workload.key});
  }

  [[nodiscard]] std::optional<TuningNote> findNote(const Workload& workload, const Launch& launch,
                                                   const Assumptions& facts) const {
    const std::optional<Bytes> stored =
        isVariantForced() ? std::nullopt : cachedNote(store_.program(), kernel_, topicOf(workload));
    if (!stored) return std::nullopt;
    auto note = deserialize<TuningNote>(*stored);
    return holds(note.winner.assumptions, facts, launch.arguments) ? std::optional(std::move(note)) : std::nullopt;
  }

  [[nodiscard]] Size3 groupSizeOf(const NDRange& range, const Choice& choice) const {
    const VariantCode& code = choice.variant->code;
    if (kernel_.observesWorkGroups && !code.mergesGroups) return range.localSize;
    const bool isTrivial =
        !code.profile.hasLoops && code.profile.likelyCycles(product(range.globalSize)) < trivialCycles;
    return isTrivial ? range.globalSize : cutIntoTiles(range.globalSize, code.gang, choice.tall, threadCount_);
  }

  void workInBackground(Workload& workload, const std::optional<TuningNote>& note,
                        const std::optional<VariantRequest>& request) {
    const auto finish = [&workload, isStep = request.has_value()](Tiers& tiers, const Variant* variant) {
      --backgroundCompiles;
      const std::lock_guard held(tiers.lock_);
      if (isStep) workload.tuner.challenge(variant);
    };
    ++backgroundCompiles;
    try {
      startThread("tuff-tuner", [self = shared_from_this(), topic = topicOf(workload), note, request, finish] {
        finish(*self, self->saveAndCompile(topic, note, request));
      }).detach();
    } catch (const std::exception&) {
      finish(*this, nullptr);
    }
  }

  const Variant* saveAndCompile(const Bytes& topic, const std::optional<TuningNote>& note,
                                const std::optional<VariantRequest>& request) {
    try {
      if (note) {
        log("{}: the best so far has {}", kernel_.name, describe(store_.compile(note->winner).code.gang));
        storeNote(store_.program(), kernel_, topic, serialize(*note));
      }
      return request ? &store_.compile(*request) : nullptr;
    } catch (const std::exception& problem) {
      log("{}: tuning ends: {}", kernel_.name, problem.what());
      return nullptr;
    }
  }

  VariantStore store_;
  const KernelInfo& kernel_;
  const Processor processor_;
  const unsigned threadCount_;
  SpinLock lock_;
  std::list<Workload> workloads_;  ///< The latest first.
};

class SharedTiers final : public TieredKernel {
 public:
  explicit SharedTiers(std::shared_ptr<Tiers> tiers) : tiers_(std::move(tiers)) {}

  Size3 chooseLocalSize(const NDRange& range) override { return tiers_->chooseLocalSize(range); }
  void prepare(const Launch& launch) override { tiers_->prepare(launch); }
  LaunchPlan plan(const Launch& launch) override { return tiers_->plan(launch); }
  void record(const LaunchPlan& plan, uint64_t nanoseconds) override { tiers_->record(plan, nanoseconds); }

 private:
  std::shared_ptr<Tiers> tiers_;
};

}  // namespace

std::unique_ptr<TieredKernel> TieredKernel::create(SharedBinary program, const KernelInfo& kernel,
                                                   const Processor& processor, unsigned threadCount) {
  return std::make_unique<SharedTiers>(std::make_shared<Tiers>(std::move(program), kernel, processor, threadCount));
}

}  // namespace tuff::cpu

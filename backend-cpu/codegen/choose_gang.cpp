#include "backend-cpu/codegen/choose_gang.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <bit>
#include <cmath>

#include "backend-cpu/codegen/analysis/cost_model.hpp"
#include "backend-cpu/codegen/analysis/independent_loops.hpp"
#include "backend-cpu/codegen/analysis/waiting.hpp"
#include "backend-cpu/codegen/groups/split_barriers.hpp"
#include "backend-cpu/codegen/primitives.hpp"
#include "backend-cpu/codegen/widen/access_groups.hpp"
#include "support/error.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

constexpr uint32_t maxParts = 16;
constexpr uint32_t maxWholeGroupParts = 32;
constexpr uint32_t maxRanks = 5;

/// A gang that the model takes for this much slower than the best is not worth a try.
constexpr double maxSlowdown = 2.5;
/// Bounds the time to compile, and the room in the instruction cache.
constexpr double maxInstructions = 5000;
constexpr double maxGrowth = 4;
/// A gang's private memory should stay in the second-level cache.
constexpr uint64_t maxPrivateBytes = 512 << 10;

/// A launch that takes this long is likely to be what the application spends its time on.
constexpr double fullEffortCycles = 100'000;

struct Candidate {
  Gang gang;
  double cycles = 0;
  bool isUncertain = false;
  KernelProfile profile;

  [[nodiscard]] auto kind() const {
    return std::tuple(gang.lanes == 1, gang.laneDimension, gang.isWholeGroup, gang.rows > 1,
                      std::bit_width(gang.parts()) / 2);
  }
};

uint64_t privateBytes(Function& kernel) {
  uint64_t bytes = 0;
  for (const Instruction& instruction : instructions(kernel))
    if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
      bytes += variable->getAllocationSize(kernel.getDataLayout()).value_or(TypeSize::getFixed(0));
  return bytes;
}

/// The width of the type that most of the kernel's arithmetic is done in.
uint32_t commonElementBytes(Function& kernel) {
  std::array<unsigned, 4> counts{0, 0, 1, 0};
  for (const Instruction& instruction : instructions(kernel))
    if (instruction.getType()->isFloatingPointTy() || isa<LoadInst, StoreInst>(instruction))
      if (const unsigned bytes = accessedType(instruction)->getScalarSizeInBits() / 8; bytes != 0 && bytes <= 8)
        ++counts[Log2_32(bytes)];
  return 1U << (max_element(counts) - counts.begin());
}

Extent groupOf(const VariantRequest& request) {
  return request.assumptions.localSize[0] != 0 ? request.assumptions.localSize : request.typicalGroup;
}

/// Whether a lone work-item's loops can fill the vectors that its group cannot.
bool hasMoreTurnsThanItems(const KernelForms& forms, const VariantRequest& request, Toolchain& toolchain) {
  return forms.requiredLanes == 0 && flattened(groupOf(request))[0] * sizeof(float) < request.processor.vectorBytes &&
         !independentLoops(*forms.withVectorTypes, toolchain.analyses()).empty();
}

class Chooser {
 public:
  Chooser(const KernelForms& forms, const VariantRequest& request, Toolchain& toolchain)
      : forms_(forms),
        request_(request),
        toolchain_(toolchain),
        group_(groupOf(request)),
        privateBytes_(privateBytes(*forms.withVectorTypes)) {
    Function& kernel = *forms.withVectorTypes;
    const Extent& localSize = request.assumptions.localSize;
    mayBeWholeGroup_ = localSize[0] != 0 && !callsOf(kernel, Primitive::Barrier).empty() &&
                       hasUniformBarriers(kernel, localSize) &&
                       (forms.withComponents == nullptr || hasUniformBarriers(*forms.withComponents, localSize));
  }

  std::vector<Candidate> run() {
    const unsigned first = find_if(group_, [](uint64_t size) { return size > 1; }) - group_.begin();
    if (forms_.requiredLanes != 0) {
      require(forms_.withComponents != nullptr, CL_BUILD_PROGRAM_FAILURE,
              "the kernel uses sub-groups and a type that cannot be vectorised");
      consider(family(forms_.requiredLanes, 0), false);
      return rank();
    }
    consider(family(1, first % 3), true);
    if (request_.effort == Effort::Scalar || waitsForOthers(*forms_.withVectorTypes)) return candidates_;
    if (request_.effort == Effort::Full) consider(family(1, first % 3), false);
    for (unsigned dimension = 0; dimension < 3 && forms_.withComponents != nullptr; ++dimension)
      if (group_[dimension] > 1)
        for (const uint32_t lanes : laneCounts(dimension)) consider(family(lanes, dimension), false);
    return rank();
  }

 private:
  [[nodiscard]] std::vector<Candidate> any() const {
    const unsigned seed = forms_.withVectorTypes->getInstructionCount() + request_.rank;
    const auto whole =
        find_if(reverse(candidates_), [](const Candidate& candidate) { return candidate.gang.isWholeGroup; });
    Candidate chosen = whole != candidates_.rend() && seed % 2 == 0 ? *whole : candidates_[seed % candidates_.size()];
    chosen.gang.hasSerialLoops = seed % 5 == 0 && chosen.gang.lanes > 1;
    return {chosen};
  }

  std::vector<Candidate> rank() {
    if (request_.rank >= firstArbitraryRank) return any();

    const Candidate solo = candidates_.front();
    llvm::sort(candidates_, [](const Candidate& left, const Candidate& right) {
      return std::tuple(left.cycles, left.gang.laneDimension, left.gang.lanes, left.gang.rows) <
             std::tuple(right.cycles, right.gang.laneDimension, right.gang.lanes, right.gang.rows);
    });
    std::vector<Candidate> ranked;
    for (const Candidate& candidate : candidates_) {
      // How often a divergent loop is entered at all is anyone's guess, and decides whether lanes pay.
      const bool isOnlyHope = candidate.isUncertain && none_of(ranked, [&](const Candidate& better) {
                                return (better.gang.lanes == 1) == (candidate.gang.lanes == 1);
                              });
      const bool isPlausible = ranked.size() < maxRanks && candidate.cycles <= maxSlowdown * candidates_.front().cycles;
      if (isOnlyHope ||
          (isPlausible && none_of(ranked, [&](const Candidate& better) { return better.kind() == candidate.kind(); })))
        ranked.push_back(candidate);
    }
    const auto hasLanes = [](const Candidate& candidate) { return candidate.gang.lanes > 1; };
    if (const auto vectorized = find_if(ranked, hasLanes);
        vectorized != ranked.end() && !hasLanes(ranked.front()) && vectorized->isUncertain) {
      Candidate hybrid = *vectorized;
      hybrid.gang = hybrid.gang.singleVector();
      hybrid.gang.hasSerialLoops = true;
      ranked.insert(ranked.begin() + 1, hybrid);
    }
    if (request_.effort == Effort::Full && hasMoreTurnsThanItems(forms_, request_, toolchain_)) {
      std::erase_if(ranked, [&](const Candidate& candidate) { return candidate.gang == solo.gang; });
      ranked.insert(ranked.begin(), solo);
    }
    return ranked;
  }

  /// Rows run along the first other dimension that the group extends in.
  [[nodiscard]] Gang family(uint32_t lanes, unsigned laneDimension) const {
    const unsigned lower = laneDimension == 0 ? 1 : 0;
    const unsigned upper = 3 - laneDimension - lower;
    return {lanes, 1, 1, laneDimension, group_[lower] == 1 && group_[upper] > 1 ? upper : lower};
  }

  [[nodiscard]] SmallVector<uint32_t> laneCounts(unsigned dimension) const {
    const uint32_t vectorBytes = request_.processor.vectorBytes;
    const auto fitted = [&](uint32_t elementBytes) {
      return static_cast<uint32_t>(std::min<uint64_t>(vectorBytes / elementBytes, std::bit_ceil(group_[dimension])));
    };
    SmallVector<uint32_t> counts{fitted(sizeof(float))};
    if (request_.effort == Effort::Full) {
      const uint32_t common = fitted(commonElementBytes(*forms_.withComponents));
      if (common != counts.front()) counts.push_back(common);
    }
    return counts;
  }

  void consider(const Gang& family, bool solo) {
    Function& kernel = family.lanes == 1 ? *forms_.withVectorTypes : *forms_.withComponents;
    Gang surveyed = family;
    surveyed.vectors = solo ? 1 : 2;
    const CostModel model(kernel, surveyed, request_.processor.vectorBytes, toolchain_.leastPermutedElement(),
                          toolchain_.analyses());
    if (solo || request_.effort != Effort::Full) return add(family, model);
    if (family.lanes == 1 && model.hasDivergentLoops) return;
    for (Gang gang = family; gang.rows <= std::min<uint64_t>(maxParts, group_[gang.rowDimension]); gang.rows *= 2)
      for (gang.vectors = 1;
           gang.parts() <= maxParts && (gang.vectors == 1 || gang.width() <= group_[gang.laneDimension]);
           gang.vectors *= 2)
        if (gang.size() > 1) add(gang, model);
    Gang whole = family;
    whole.vectors = group_[whole.laneDimension] / whole.lanes;
    whole.rows = group_[whole.rowDimension];
    whole.isWholeGroup = true;
    if (mayBeWholeGroup_ && whole.size() == group_[0] * group_[1] * group_[2] && whole.parts() <= maxWholeGroupParts)
      add(whole, model);
  }

  /// The share of a group's work-items that full gangs leave to single vectors.
  [[nodiscard]] double leftOver(const Gang& gang, const CostModel& model) const {
    const auto covered = [&](unsigned dimension, uint64_t size) {
      return 1 - static_cast<double>(group_[dimension] % size) / group_[dimension];
    };
    const double typicalRow =
        std::max<uint64_t>(group_[gang.laneDimension], group_[gang.rowDimension] > 1 ? 1024 : 65536);
    const double straddling = std::fmod(model.period, gang.width()) == 0 ? 0 : gang.width() / model.period;
    const double borders = model.hasBorders && !gang.isWholeGroup ? 2 * gang.width() / typicalRow + straddling : 0;
    return std::min(1.0,
                    1 - covered(gang.laneDimension, gang.width()) * covered(gang.rowDimension, gang.rows) + borders);
  }

  void add(const Gang& gang, const CostModel& model) {
    const double instructions = model.instructionCount(gang);
    if (gang.size() > std::max(1U, forms_.requiredLanes) && gang.size() * privateBytes_ > maxPrivateBytes) return;
    // Splitting wide vector types into lanes multiplies the code of a kernel that fills the registers as it is.
    const bool isSplitWide = instructions > maxGrowth * soloInstructions_;
    if (gang.size() == 1) soloInstructions_ = instructions;
    if ((gang.parts() > 1 || isSplitWide) && instructions > maxInstructions * (gang.lanes == 1 ? 2 : 1)) return;
    const uint64_t row = group_[gang.laneDimension];
    const double idleLanes = static_cast<double>(roundUp(row, gang.lanes)) / row;
    const double share = gang.size() > 1 ? leftOver(gang, model) : 0;
    const double cycles =
        (1 - share) * model.cyclesPerItem(gang) + share * 1.2 * idleLanes * model.cyclesPerItem(gang.singleVector());
    // Of two gangs that are about as fast, the smaller compiles sooner.
    const double bias = 1 + 0.01 * gang.parts() + 0.1 * instructions / maxInstructions;
    candidates_.push_back(
        {gang,
         cycles * bias,
         model.hasDivergentLoops,
         {.cyclesPerItem = cycles, .hasLoops = model.hasLoops, .reusesColumns = model.reusesColumns}});
  }

  const KernelForms& forms_;
  const VariantRequest& request_;
  Toolchain& toolchain_;
  const Extent group_;
  const uint64_t privateBytes_;
  bool mayBeWholeGroup_ = false;
  double soloInstructions_ = INFINITY;
  std::vector<Candidate> candidates_;
};

}  // namespace

GangChoice chooseGang(const KernelForms& forms, const VariantRequest& request, Toolchain& toolchain) {
  if (request.effort == Effort::Fitting) {
    VariantRequest decided = request;
    decided.effort = Effort::Quick;
    GangChoice quick = chooseGang(forms, decided, toolchain);
    if (quick.profile.likelyCycles(request.itemCount) < fullEffortCycles &&
        !hasMoreTurnsThanItems(forms, request, toolchain))
      return quick;
    decided.effort = Effort::Full;
    return chooseGang(forms, decided, toolchain);
  }
  const std::vector<Candidate> ranked = Chooser(forms, request, toolchain).run();
  Candidate chosen = ranked[request.rank % ranked.size()];
  chosen.profile.rankCount = ranked.size();
  chosen.profile.mayWait = waitsForOthers(*forms.withVectorTypes);
  return {chosen.gang, request.effort, chosen.profile};
}

}  // namespace tuff::cpu

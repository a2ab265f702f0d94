#include "backend-cpu/codegen/analysis/cost_model.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

#include "backend-cpu/codegen/analysis/divergence.hpp"
#include "backend-cpu/codegen/analysis/instruction_cost.hpp"
#include "backend-cpu/codegen/prepare/unroll.hpp"
#include "backend-cpu/codegen/primitives.hpp"
#include "backend-cpu/codegen/widen/access_groups.hpp"
#include "backend-cpu/codegen/widen/lookups.hpp"
#include "backend-cpu/codegen/widen/widen.hpp"
#include "compiler/passes/instructions.hpp"
#include "compiler/passes/prepared_kernel.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

constexpr double assumedTurns = 32;
constexpr double assumedDivisor = 250;
constexpr double mispredictionCycles = 16;
/// Fetching from a row of a buffer that no prefetcher has seen coming.
constexpr double newRowCycles = 6;
/// About this many instructions of successive turns overlap in the processor.
constexpr double overlappingInstructions = 120;
constexpr double transposeCycles = 2.5;
constexpr double foldedShare = 0.4;
constexpr unsigned maxUnrolledBarrierTurns = 12;
/// Walking this many rows at once is twice as slow for each.
constexpr double prefetchedStreams = 32;
constexpr double extraStreamCycles = 0.7;
constexpr double integerRegisters = 12;
constexpr double spillCycles = 2;
constexpr double spillSlowdown = 1.2;
constexpr double gangOverheadCycles = 3;
constexpr double barrierCyclesPerGang = 6;
constexpr double barrierCyclesPerPart = 1;

Lattice latticeOf(const Gang& family) {
  Lattice lattice = Lattice::ofGang({family.lanes, 2, 2, family.laneDimension, family.rowDimension});
  lattice.ignoresWrapping = true;
  return lattice;
}

}  // namespace

/// Fills a model from one pass over the kernel.
class CostSurvey {
 public:
  CostSurvey(CostModel& model, Function& kernel, const Gang& family, uint32_t vectorBytes,
             unsigned leastPermutedElement, FunctionAnalysisManager& analyses)
      : model_(model),
        isSolo_(family.size() == 1),
        vectorBytes_(vectorBytes),
        leastPermutedElement_(leastPermutedElement),
        divergence_(kernel, latticeOf(family)),
        shapes_(divergence_.shapes()),
        evolution_(analyses.getResult<ScalarEvolutionAnalysis>(kernel)),
        evolutionLoops_(analyses.getResult<LoopAnalysis>(kernel)),
        groups_(kernel, shapes_, analyses) {}

  void run() {
    model_.levels_.resize(divergence_.loops().getLoopsInPreorder().size() + 1);
    levelOf_[nullptr] = 0;
    DenseMap<const Divergence::Node*, double> shares;
    for (const Divergence::Node* node : divergence_.preorder()) {
      const Loop* loop = divergence_.loops().getLoopFor(node->block);
      const bool startsLevel = node->parent == nullptr || divergence_.loops().isLoopHeader(node->block);
      if (startsLevel && loop != nullptr) beginLoop(*loop, *node, shares[node->parent]);
      const bool isSkippable = !node->isCertain && (shapes_.lattice().extents[Lanes] == 1 || !node->hasOwnMask) &&
                               (loop == nullptr || !loop->isLoopLatch(node->block));
      const double share = startsLevel ? 1 : shares[node->parent] * (isSkippable ? 0.6 : 1);
      shares[node] = share;
      for (Instruction& instruction : *node->block) count(instruction, loop, share);
    }

    countRegisters();
  }

 private:
  CostModel::Level& level(const Loop* loop) { return model_.levels_[levelOf_.lookup(loop)]; }

  void beginLoop(const Loop& loop, const Divergence::Node& header, double share) {
    const unsigned index = levelOf_.size();
    levelOf_[&loop] = index;
    const unsigned known = evolution_.getSmallConstantTripCount(evolutionLoops_.getLoopFor(loop.getHeader()));
    level(&loop).turns = level(loop.getParentLoop()).turns * share * (known != 0 ? known : assumedTurns);
    level(&loop).isShort = known != 0 && known <= maxUnrolledBarrierTurns;
    level(&loop).isDivergent = header.hasOwnMask;
    model_.hasLoops = true;
    model_.hasDivergentLoops |= header.hasOwnMask;
  }

  /// Scalars that follow a constant stride are computed once.
  [[nodiscard]] std::pair<bool, bool> repeats(const Instruction& instruction) const {
    Shape shape = shapes_.likely(&instruction);
    if (instruction.getType()->isVoidTy())
      for (const Value* operand : instruction.operand_values())
        for (const Axis axis : allAxes)
          if (!shapes_.likely(operand).isUniform(axis)) shape[axis] = varying;
    const auto along = [&](Axis axis) { return shape[Lanes] ? !shape[axis] : !shape.isUniform(axis); };
    return {along(Vectors), along(Rows)};
  }

  void count(Instruction& instruction, const Loop* loop, double share) {
    CostModel::Level& own = level(loop);
    const AccessGroup* group = groups_.find(instruction);
    const bool walksRow = rowWalkCount(instruction, divergence_, evolution_) != 0;
    const unsigned neighbours = walksRow ? 16 : group != nullptr ? group->length() : 1;
    const std::optional<unsigned> permutations =
        isa<LoadInst>(instruction) ? permutationsForTable(group != nullptr ? *group : AccessGroup(instruction), shapes_,
                                                          evolution_, leastPermutedElement_)
                                   : std::nullopt;
    const InstructionCost cost = permutations ? InstructionCost{1 + 0.8 * *permutations / neighbours, 10}
                                              : costOf(instruction, shapes_, vectorBytes_, neighbours);
    const auto [byVector, byRow] = repeats(instruction);
    const bool continuesInNextRow =
        isa<LoadInst, StoreInst>(instruction) && cost.throughput > transposeCycles &&
        shapes_.likely(getLoadStorePointerOperand(&instruction))[Rows] == elementSize(instruction) * neighbours;
    const bool isPacked = byRow && !shapes_.likely(&instruction)[Lanes] && !instruction.mayReadOrWriteMemory();
    own.throughput.add(share * cost.throughput / (isPacked ? model_.packedRows_ : 1), byVector,
                       byRow && !continuesInNextRow);
    if (continuesInNextRow) own.throughput.add(share * transposeCycles, byVector, true);
    const bool goesLaneByLane = instruction.isAtomic() ? cost.throughput > 5 : neighbours > 1 && cost.latency > 20;
    model_.instructions_.add(goesLaneByLane ? 8 + 4.0 * shapes_.lattice().extents[Lanes] / neighbours
                                            : 1 + 8.0 * permutations.value_or(0) / neighbours,
                             byVector, byRow);
    if (walksRow && (group == nullptr || group->anchor == &instruction))
      own.streams.add(shapes_.lattice().extents[Lanes], byVector, byRow);

    if (isPrimitive(&instruction, Primitive::Barrier)) own.barriers += share;
    if (shapes_.guess(&instruction)) noteGuess(instruction);
    if (isa<LoadInst, StoreInst>(instruction)) countLocality(instruction, loop, share);
    if (instruction.isTerminator() && divergence_.hasDivergentBranch(instruction.getParent()))
      countDivergentBranch(instruction, loop, share);
    followChain(instruction, loop, cost.latency);
  }

  void noteGuess(const Instruction& instruction) {
    if (!isa<CastInst>(instruction)) model_.hasBorders = true;
    if (instruction.isIntDivRem()) {
      const auto* divisor = dyn_cast<ConstantInt>(instruction.getOperand(1));
      model_.period =
          std::min(model_.period, divisor != nullptr ? divisor->getValue().abs().roundToDouble() : assumedDivisor);
    }
  }

  void countDivergentBranch(const Instruction& branch, const Loop* loop, double share) {
    const bool followsIds = shapes_.likely(branch.getOperand(0))[Lanes] && isa<ICmpInst>(branch.getOperand(0)) &&
                            all_of(cast<User>(branch.getOperand(0))->operand_values(),
                                   [&](const Value* operand) { return shapes_.likely(operand)[Vectors].has_value(); });
    const bool endsLoop = loop != nullptr && loop->isLoopExiting(branch.getParent());
    const double missRate = followsIds ? 0 : endsLoop ? 1 / assumedTurns : 0.2;
    level(loop).throughput.add(share * (isSolo_ ? missRate * mispredictionCycles : followsIds ? 0.2 : 1), true, true);
  }

  void countLocality(Instruction& access, const Loop* loop, double share) {
    Value* address = getLoadStorePointerOperand(&access);
    if (spaceOf(address) != address_space::Global) return;
    const Shape shape = shapes_.likely(address);
    if (!shape[Lanes] && shape[Rows].value_or(0) != 0) model_.reusesColumns = true;
    if (loop == nullptr && shape[Lanes].value_or(0) != 0 && !shape.isUniform(Rows))
      level(loop).throughput.add(share * extraStreamCycles, false, true);
    const auto* walk = loop != nullptr ? dyn_cast<SCEVAddRecExpr>(evolution_.getSCEV(address)) : nullptr;
    if (walk == nullptr || shape[Vectors].value_or(0) == 0) return;
    const auto* step = dyn_cast<SCEVConstant>(walk->getOperand(1));
    if (step != nullptr && step->getAPInt().abs().ule(256)) return;
    level(loop).throughput.add(share * newRowCycles, false, !shape.isUniform(Rows));
    model_.reusesColumns |= shape.isUniform(Rows);
  }

  /// The longest chains that end in an instruction, within its level.
  struct Depth {
    double overall = 0;
    std::optional<double> fromLastTurn;
  };

  /// A turn must wait for a chain that comes from the last one. Other chains overlap with those of later turns, as far
  /// as the processor looks ahead.
  void followChain(const Instruction& instruction, const Loop* loop, double latency) {
    const auto isCarried = [&](const User* user) {
      return loop != nullptr && isa<PHINode>(user) && cast<PHINode>(user)->getParent() == loop->getHeader();
    };
    Depth depth{.fromLastTurn = isCarried(&instruction) ? std::optional(0.0) : std::nullopt};
    for (const Value* operand : instruction.operand_values()) {
      const auto found = depths_.find(operand);
      const bool isData = !shapes_.likely(operand)[Vectors] || !shapes_.likely(operand)[Rows];
      if (found == depths_.end() || !isData ||
          divergence_.loops().getLoopFor(cast<Instruction>(operand)->getParent()) != loop)
        continue;
      depth.overall = std::max(depth.overall, found->second.overall + latency);
      if (found->second.fromLastTurn)
        depth.fromLastTurn = std::max(depth.fromLastTurn.value_or(0), *found->second.fromLastTurn + latency);
    }
    depths_[&instruction] = depth;
    CostModel::Level& own = level(loop);
    const double exposed = std::min(1.0, ++instructionsOf_[loop] / overlappingInstructions);
    own.latency = std::max(own.latency, depth.overall * exposed);
    if (depth.fromLastTurn && any_of(instruction.users(), isCarried))
      own.latency = std::max(own.latency, *depth.fromLastTurn);
  }

  /// Finds the point of each level at which most registers are live, taking a value to live from its definition to its
  /// last use in preorder, and to the end of any loop in which it is used but not defined.
  void countRegisters() {
    DenseMap<const Instruction*, unsigned> positions;
    DenseMap<const Loop*, unsigned> loopEnds;
    SmallVector<const Instruction*> order;
    for (const Divergence::Node* node : divergence_.preorder()) {
      for (const Instruction& instruction : *node->block) {
        positions[&instruction] = order.size();
        order.push_back(&instruction);
      }
      loopEnds[divergence_.loops().getLoopFor(node->block)] = order.size() - 1;
    }
    std::vector<SmallVector<const Instruction*, 2>> endings(order.size());
    const Gang sample{1, 2, 2};
    PerGang live;
    const auto adjust = [&](const Instruction& value, double sign) {
      const auto [byVector, byRow] = repeats(value);
      double registers = vectorRegisters(value, shapes_, vectorBytes_);
      if (registers == 0 && shapes_.lattice().extents[Lanes] == 1 && (byVector || byRow))
        registers = model_.registerCount_ / integerRegisters;
      if (!value.getType()->isIntegerTy(1))
        live.add(sign * registers / (byRow ? model_.packedRows_ : 1), byVector, byRow);
    };
    for (const auto [position, value] : enumerate(order)) {
      unsigned last = position;
      for (const Use& use : value->uses()) {
        const auto* user = cast<Instruction>(use.getUser());
        if (const auto* phi = dyn_cast<PHINode>(user)) user = phi->getIncomingBlock(use)->getTerminator();
        last = std::max(last, positions[user]);
        const Loop* loop = divergence_.loops().getLoopFor(user->getParent());
        if (loop != nullptr && !loop->contains(value)) last = std::max(last, loopEnds[loop]);
      }
      if (last > position) {
        adjust(*value, 1);
        endings[last].push_back(value);
      }
      for (const Instruction* ended : endings[position]) adjust(*ended, -1);
      CostModel::Level& own = level(divergence_.loops().getLoopFor(value->getParent()));
      if (live.of(sample) > own.registers.of(sample)) own.registers = live;
      if (!isPrimitive(value, Primitive::Barrier)) continue;
      own.carried.add(live, 1);
      model_.instructions_.add(live, 2);
    }
  }

  CostModel& model_;
  const bool isSolo_;
  const uint32_t vectorBytes_;
  const unsigned leastPermutedElement_;
  const Divergence divergence_;
  const Shapes& shapes_;
  ScalarEvolution& evolution_;
  const LoopInfo& evolutionLoops_;
  const AccessGroups groups_;
  DenseMap<const Loop*, unsigned> levelOf_;
  DenseMap<const Value*, Depth> depths_;
  DenseMap<const Loop*, double> instructionsOf_;
};

CostModel::CostModel(Function& kernel, const Gang& family, uint32_t vectorBytes, unsigned leastPermutedElement,
                     FunctionAnalysisManager& analyses)
    : registerCount_(vectorBytes == 64 ? 32 : 16),
      packedRows_(packedRows({.lanes = family.lanes, .rows = 16}, vectorBytes)) {
  CostSurvey(*this, kernel, family, vectorBytes, leastPermutedElement, analyses).run();
}

double CostModel::cyclesPerItem(const Gang& gang) const {
  // Too few rows to fill a register cost as much as enough.
  Gang charged = gang;
  charged.rows = roundUp(gang.rows, packedRows_);
  double cycles = gangOverheadCycles;
  for (const Level& level : levels_) {
    const double spilled = std::max(0.0, level.registers.of(charged) - registerCount_);
    const double throughput = level.throughput.of(charged) * (spilled > 0 ? spillSlowdown : 1) *
                                  (1 + level.streams.of(gang) / prefetchedStreams) +
                              spilled * spillCycles;
    // The processor starts on the next work-item's short loop while this one's chain is still running.
    const double latency = level.latency * (gang.size() == 1 && level.isDivergent ? 0.6 : 1);
    double turn = std::max(throughput, latency) + 0.15 * std::min(throughput, latency);
    // The ids of a whole group are constants, and so are the masks and indices in its short barrier loops.
    if (gang.isWholeGroup && level.barriers > 0 && level.isShort) turn *= foldedShare;
    if (!gang.isWholeGroup)
      turn += level.barriers * (barrierCyclesPerGang + barrierCyclesPerPart * gang.parts()) + level.carried.of(charged);
    // A gang stays until its slowest work-item is done.
    if (level.isDivergent) turn *= 1 + 0.12 * std::log2(gang.size());
    cycles += level.turns * turn;
  }
  return cycles / gang.size();
}

}  // namespace tuff::cpu

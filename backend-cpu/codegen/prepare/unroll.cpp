#include "backend-cpu/codegen/prepare/unroll.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include "backend-cpu/codegen/analysis/waiting.hpp"
#include "backend-cpu/codegen/prepare/canonicalize_control_flow.hpp"
#include "backend-cpu/codegen/primitives.hpp"
#include "backend-cpu/codegen/widen/access_groups.hpp"
#include "backend-cpu/codegen/widen/memory.hpp"
#include "compiler/builtins/address_space.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

// Limits on the instructions that an unrolled loop comes to.
constexpr uint64_t maxSizeForRegisters = 8000;
constexpr uint64_t maxSizeOnRequest = 1500;
constexpr uint64_t maxSizeWithBarriers = 400;
constexpr uint64_t maxSmallSize = 100;

constexpr uint64_t maxRegisterArrayBytes = 1024;
constexpr uint64_t maxRowWalkSize = 48;
constexpr unsigned maxRowWalkCount = 16;
constexpr uint64_t maxRowWalkStep = 16;

uint64_t sizeOf(const Loop& loop) {
  uint64_t size = 0;
  for (const BasicBlock* block : loop.blocks()) size += block->size();
  return size;
}

/// Whether an address becomes a constant once the loops whose counters it depends on are gone. Collects their headers.
bool dependsOnCountersAlone(const Value* value, SmallPtrSetImpl<const Value*>& seen,
                            SmallVectorImpl<const BasicBlock*>& headers) {
  if (isa<Constant, AllocaInst>(value) || !seen.insert(value).second) return true;
  const auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr || primitiveOf(instruction) || seen.size() > 64) return false;
  if (const auto* load = dyn_cast<LoadInst>(instruction);
      load != nullptr && !isa<GlobalVariable>(getUnderlyingObject(load->getPointerOperand())))
    return false;
  if (isa<PHINode>(instruction)) headers.push_back(instruction->getParent());
  return all_of(instruction->operand_values(),
                [&](const Value* operand) { return dependsOnCountersAlone(operand, seen, headers); });
}

SmallPtrSet<const BasicBlock*, 8> findHeadersThatIndexRegisters(Function& function) {
  DenseMap<const AllocaInst*, SmallVector<const BasicBlock*>> headersOf;
  SmallPtrSet<const AllocaInst*, 8> inMemory;
  for (const Instruction& access : instructions(function)) {
    const Value* address = getLoadStorePointerOperand(&access);
    const auto* array = address != nullptr ? dyn_cast<AllocaInst>(getUnderlyingObject(address)) : nullptr;
    if (array == nullptr || inMemory.contains(array)) continue;
    SmallPtrSet<const Value*, 16> seen;
    if (*array->getAllocationSize(function.getDataLayout()) > maxRegisterArrayBytes ||
        !dependsOnCountersAlone(address, seen, headersOf[array]))
      inMemory.insert(array);
  }
  SmallPtrSet<const BasicBlock*, 8> all;
  for (const auto& [array, headers] : headersOf)
    if (!inMemory.contains(array)) all.insert(headers.begin(), headers.end());
  return all;
}

bool unroll(Loop& loop, unsigned count, bool leavesRemainder, FunctionAnalysisManager& analyses) {
  Function& function = *loop.getHeader()->getParent();
  const UnrollLoopOptions options{.Count = count, .Runtime = leavesRemainder, .AllowExpensiveTripCount = true};
  return UnrollLoop(&loop, options, &analyses.getResult<LoopAnalysis>(function),
                    &analyses.getResult<ScalarEvolutionAnalysis>(function),
                    &analyses.getResult<DominatorTreeAnalysis>(function),
                    &analyses.getResult<AssumptionAnalysis>(function), &analyses.getResult<TargetIRAnalysis>(function),
                    nullptr, true) != LoopUnrollResult::Unmodified;
}

}  // namespace

bool unrollLoops(Function& function, const UnrollPolicy& policy, FunctionAnalysisManager& analyses) {
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(function);
  if (loops.empty()) return false;
  ScalarEvolution& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  const auto indexingHeaders = findHeadersThatIndexRegisters(function);
  const auto sizeLimit = [&](const Loop& loop) -> uint64_t {
    const TransformationMode wish = hasUnrollTransformation(&loop);
    if (anyInstruction(loop, isBarrier)) return policy.barrierLoops ? maxSizeWithBarriers : 0;
    if (indexingHeaders.contains(loop.getHeader())) return maxSizeForRegisters;
    if (!policy.smallLoops || (wish & TM_Disable) != 0) return 0;
    return (wish & TM_Enable) != 0 ? maxSizeOnRequest : maxSmallSize;
  };
  bool changed = false;
  const auto outerFirst = loops.getLoopsInPreorder();
  for (Loop* loop : reverse(outerFirst)) {
    const unsigned trips = evolution.getSmallConstantTripCount(loop);
    if (trips != 0 && trips * sizeOf(*loop) <= sizeLimit(*loop)) changed |= unroll(*loop, trips, false, analyses);
  }
  return changed;
}

unsigned rowWalkCount(Instruction& access, const Divergence& divergence, ScalarEvolution& evolution) {
  const Loop* loop = divergence.loops().getLoopFor(access.getParent());
  if (!isa<LoadInst, StoreInst>(access) || loop == nullptr || loop->getNumBlocks() > 2 ||
      sizeOf(*loop) > maxRowWalkSize || divergence.node(loop->getHeader()).hasOwnMask ||
      anyInstruction(*loop, isBarrier))
    return 0;
  Value* address = getLoadStorePointerOperand(&access);
  const unsigned size = elementSize(access);
  const Stride stride = divergence.shapes().likely(address)[Lanes];
  if (size == 0 || stride == 0 || (stride && isDenseEnough(*stride, size, 1))) return 0;
  const auto* walk = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(address));
  const auto* step = walk != nullptr ? dyn_cast<SCEVConstant>(walk->getOperand(1)) : nullptr;
  if (step == nullptr || walk->getLoop()->getHeader() != loop->getHeader()) return 0;
  const uint64_t bytes = step->getAPInt().abs().getLimitedValue();
  if (!isPowerOf2_64(bytes) || bytes < size || bytes > maxRowWalkStep) return 0;
  return std::min<uint64_t>(maxRowWalkCount, std::min(64U, 32 * size) / bytes);
}

void unrollRowWalks(Function& function, const Gang& gang, Toolchain& toolchain) {
  FunctionAnalysisManager& analyses = toolchain.analyses();
  if (analyses.getResult<LoopAnalysis>(function).empty()) return;
  ScalarEvolution& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  const Divergence divergence(function, Lattice::ofGang(gang));
  MapVector<Loop*, unsigned> counts;
  for (Instruction& access : instructions(function)) {
    const unsigned count = rowWalkCount(access, divergence, evolution);
    if (count == 0) continue;
    counts[analyses.getResult<LoopAnalysis>(function).getLoopFor(access.getParent())] = count;
    const SCEV* step = cast<SCEVAddRecExpr>(evolution.getSCEV(getLoadStorePointerOperand(&access)))->getOperand(1);
    if (isa<LoadInst>(access) && getLoadStoreAddressSpace(&access) == address_space::Global &&
        evolution.isKnownPositive(step))
      access.setMetadata(forwardWalkKind, MDNode::get(function.getContext(), {}));
  }

  for (const auto& [loop, count] : counts) {
    // The unroller wants the exit test in the latch.
    BasicBlock* header = loop->getHeader();
    BasicBlock* latch = loop->getLoopLatch();
    if (latch == header || latch->size() != 1 || latch->getSinglePredecessor() != header) continue;
    evolution.forgetTopmostLoop(loop);
    evolution.forgetBlockAndLoopDispositions();
    analyses.getResult<LoopAnalysis>(function).removeBlock(latch);
    analyses.getResult<DominatorTreeAnalysis>(function).eraseNode(latch);
    header->getTerminator()->replaceSuccessorWith(latch, header);
    header->replacePhiUsesWith(latch, header);
    latch->eraseFromParent();

    const unsigned trips = evolution.getSmallConstantTripCount(loop);
    const bool isShort = trips != 0 && trips < 2 * count;
    unroll(*loop, isShort ? trips : count, !isShort && (trips == 0 || trips % count != 0), analyses);
  }
  if (counts.empty()) return;
  toolchain.run(function, "early-cse,simplifycfg<keep-loops>");
  canonicalize(function, toolchain);
}

}  // namespace tuff::cpu

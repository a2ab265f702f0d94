#include "backend-cpu/codegen/prepare/serial_loops.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

#include "backend-cpu/codegen/analysis/divergence.hpp"
#include "backend-cpu/codegen/primitives.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

bool anyInstruction(const Loop& loop, function_ref<bool(const Instruction&)> predicate) {
  return any_of(loop.blocks(), [&](const BasicBlock* block) { return any_of(*block, predicate); });
}

/// Whether every turn computes the same address, though perhaps anew.
bool staysPut(const Value* address, const Loop& loop) {
  SmallPtrSet<const Value*, 8> seen;
  for (SmallVector<const Value*> pending{address}; !pending.empty();) {
    const Value* value = pending.pop_back_val();
    if (loop.isLoopInvariant(value) || !seen.insert(value).second) continue;
    if (isa<PHINode, AtomicRMWInst>(value)) return false;
    append_range(pending, cast<Instruction>(value)->operand_values());
  }
  return true;
}

/// Whether a value is, within the loop, nothing but what was last read from memory.
bool isLastSeen(const Value* value, const Loop& loop, SmallPtrSetImpl<const Value*>& seen) {
  if (loop.isLoopInvariant(value) || isa<LoadInst, AtomicCmpXchgInst>(value) || !seen.insert(value).second) return true;
  return isa<PHINode, BitCastInst, ExtractValueInst, FreezeInst>(value) &&
         all_of(cast<Instruction>(value)->operand_values(),
                [&](const Value* operand) { return isLastSeen(operand, loop, seen); });
}

/// Such a loop tries in every turn to replace what it has just seen, so it fails only when another succeeds.
bool isRetryLoop(const Loop& loop, const DominatorTree& dominators) {
  return loop.isInnermost() && loop.getLoopLatch() != nullptr &&
         anyInstruction(loop, [&](const Instruction& instruction) {
           const auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction);
           SmallPtrSet<const Value*, 8> seen;
           return swap != nullptr && staysPut(swap->getPointerOperand(), loop) &&
                  !loop.isLoopInvariant(swap->getCompareOperand()) &&
                  isLastSeen(swap->getCompareOperand(), loop, seen) &&
                  dominators.dominates(swap->getParent(), loop.getLoopLatch());
         });
}

/// Whether an instruction looks again and again at one place, and can get the same answer for ever.
bool polls(const Instruction& instruction, const Loop& loop) {
  if (!staysPut(MemoryLocation::get(&instruction).Ptr, loop)) return false;
  const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  const bool counts = update != nullptr &&
                      is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update->getOperation()) &&
                      !match(update->getValOperand(), PatternMatch::m_Zero());
  return !counts;
}

bool decidesBranch(const Instruction& source, const Loop& loop) {
  SmallPtrSet<const User*, 16> seen;
  for (SmallVector<const User*> pending{&source}; !pending.empty();) {
    const User* value = pending.pop_back_val();
    if (isa<BranchInst, SwitchInst>(value)) return true;
    for (const User* user : value->users())
      if (loop.contains(cast<Instruction>(user)) && seen.insert(user).second) pending.push_back(user);
  }
  return false;
}

bool readsShared(const Instruction& instruction) {
  return isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction) &&
         (instruction.isAtomic() || instruction.isVolatile()) &&
         !isa<AllocaInst>(getUnderlyingObject(instruction.getOperand(0)));
}

void outline(Function& function, const LoopInfo& loops, function_ref<bool(const Loop&)> isWanted) {
  const auto needsGang = [](const Instruction& instruction) { return primitiveOf(&instruction).has_value(); };
  for (SmallVector<const Loop*> pending(loops.begin(), loops.end()); !pending.empty();) {
    const Loop& loop = *pending.pop_back_val();
    if (!isWanted(loop) || anyInstruction(loop, needsGang)) {
      append_range(pending, loop.getSubLoops());
      continue;
    }
    CodeExtractor(loop.getBlocks()).extractCodeRegion(CodeExtractorAnalysisCache(function));
  }
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (instruction.isLifetimeStartOrEnd()) instruction.eraseFromParent();
}

}  // namespace

bool waitsForOthers(Function& function) {
  if (none_of(instructions(function), readsShared)) return false;
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  const auto isBarrier = [](const Instruction& instruction) { return isPrimitive(&instruction, Primitive::Barrier); };
  return any_of(instructions(function), [&](const Instruction& instruction) {
    const Loop* loop = loops.getLoopFor(instruction.getParent());
    return loop != nullptr && readsShared(instruction) && polls(instruction, *loop) &&
           !isRetryLoop(*loop, dominators) && decidesBranch(instruction, *loop) && !anyInstruction(*loop, isBarrier);
  });
}

void outlineRetryLoops(Function& function) {
  if (none_of(instructions(function),
              [](const Instruction& instruction) { return isa<AtomicCmpXchgInst>(instruction); }))
    return;
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  outline(function, loops,
          [&](const Loop& loop) { return isRetryLoop(loop, dominators) && loop.getUniqueExitBlock() != nullptr; });
}

void outlineDivergentLoops(Function& function, const Gang& gang) {
  const Divergence divergence(function, Lattice::ofGang(gang));
  outline(function, divergence.loops(), [&](const Loop& loop) { return divergence.node(loop.getHeader()).hasOwnMask; });
}

}  // namespace tuff::cpu

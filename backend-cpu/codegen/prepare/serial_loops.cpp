#include "backend-cpu/codegen/prepare/serial_loops.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/MemoryLocation.h>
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

bool isRetryLoop(const Loop& loop) {
  return loop.isInnermost() && anyInstruction(loop, [&](const Instruction& instruction) {
           const auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction);
           return swap != nullptr && loop.isLoopInvariant(swap->getPointerOperand()) &&
                  !loop.isLoopInvariant(swap->getCompareOperand());
         });
}

/// Whether an instruction looks again and again at one place, and can get the same answer for ever.
bool polls(const Instruction& instruction, const Loop& loop) {
  if (!loop.isLoopInvariant(MemoryLocation::get(&instruction).Ptr)) return false;
  const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  const bool counts = update != nullptr &&
                      is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update->getOperation()) &&
                      !match(update->getValOperand(), PatternMatch::m_Zero());
  return !counts && !isRetryLoop(loop);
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
         (instruction.isAtomic() || instruction.isVolatile());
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
           decidesBranch(instruction, *loop) && !anyInstruction(*loop, isBarrier);
  });
}

void outlineRetryLoops(Function& function) {
  if (none_of(instructions(function),
              [](const Instruction& instruction) { return isa<AtomicCmpXchgInst>(instruction); }))
    return;
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  outline(function, loops, [](const Loop& loop) { return isRetryLoop(loop) && loop.getUniqueExitBlock() != nullptr; });
}

void outlineDivergentLoops(Function& function, const Gang& gang) {
  const Divergence divergence(function, Lattice::ofGang(gang));
  outline(function, divergence.loops(), [&](const Loop& loop) { return divergence.node(loop.getHeader()).hasOwnMask; });
}

}  // namespace tuff::cpu

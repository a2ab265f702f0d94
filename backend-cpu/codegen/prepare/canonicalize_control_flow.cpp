#include "backend-cpu/codegen/prepare/canonicalize_control_flow.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "support/llvm-releases/irreducible_loops.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

/// A work-item that reaches `unreachable` has no defined behaviour, and the most harmless one is to end.
void unifyReturns(Function& function) {
  SmallVector<Instruction*> ends;
  for (BasicBlock& block : function)
    if (succ_empty(&block)) ends.push_back(block.getTerminator());
  if (ends.empty() || (ends.size() == 1 && isa<ReturnInst>(ends[0]))) return;
  BasicBlock* exit = BasicBlock::Create(function.getContext(), "return", &function);
  ReturnInst::Create(function.getContext(), exit);
  for (Instruction* end : ends) ReplaceInstWithInst(end, BranchInst::Create(exit));
}

/// The result of a compare-and-swap, or of a call that returns a struct, cannot go through a phi or a select of
/// vectors.
void takePairsApart(Function& function) {
  SmallVector<ExtractValueInst*> members;
  for (Instruction& instruction : instructions(function))
    if (isa<ExtractValueInst>(instruction) && isa<AtomicCmpXchgInst, CallInst>(instruction.getOperand(0)))
      members.push_back(cast<ExtractValueInst>(&instruction));
  for (ExtractValueInst* member : members) member->moveAfter(cast<Instruction>(member->getAggregateOperand()));
}

}  // namespace

void canonicalizeControlFlow(Function& function) {
  for (BasicBlock& block : function) ConstantFoldTerminator(&block);
  EliminateUnreachableBlocks(function);
  unifyReturns(function);
  takePairsApart(function);
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Loop* loop : SmallVector<Loop*>(loops.begin(), loops.end()))
    simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, false);
  for (Loop* loop : loops.getLoopsInPreorder())
    if (BasicBlock* latch = loop->getLoopLatch(); latch->getSingleSuccessor() == nullptr)
      SplitBlockPredecessors(loop->getHeader(), latch, ".latch", &dominators, &loops);
  for (Loop* loop : loops) formLCSSARecursively(*loop, dominators, &loops, nullptr);
}

void canonicalize(Function& function, Toolchain& toolchain) {
  portable::prepareIrreducibleLoops(function);
  toolchain.run(function, "lower-switch,fix-irreducible");
  canonicalizeControlFlow(function);
}

}  // namespace tuff::cpu

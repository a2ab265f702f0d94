#include "backend-cpu/codegen/groups/skip_idle_atomics.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/builtins/address_space.hpp"
#include "compiler/passes/instructions.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

bool isOftenIdle(const AtomicRMWInst& update) {
  using Update = AtomicRMWInst;
  return update.getOrdering() == AtomicOrdering::Monotonic &&
         update.getPointerAddressSpace() == address_space::Global &&
         is_contained({Update::Min, Update::Max, Update::UMin, Update::UMax, Update::And, Update::Or},
                      update.getOperation());
}

void lookFirst(AtomicRMWInst& update) {
  IRBuilder<> builder(&update);
  LoadInst* seen = builder.CreateAlignedLoad(update.getType(), update.getPointerOperand(), update.getAlign());
  seen->setAtomic(update.getOrdering(), update.getSyncScopeID());
  Value* changes =
      builder.CreateICmpNE(buildAtomicRMWValue(update.getOperation(), builder, seen, update.getValOperand()), seen);
  Instruction* place = SplitBlockAndInsertIfThen(changes, &update, false);
  PHINode* old = PHINode::Create(update.getType(), 2, "old", update.getIterator());
  update.replaceAllUsesWith(old);
  update.moveBefore(*place->getParent(), place->getIterator());
  old->addIncoming(seen, seen->getParent());
  old->addIncoming(&update, update.getParent());
  if (old->use_empty()) old->eraseFromParent();
}

}  // namespace

void skipIdleAtomics(Function& kernel) {
  for (AtomicRMWInst* update : instructionsOf<AtomicRMWInst>(kernel))
    if (isOftenIdle(*update)) lookFirst(*update);
}

}  // namespace tuff::cpu

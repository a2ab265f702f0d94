#include "compiler/passes/instructions.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace tuff {

void replaceAndErase(Instruction* instruction, Value* replacement) {
  if (!instruction->getType()->isVoidTy()) instruction->replaceAllUsesWith(replacement);
  instruction->eraseFromParent();
}

Use* pointerUseOf(Instruction& instruction) {
  if (isa<StoreInst>(instruction)) return &instruction.getOperandUse(1);
  return isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction) ? &instruction.getOperandUse(0) : nullptr;
}

AtomicOrdering orderingOf(const Instruction& instruction) {
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) return load->getOrdering();
  if (const auto* store = dyn_cast<StoreInst>(&instruction)) return store->getOrdering();
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return update->getOrdering();
  if (const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) return exchange->getMergedOrdering();
  if (const auto* fence = dyn_cast<FenceInst>(&instruction)) return fence->getOrdering();
  return AtomicOrdering::NotAtomic;
}

Constant* identityOf(AtomicRMWInst::BinOp operation, Type* type) {
  switch (operation) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub:
    case AtomicRMWInst::Or:
    case AtomicRMWInst::Xor:
    case AtomicRMWInst::UMax: return Constant::getNullValue(type);
    case AtomicRMWInst::And:
    case AtomicRMWInst::UMin: return Constant::getAllOnesValue(type);
    case AtomicRMWInst::Max:  return ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
    case AtomicRMWInst::Min:  return ConstantInt::get(type, APInt::getSignedMaxValue(type->getScalarSizeInBits()));
    default:                  return nullptr;
  }
}

void makeNonAtomic(Instruction& access) {
  if (auto* update = dyn_cast<AtomicRMWInst>(&access))
    lowerAtomicRMWInst(update);
  else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&access))
    lowerAtomicCmpXchgInst(exchange);
  else if (auto* load = dyn_cast<LoadInst>(&access))
    load->setAtomic(AtomicOrdering::NotAtomic);
  else
    cast<StoreInst>(access).setAtomic(AtomicOrdering::NotAtomic);
}

}  // namespace tuff

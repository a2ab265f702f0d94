#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "backend-vulkan/codegen/passes.hpp"
#include "compiler/builtins/address_space.hpp"

namespace tuff::vulkan {

using namespace llvm;

namespace {

bool hasInstruction(AtomicRMWInst::BinOp operation) {
  return !AtomicRMWInst::isFPOperation(operation) &&
         !is_contained({AtomicRMWInst::Nand, AtomicRMWInst::UIncWrap, AtomicRMWInst::UDecWrap}, operation);
}

void expandToLoop(AtomicRMWInst& update, Type* integer) {
  IRBuilder<> builder(&update);
  const auto pointer = [&] { return update.getPointerOperand(); };
  Value* old =
      updateAtomically(builder, pointer, integer, update.getOrdering(), update.getSyncScopeID(), [&](Value* bits) {
        Value* value = builder.CreateBitCast(bits, update.getType());
        return builder.CreateBitCast(buildAtomicRMWValue(update.getOperation(), builder, value, update.getValOperand()),
                                     integer);
      });
  replaceAndErase(&update, builder.CreateBitCast(old, update.getType()));
}

/// Vulkan has no sequential consistency, but updates that both acquire and release do fall into one order.
void expandToUpdate(Instruction& access, Type* integer) {
  IRBuilder<> builder(&access);
  const bool isLoad = isa<LoadInst>(access);
  Value* operand =
      isLoad ? Constant::getNullValue(integer) : builder.CreateBitOrPointerCast(access.getOperand(0), integer);
  Value* old = builder.CreateAtomicRMW(isLoad ? AtomicRMWInst::Or : AtomicRMWInst::Xchg, *pointerUseOf(access), operand,
                                       getLoadStoreAlignment(&access), AtomicOrdering::SequentiallyConsistent,
                                       *getAtomicSyncScopeID(&access));
  replaceAndErase(&access, isLoad ? builder.CreateBitOrPointerCast(old, access.getType()) : nullptr);
}

/// For accesses that only move or compare bits.
void castToInteger(Instruction& access, Type* integer) {
  Type* type = access.getAccessType();
  IRBuilder<> builder(&access);
  Instruction* copy = access.clone();
  for (Use& operand : copy->operands())
    if (&operand != pointerUseOf(*copy)) operand.set(builder.CreateBitOrPointerCast(operand, integer));
  builder.Insert(copy);
  Value* result = nullptr;
  if (isa<AtomicCmpXchgInst>(access)) {
    copy->mutateType(StructType::get(integer, builder.getInt1Ty()));
    Value* old = builder.CreateBitOrPointerCast(builder.CreateExtractValue(copy, 0), type);
    result = makePair(builder, access.getType(), old, builder.CreateExtractValue(copy, 1));
  } else if (!isa<StoreInst>(access)) {
    copy->mutateType(integer);
    result = builder.CreateBitOrPointerCast(copy, type);
  }
  replaceAndErase(&access, result);
}

}  // namespace

void lowerAtomics(Function& function) {
  for (Instruction* access : instructionsOf(function)) {
    const Use* pointer = pointerUseOf(*access);
    if (!pointer || !access->isAtomic()) continue;
    Type* type = access->getAccessType();
    Type* integer = Type::getIntNTy(function.getContext(), function.getDataLayout().getTypeSizeInBits(type));
    auto* update = dyn_cast<AtomicRMWInst>(access);
    if (spaceOf(*pointer) == address_space::Private)
      makeNonAtomic(*access);
    else if (integer->getIntegerBitWidth() < 32)
      unsupported(*access);
    else if (update && !hasInstruction(update->getOperation()))
      expandToLoop(*update, integer);
    else if (isa<LoadInst, StoreInst>(access) && orderingOf(*access) == AtomicOrdering::SequentiallyConsistent)
      expandToUpdate(*access, integer);
    else if (type != integer)
      castToInteger(*access, integer);
  }
}

}  // namespace tuff::vulkan

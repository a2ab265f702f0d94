#include "compiler/passes/narrow_stores.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/builtins/address_space.hpp"
#include "compiler/passes/instructions.hpp"

namespace tuff {
namespace {

using namespace llvm;

/// Whether `value` is what `store` overwrites, read for nothing else.
bool isOldContent(const Value* value, const StoreInst& store) {
  const auto* load = dyn_cast<LoadInst>(value);
  return load != nullptr && load->hasOneUse() && load->getParent() == store.getParent() &&
         load->getPointerOperand() == store.getPointerOperand() &&
         std::none_of(std::next(load->getIterator()), store.getIterator(), std::mem_fn(&Instruction::mayWriteToMemory));
}

void storeComponent(StoreInst& whole, Value* component, Value* index) {
  IRBuilder<> builder(&whole);
  const uint64_t size = whole.getDataLayout().getTypeStoreSize(component->getType());
  const auto* fixed = dyn_cast<ConstantInt>(index);
  builder.CreateAlignedStore(component, builder.CreateGEP(component->getType(), whole.getPointerOperand(), index),
                             commonAlignment(whole.getAlign(), fixed != nullptr ? fixed->getZExtValue() * size : size),
                             whole.isVolatile());
}

void storeNewComponents(StoreInst& whole, ShuffleVectorInst& mixture) {
  IRBuilder<> builder(&whole);
  const ArrayRef<int> mask = mixture.getShuffleMask();
  for (const auto [index, source] : enumerate(mask))
    if (const int taken = source - static_cast<int>(mask.size()); taken >= 0)
      storeComponent(whole, builder.CreateExtractElement(mixture.getOperand(1), taken), builder.getInt64(index));
}

/// Whether each component that comes from the first operand stays in its place.
bool keepsFirstOperand(const ShuffleVectorInst& mixture) {
  const ArrayRef<int> mask = mixture.getShuffleMask();
  return !mixture.changesLength() && all_of(enumerate(mask), [&](const auto& entry) {
    return std::cmp_equal(entry.value(), entry.index()) || std::cmp_greater_equal(entry.value(), mask.size());
  });
}

bool mayBePrivate(const Value* pointer) {
  const Value* object = getUnderlyingObject(pointer);
  const unsigned space = spaceOf(object);
  return space == address_space::Private || (space == address_space::Generic && isa<Argument>(object));
}

void narrow(StoreInst& store) {
  auto* changed = dyn_cast<Instruction>(store.getValueOperand());
  if (!isa_and_present<InsertElementInst, ShuffleVectorInst>(changed) || !changed->hasOneUse()) return;
  if (!isOldContent(changed->getOperand(0), store)) return;
  if (auto* mixture = dyn_cast<ShuffleVectorInst>(changed)) {
    if (!keepsFirstOperand(*mixture)) return;
    storeNewComponents(store, *mixture);
  } else {
    // An index into a private vector would keep it out of the registers.
    if (!isa<Constant>(changed->getOperand(2)) && mayBePrivate(store.getPointerOperand())) return;
    storeComponent(store, changed->getOperand(1), changed->getOperand(2));
  }
  auto* load = cast<Instruction>(changed->getOperand(0));
  store.eraseFromParent();
  changed->eraseFromParent();
  load->eraseFromParent();
}

}  // namespace

void narrowStores(Function& function) {
  for (StoreInst* store : instructionsOf<StoreInst>(function))
    if (store->getPointerAddressSpace() != address_space::Private) narrow(*store);
}

}  // namespace tuff

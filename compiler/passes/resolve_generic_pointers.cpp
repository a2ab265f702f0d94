#include "compiler/passes/resolve_generic_pointers.hpp"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>

#include "compiler/passes/instructions.hpp"
#include "compiler/passes/prepared_kernel.hpp"
#include "compiler/passes/simplifier.hpp"

namespace tuff {
namespace {

using namespace llvm;

bool isGeneric(const Value* value) {
  return value->getType()->isPointerTy() && spaceOf(value) == address_space::Generic;
}

/// The address space that all origins of a generic pointer share.
std::optional<unsigned> originOf(Value* pointer) {
  std::optional<unsigned> space;
  SmallPtrSet<Value*, 8> seen;
  SmallVector<Value*> pending{pointer};
  while (!pending.empty()) {
    Value* value = pending.pop_back_val();
    if (!seen.insert(value).second || isa<UndefValue>(value)) continue;
    if (auto* cast = dyn_cast<AddrSpaceCastOperator>(value)) {
      if (space.value_or(cast->getSrcAddressSpace()) != cast->getSrcAddressSpace()) return std::nullopt;
      space = cast->getSrcAddressSpace();
    } else if (isa<GEPOperator, BitCastOperator, PHINode, SelectInst>(value)) {
      copy_if(llvm::cast<User>(value)->operand_values(), std::back_inserter(pending), isGeneric);
    } else {
      return std::nullopt;
    }
  }
  return space;
}

void answerQuery(CallInst& call) {
  const Function* callee = call.getCalledFunction();
  if (callee == nullptr || callee->getName() != "__tuff_address_space_of") return;
  if (const std::optional<unsigned> space = originOf(call.getArgOperand(0)))
    replaceAndErase(&call, ConstantInt::get(call.getType(), *space));
}

/// LLVM leaves volatile accesses generic, but follows a cast to a named address space back to its origin.
void castVolatileAccess(Instruction& access) {
  Use& pointer = access.getOperandUse(isa<StoreInst>(access) ? StoreInst::getPointerOperandIndex() : 0);
  if (!isGeneric(pointer)) return;
  if (const std::optional<unsigned> space = originOf(pointer))
    pointer.set(
        new AddrSpaceCastInst(pointer, PointerType::get(access.getContext(), *space), "", access.getIterator()));
}

}  // namespace

bool resolveGenericPointers(Function& function, Simplifier& simplifier) {
  if (none_of(instructions(function), [](Instruction& user) { return any_of(user.operand_values(), isGeneric); }))
    return false;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (auto* call = dyn_cast<CallInst>(&instruction))
      answerQuery(*call);
    else if (instruction.isVolatile())
      castVolatileAccess(instruction);
  }
  simplifier.inferAddressSpaces(function);
  return true;
}

}  // namespace tuff

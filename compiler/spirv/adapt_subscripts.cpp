#include "compiler/spirv/adapt_subscripts.hpp"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

namespace tuff {
namespace {

using namespace llvm;

bool hasEmptyArray(const Type* type) {
  if (!type->isAggregateType()) return false;
  return (type->isArrayTy() && type->getArrayNumElements() == 0) || any_of(type->subtypes(), hasEmptyArray);
}

Type* bytesFor(Type* type, const Module& module) {
  return ArrayType::get(Type::getInt8Ty(module.getContext()),
                        std::max<uint64_t>(module.getDataLayout().getTypeAllocSize(type), 1));
}

/// Only a declaration, whose type matters to nobody.
void retype(GlobalVariable& variable) {
  Module& module = *variable.getParent();
  convertUsersOfConstantsToInstructions({&variable});
  auto* bytes = new GlobalVariable(module, bytesFor(variable.getValueType(), module), variable.isConstant(),
                                   variable.getLinkage(), nullptr, "", &variable, GlobalValue::NotThreadLocal,
                                   variable.getAddressSpace());
  bytes->copyAttributesFrom(&variable);
  bytes->takeName(&variable);
  variable.replaceAllUsesWith(bytes);
  variable.eraseFromParent();
}

void adapt(Instruction& instruction) {
  if (isa<InsertElementInst, ExtractElementInst>(instruction)) {
    Use& subscript = instruction.getOperandUse(instruction.getNumOperands() - 1);
    IRBuilder<> builder(&instruction);
    if (subscript->getType()->isIntegerTy(1)) subscript.set(builder.CreateZExt(subscript, builder.getInt32Ty()));
  } else if (auto* variable = dyn_cast<AllocaInst>(&instruction);
             variable && hasEmptyArray(variable->getAllocatedType())) {
    variable->setAllocatedType(bytesFor(variable->getAllocatedType(), *variable->getModule()));
  } else if (auto* element = dyn_cast<GetElementPtrInst>(&instruction);
             element && hasEmptyArray(element->getSourceElementType())) {
    IRBuilder<> builder(element);
    Value* offset = emitGEPOffset(&builder, element->getDataLayout(), element);
    element->replaceAllUsesWith(
        builder.Insert(GetElementPtrInst::Create(builder.getInt8Ty(), element->getPointerOperand(), offset)));
    element->eraseFromParent();
  }
}

}  // namespace

void adaptSubscripts(Module& module) {
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (variable.isDeclaration() && hasEmptyArray(variable.getValueType()))
      retype(variable);
    else if (any_of(variable.users(), [](const User* user) {
               return isa<ConstantExpr>(user) && isa<GEPOperator>(user) &&
                      hasEmptyArray(cast<GEPOperator>(user)->getSourceElementType());
             }))
      convertUsersOfConstantsToInstructions({&variable});
  }
  for (Function& function : module)
    for (Instruction& instruction : make_early_inc_range(instructions(function))) adapt(instruction);
}

}  // namespace tuff

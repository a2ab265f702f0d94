#include "compiler/spirv/adapt_opaque_values.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace tuff {
namespace {

using namespace llvm;

bool isOpaque(const Value* value) { return value->getType()->isTargetExtTy(); }

/// Reads `value` as `type`, before `place`.
Value* reinterpret(Value* value, Type* type, Instruction& place) {
  BasicBlock& entry = place.getFunction()->getEntryBlock();
  IRBuilder<> builder(&place);
  Value* memory = IRBuilder<>(&entry, entry.begin()).CreateAlloca(builder.getInt64Ty());
  builder.CreateStore(value, memory);
  return builder.CreateLoad(type, memory);
}

void adaptConstant(Use& operand) {
  if (isa<ConstantPointerNull>(operand)) return operand.set(Constant::getNullValue(operand->getType()));
  auto* conversion = dyn_cast<ConstantExpr>(operand);
  if (conversion == nullptr) return;
  auto* phi = dyn_cast<PHINode>(operand.getUser());
  Instruction* place =
      phi != nullptr ? phi->getIncomingBlock(operand)->getTerminator() : cast<Instruction>(operand.getUser());
  operand.set(reinterpret(conversion->getOperand(0), operand->getType(), *place));
}

}  // namespace

void adaptOpaqueValues(Function& function) {
  Type* word = Type::getInt64Ty(function.getContext());
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    for (Use& operand : instruction.operands()) {
      if (!isOpaque(operand)) continue;
      adaptConstant(operand);
      if (isa<ICmpInst>(instruction)) operand.set(reinterpret(operand, word, instruction));
    }
    if (isa<CastInst>(instruction) && (isOpaque(&instruction) || isOpaque(instruction.getOperand(0)))) {
      instruction.replaceAllUsesWith(reinterpret(instruction.getOperand(0), instruction.getType(), instruction));
      instruction.eraseFromParent();
    }
  }
}

}  // namespace tuff

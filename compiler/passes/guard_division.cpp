#include "compiler/passes/guard_division.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/passes/instructions.hpp"

namespace tuff {
namespace {

using namespace llvm;

bool isHarmless(const Value* divisor, bool isSigned) {
  if (const auto* number = dyn_cast_or_null<ConstantInt>(divisor))
    return !number->isZero() && !(isSigned && number->isMinusOne());
  const auto* vector = dyn_cast_or_null<ConstantDataVector>(divisor);
  return vector != nullptr && all_of(seq(vector->getNumElements()), [&](unsigned index) {
           return isHarmless(vector->getElementAsConstant(index), isSigned);
         });
}

void guard(Instruction& division) {
  IRBuilder<> builder(&division);
  Type* type = division.getType();
  Constant* one = ConstantInt::get(type, 1);
  Value* divisor = builder.CreateFreeze(division.getOperand(1));
  Value* traps = isSignedDivision(division.getOpcode()) ? builder.CreateICmpULE(builder.CreateAdd(divisor, one), one)
                                                        : builder.CreateIsNull(divisor);
  division.setOperand(1, builder.CreateSelect(traps, one, divisor));
  if (division.getOpcode() != Instruction::SDiv) return;

  // Dividing by 1 in place of -1 leaves the remainder right, but the quotient with the wrong sign.
  builder.SetInsertPoint(division.getNextNode());
  Value* isMinusOne = builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type));
  Value* negated = builder.CreateNeg(&division);
  Value* quotient = builder.CreateSelect(isMinusOne, negated, &division);
  division.replaceUsesWithIf(quotient,
                             [&](const Use& use) { return use.getUser() != quotient && use.getUser() != negated; });
}

}  // namespace

void guardDivision(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (instruction.isIntDivRem() && !isHarmless(instruction.getOperand(1), isSignedDivision(instruction.getOpcode())))
      guard(instruction);
}

}  // namespace tuff

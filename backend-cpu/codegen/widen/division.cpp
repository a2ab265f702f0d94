#include "backend-cpu/codegen/widen/division.hpp"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace tuff::cpu {
namespace {

bool isSigned(unsigned opcode) { return opcode == Instruction::SDiv || opcode == Instruction::SRem; }

Value* divideAsDoubles(IRBuilderBase& builder, bool isSigned, Value* dividend, Value* divisor) {
  Type* type = dividend->getType();
  const auto toDouble = [&](Value* value) {
    Type* real = value->getType()->getWithNewType(builder.getDoubleTy());
    return isSigned ? builder.CreateSIToFP(value, real) : builder.CreateUIToFP(value, real);
  };
  Value* numerator = toDouble(dividend);
  Value* quotient = nullptr;
  if (Value* common = getSplatValue(divisor)) {
    // Half a unit more keeps an exact multiple above its quotient, whichever way the reciprocal rounds.
    Value* half = ConstantFP::get(numerator->getType(), 0.5);
    if (isSigned) half = builder.CreateCopySign(half, numerator);
    Value* reciprocal = builder.CreateFDiv(ConstantFP::get(builder.getDoubleTy(), 1), toDouble(common));
    quotient = builder.CreateFMul(builder.CreateFAdd(numerator, half),
                                  builder.CreateVectorSplat(cast<VectorType>(type)->getElementCount(), reciprocal));
  } else {
    quotient = builder.CreateFDiv(numerator, toDouble(divisor));
  }
  return builder.CreateFreeze(isSigned ? builder.CreateFPToSI(quotient, type) : builder.CreateFPToUI(quotient, type));
}

}  // namespace

Value* createSafeDivisor(IRBuilderBase& builder, unsigned opcode, Value* dividend, Value* divisor) {
  if (isa<Constant>(divisor)) return divisor;
  Type* type = divisor->getType();
  divisor = builder.CreateFreeze(divisor);
  Value* traps = builder.CreateIsNull(divisor);
  if (isSigned(opcode)) {
    Value* least = ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
    traps = builder.CreateOr(traps, builder.CreateAnd(builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type)),
                                                      builder.CreateICmpEQ(builder.CreateFreeze(dividend), least)));
  }
  return builder.CreateSelect(traps, ConstantInt::get(type, 1), divisor);
}

Value* createVectorDivision(GangValues& values, unsigned opcode, Value* dividend, Value* divisor) {
  IRBuilderBase& builder = values.builder;
  Type* type = dividend->getType();
  const auto finish = [&](Value* quotient) {
    const bool wantsQuotient = opcode == Instruction::SDiv || opcode == Instruction::UDiv;
    return wantsQuotient ? quotient : builder.CreateSub(dividend, builder.CreateMul(quotient, divisor));
  };
  if (type->getScalarSizeInBits() <= 32) return finish(divideAsDoubles(builder, isSigned(opcode), dividend, divisor));

  const auto narrowly = [&] { return Values{finish(divideAsDoubles(builder, true, dividend, divisor))}; };
  const auto laneByLane = [&] {
    return Values{builder.CreateBinOp(static_cast<Instruction::BinaryOps>(opcode), dividend,
                                      createSafeDivisor(builder, opcode, dividend, divisor))};
  };
  Value* isLarge = builder.CreateICmpUGT(builder.CreateOr(dividend, divisor), ConstantInt::get(type, UINT32_MAX));
  return values.choose(builder.CreateNot(builder.CreateOrReduce(builder.CreateFreeze(isLarge))), narrowly,
                       laneByLane)[0];
}

}  // namespace tuff::cpu

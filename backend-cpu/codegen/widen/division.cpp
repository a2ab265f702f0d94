#include "backend-cpu/codegen/widen/division.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include "compiler/passes/instructions.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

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

/// Whether the processor converts between vectors of longs and of doubles.
bool convertsLongs(unsigned vectorBytes) { return vectorBytes == 64; }

/// Each step takes a quotient that is a little too low out of what is left. The first leaves under 2^15 divisors, and
/// the second at most one.
Value* divideInSteps(IRBuilderBase& builder, Value* dividend, Value* divisor) {
  auto* type = cast<VectorType>(dividend->getType());
  const auto toDouble = [&](Value* value) {
    return builder.CreateUIToFP(value, value->getType()->getWithNewType(builder.getDoubleTy()));
  };
  Value* common = getSplatValue(divisor);
  Value* real = toDouble(common != nullptr ? common : divisor);
  Value* reciprocal = builder.CreateFDiv(ConstantFP::get(real->getType(), 1 - 0x1p-50), real);
  if (common != nullptr) reciprocal = builder.CreateVectorSplat(type->getElementCount(), reciprocal);

  Value* quotient = Constant::getNullValue(type);
  Value* rest = dividend;
  for (int step = 0; step < 2; ++step) {
    Value* part = builder.CreateFreeze(builder.CreateFPToUI(builder.CreateFMul(toDouble(rest), reciprocal), type));
    quotient = builder.CreateAdd(quotient, part);
    rest = builder.CreateSub(rest, builder.CreateMul(part, divisor));
  }
  return builder.CreateAdd(quotient, builder.CreateZExt(builder.CreateICmpUGE(rest, divisor), type));
}

Value* divideLongs(IRBuilderBase& builder, bool isSigned, Value* dividend, Value* divisor) {
  if (!isSigned) return divideInSteps(builder, dividend, divisor);
  const auto magnitude = [&](Value* value) {
    return builder.CreateBinaryIntrinsic(Intrinsic::abs, value, builder.getFalse());
  };
  Value* size = magnitude(dividend);
  Value* quotient = divideInSteps(builder, size, magnitude(divisor));
  Value* isNegative = builder.CreateIsNeg(builder.CreateXor(dividend, divisor));
  return builder.CreateSelect(isNegative, builder.CreateNeg(quotient), quotient);
}

}  // namespace

bool needsOwnDivision(const Instruction& division, unsigned vectorBytes) {
  const auto* divisor = dyn_cast<ConstantInt>(division.getOperand(1));
  return !isa<Constant>(division.getOperand(1)) ||
         (convertsLongs(vectorBytes) && divisor != nullptr && divisor->getBitWidth() == 64 &&
          !divisor->getValue().abs().isPowerOf2());
}

Value* createSafeDivisor(IRBuilderBase& builder, unsigned opcode, Value* dividend, Value* divisor) {
  if (isa<Constant>(divisor)) return divisor;
  Type* type = divisor->getType();
  divisor = builder.CreateFreeze(divisor);
  Value* traps = builder.CreateIsNull(divisor);
  if (isSignedDivision(opcode)) {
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
  if (type->getScalarSizeInBits() <= 32)
    return finish(divideAsDoubles(builder, isSignedDivision(opcode), dividend, divisor));

  const auto narrowly = [&] { return Values{finish(divideAsDoubles(builder, true, dividend, divisor))}; };
  const auto fully = [&] {
    if (type->getScalarSizeInBits() == 64 && convertsLongs(values.vectorBytes))
      return Values{finish(divideLongs(builder, isSignedDivision(opcode), dividend, divisor))};
    return Values{builder.CreateBinOp(static_cast<Instruction::BinaryOps>(opcode), dividend,
                                      createSafeDivisor(builder, opcode, dividend, divisor))};
  };
  if (isa<Constant>(divisor)) return fully()[0];
  Value* isLarge = builder.CreateICmpUGT(builder.CreateOr(dividend, divisor), ConstantInt::get(type, UINT32_MAX));
  return values.choose(builder.CreateNot(builder.CreateOrReduce(builder.CreateFreeze(isLarge))), narrowly, fully)[0];
}

}  // namespace tuff::cpu

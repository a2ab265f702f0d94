#include <llvm/IR/IntrinsicInst.h>

#include "backend-vulkan/codegen/passes.hpp"

namespace tuff::vulkan {

using namespace llvm;

namespace {

Value* constantLike(const Value* model, double value) { return ConstantFP::get(model->getType(), value); }

Value* fusedMultiplyAdd(IRBuilderBase& builder, Value* a, Value* b, Value* c) {
  return builder.CreateIntrinsic(Intrinsic::fma, a->getType(), {a, b, c});
}

/// One step of Newton's method. Zeros and infinities, which it would spoil, stay as they are.
Value* refine(IRBuilderBase& builder, Value* estimate, Value* residual, Value* slope) {
  Value* better = fusedMultiplyAdd(builder, residual, slope, estimate);
  return builder.CreateSelect(builder.CreateFCmpONE(better, estimate), better, estimate);
}

/// Vulkan bounds a quotient only if the divisor's reciprocal is a normal number, so extreme divisors are scaled.
Value* divide(IRBuilderBase& builder, Value* dividend, Value* divisor, const Target& target, bool refines) {
  Value* magnitude = builder.CreateUnaryIntrinsic(Intrinsic::fabs, divisor);
  Value* scale = builder.CreateSelect(builder.CreateFCmpOGT(magnitude, constantLike(divisor, 0x1p96)),
                                      constantLike(divisor, 0x1p-32), constantLike(divisor, 1));
  // A driver may divide by a denormal and yet flush it in the refinement, which would double the quotient.
  if (target.singleControls.preservesDenormals || refines)
    scale = builder.CreateSelect(builder.CreateFCmpOLT(magnitude, constantLike(divisor, 0x1p-96)),
                                 constantLike(divisor, 0x1p32), scale);
  divisor = builder.CreateFMul(divisor, scale);
  Value* quotient = builder.CreateFDiv(dividend, divisor);
  if (refines) {
    Value* residual = fusedMultiplyAdd(builder, builder.CreateFNeg(divisor), quotient, dividend);
    quotient = refine(builder, quotient, residual, builder.CreateFDiv(constantLike(divisor, 1), divisor));
  }
  return builder.CreateFMul(quotient, scale);
}

Value* refinedRoot(IRBuilderBase& builder, Value* square) {
  Value* root = builder.CreateUnaryIntrinsic(Intrinsic::sqrt, square);
  Value* residual = fusedMultiplyAdd(builder, builder.CreateFNeg(root), root, square);
  return refine(builder, root, residual, builder.CreateFDiv(constantLike(root, 0.5), root));
}

/// A float has more than twice the digits of a half, so this rounds correctly.
Value* throughFloat(IRBuilderBase& builder, Instruction& instruction) {
  Type* wide = instruction.getType()->getWithNewType(builder.getFloatTy());
  Value* first = builder.CreateFPExt(instruction.getOperand(0), wide);
  Value* result = isa<IntrinsicInst>(instruction)
                      ? builder.CreateUnaryIntrinsic(Intrinsic::sqrt, first)
                      : builder.CreateFDiv(first, builder.CreateFPExt(instruction.getOperand(1), wide));
  return builder.CreateFPTrunc(result, instruction.getType());
}

}  // namespace

void boundDivision(Function& function, const Target& target) {
  for (Instruction* instruction : instructionsOf(function)) {
    const auto* intrinsic = dyn_cast<IntrinsicInst>(instruction);
    const bool isRoot = intrinsic && intrinsic->getIntrinsicID() == Intrinsic::sqrt;
    if (!isRoot && instruction->getOpcode() != Instruction::FDiv) continue;

    IRBuilder<> builder(instruction);
    const Type* type = instruction->getType()->getScalarType();
    if (type->isHalfTy()) {
      replaceAndErase(instruction, throughFloat(builder, *instruction));
    } else if (type->isFloatTy() && !target.exactDivision && !instruction->hasApproxFunc()) {
      // The library's error bounds assume correct rounding. Only a program's own arithmetic is marked as needing less.
      const bool refines = target.fusedMultiplyAdd && cast<FPMathOperator>(instruction)->getFPAccuracy() < 2.5F;
      if (!isRoot)
        replaceAndErase(instruction,
                        divide(builder, instruction->getOperand(0), instruction->getOperand(1), target, refines));
      else if (refines)
        replaceAndErase(instruction, refinedRoot(builder, instruction->getOperand(0)));
    }
  }
}

}  // namespace tuff::vulkan

#include "compiler/spirv/adapt_intrinsics.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "support/error.hpp"

namespace tuff {
namespace {

using namespace llvm;

/// Widening would be quicker, but nothing is wider than a long.
Value* productOverflows(IRBuilderBase& builder, Value* left, Value* right, bool isSigned) {
  Value* zero = ConstantInt::get(left->getType(), 0);
  Value* one = ConstantInt::get(left->getType(), 1);
  Value* limit = ConstantInt::getAllOnesValue(left->getType());
  if (isSigned) {
    Value* isNegative = builder.CreateICmpSLT(builder.CreateXor(left, right), zero);
    limit = builder.CreateAdd(builder.CreateLShr(limit, one), builder.CreateZExt(isNegative, left->getType()));
    for (Value** factor : {&left, &right})
      *factor = builder.CreateSelect(builder.CreateICmpSLT(*factor, zero), builder.CreateNeg(*factor), *factor);
  }
  Value* isZero = builder.CreateICmpEQ(left, zero);
  Value* most = builder.CreateUDiv(limit, builder.CreateSelect(isZero, one, left));
  return builder.CreateAnd(builder.CreateNot(isZero), builder.CreateICmpUGT(right, most));
}

Value* overflows(IRBuilderBase& builder, const WithOverflowInst& operation, Value* left, Value* right, Value* result) {
  const bool adds = operation.getBinaryOp() == Instruction::Add;
  if (operation.getBinaryOp() == Instruction::Mul) return productOverflows(builder, left, right, operation.isSigned());
  if (!operation.isSigned()) return adds ? builder.CreateICmpULT(result, left) : builder.CreateICmpULT(left, right);
  Value* shouldShrink =
      builder.CreateICmp(adds ? CmpInst::ICMP_SLT : CmpInst::ICMP_SGT, right, ConstantInt::get(right->getType(), 0));
  return builder.CreateXor(builder.CreateICmpSLT(result, left), shouldShrink);
}

void expand(WithOverflowInst& operation) {
  Value* left = operation.getLHS();
  Value* right = operation.getRHS();
  // Clang then computes with one bit more than the widest operand has.
  require(isPowerOf2_32(left->getType()->getScalarSizeInBits()), CL_BUILD_PROGRAM_FAILURE,
          "'{}' checks for overflow in a mix of signed and unsigned types, which is not supported",
          operation.getFunction()->getName().str());
  IRBuilder<> builder(&operation);
  Value* result = builder.CreateBinOp(operation.getBinaryOp(), left, right);
  const std::array parts{result, overflows(builder, operation, left, right, result)};
  for (User* user : operation.users())
    user->replaceAllUsesWith(parts.at(cast<ExtractValueInst>(user)->getIndices()[0]));
}

}  // namespace

void adaptIntrinsics(Function& function) {
  SmallVector<IntrinsicInst*> calls;
  for (Instruction& instruction : instructions(function))
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) calls.push_back(call);
  for (IntrinsicInst* call : calls) {
    auto* operation = dyn_cast<WithOverflowInst>(call);
    if (operation != nullptr && all_of(call->users(), IsaPred<ExtractValueInst>))
      expand(*operation);
    else if (call->getIntrinsicID() == Intrinsic::expect_with_probability)
      call->replaceAllUsesWith(call->getArgOperand(0));
    else if (call->getIntrinsicID() != Intrinsic::prefetch)
      continue;
    for (User* user : make_early_inc_range(call->users())) cast<Instruction>(user)->eraseFromParent();
    Function* intrinsic = call->getCalledFunction();
    call->eraseFromParent();
    if (intrinsic->use_empty()) intrinsic->eraseFromParent();
  }
}

}  // namespace tuff

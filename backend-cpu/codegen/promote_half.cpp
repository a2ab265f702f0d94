#include "backend-cpu/codegen/promote_half.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/passes/instructions.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

bool isHalfVector(const Type* type) { return type->isVectorTy() && type->getScalarType()->isHalfTy(); }

Value* promoted(IRBuilder<>& builder, Instruction& instruction) {
  Type* type = instruction.getType();
  const auto widen = [&](Value* half) {
    return builder.CreateFPExt(half, half->getType()->getWithNewType(builder.getFloatTy()));
  };
  if (const auto* conversion = dyn_cast<CastInst>(&instruction)) {
    if (isa<FPToSIInst, FPToUIInst>(conversion) && isHalfVector(conversion->getSrcTy()))
      return builder.CreateCast(conversion->getOpcode(), widen(conversion->getOperand(0)), type);
    // Integers that float would round are far beyond the range of half.
    if (isa<SIToFPInst, UIToFPInst>(conversion) && isHalfVector(type))
      return builder.CreateFPTrunc(builder.CreateCast(conversion->getOpcode(), conversion->getOperand(0),
                                                      type->getWithNewType(builder.getFloatTy())),
                                   type);
  }
  auto* call = dyn_cast<IntrinsicInst>(&instruction);
  if (call == nullptr || !isHalfVector(type) ||
      !is_contained({Intrinsic::minnum, Intrinsic::maxnum, Intrinsic::floor, Intrinsic::ceil, Intrinsic::trunc,
                     Intrinsic::rint, Intrinsic::roundeven, Intrinsic::sqrt, Intrinsic::fma},
                    call->getIntrinsicID()))
    return nullptr;
  const SmallVector<Value*, 3> operands(map_range(call->args(), widen));
  return builder.CreateFPTrunc(builder.CreateIntrinsic(operands[0]->getType(), call->getIntrinsicID(), operands, call),
                               type);
}

}  // namespace

void promoteHalf(Function& function) {
  IRBuilder<> builder(function.getContext());
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    builder.SetInsertPoint(&instruction);
    if (Value* replacement = promoted(builder, instruction)) replaceAndErase(&instruction, replacement);
  }
}

}  // namespace tuff::cpu

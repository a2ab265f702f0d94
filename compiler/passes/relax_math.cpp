#include "compiler/passes/relax_math.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

namespace tuff {
namespace {

using namespace llvm;

constexpr float singleDivisionUlps = 2.5F;

Instruction* contractibleProduct(Value* value) {
  auto* product = dyn_cast<Instruction>(value);
  const bool fits = product != nullptr && product->getOpcode() == Instruction::FMul && product->hasOneUse() &&
                    product->hasAllowContract();
  return fits ? product : nullptr;
}

void contract(Instruction& sum) {
  const unsigned side = contractibleProduct(sum.getOperand(0)) != nullptr ? 0 : 1;
  Instruction* product = contractibleProduct(sum.getOperand(side));
  if (product == nullptr) return;

  IRBuilder<> builder(&sum);
  builder.setFastMathFlags(sum.getFastMathFlags() & product->getFastMathFlags());
  Value* factor = product->getOperand(0);
  Value* addend = sum.getOperand(1 - side);
  if (sum.getOpcode() == Instruction::FSub) {
    Value*& subtracted = side == 0 ? addend : factor;
    subtracted = builder.CreateFNeg(subtracted);
  }
  sum.replaceAllUsesWith(
      builder.CreateIntrinsic(Intrinsic::fmuladd, {sum.getType()}, {factor, product->getOperand(1), addend}));
  sum.eraseFromParent();
  product->eraseFromParent();
}

}  // namespace

void relaxMath(Module& module, const CodeSettings& settings) {
  FastMathFlags flags;
  flags.setNoNaNs(settings.finiteMath);
  flags.setNoInfs(settings.finiteMath);
  flags.setNoSignedZeros(settings.noSignedZeros);
  flags.setAllowContract(settings.allowsContraction);
  flags.setAllowReassoc(settings.unsafeMath);
  flags.setAllowReciprocal(settings.unsafeMath);
  flags.setApproxFunc(settings.unsafeMath);
  MDNode* divisionError = MDBuilder(module.getContext()).createFPMath(singleDivisionUlps);
  for (Function& function : module)
    for (Instruction& instruction : instructions(function)) {
      if (isa<FPMathOperator>(instruction)) instruction.setFastMathFlags(flags);
      if (instruction.getOpcode() == Instruction::FDiv && instruction.getType()->getScalarType()->isFloatTy() &&
          !settings.correctlyRoundedDivideAndSqrt)
        instruction.setMetadata(LLVMContext::MD_fpmath, divisionError);
    }
}

void contractProducts(Function& function) {
  SmallVector<Instruction*> sums;
  for (Instruction& instruction : instructions(function))
    if (is_contained({Instruction::FAdd, Instruction::FSub}, instruction.getOpcode()) && instruction.hasAllowContract())
      sums.push_back(&instruction);
  for (Instruction* sum : sums) contract(*sum);
  for (Instruction& instruction : instructions(function))
    if (isa<FPMathOperator>(instruction)) instruction.setHasAllowContract(false);
}

}  // namespace tuff

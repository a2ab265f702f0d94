#include "backend-cpu/codegen/lower_elementwise.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>

#include "compiler/passes/instructions.hpp"
#include "support/llvm-releases/ir.hpp"

namespace tuff::cpu {
namespace {

using namespace llvm;

constexpr double powersOfSixteenths[] = {0x1p0,
                                         0x1.0b5586cf9890fp0,
                                         0x1.172b83c7d517bp0,
                                         0x1.2387a6e756238p0,
                                         0x1.306fe0a31b715p0,
                                         0x1.3dea64c123422p0,
                                         0x1.4bfdad5362a27p0,
                                         0x1.5ab07dd485429p0,
                                         0x1.6a09e667f3bcdp0,
                                         0x1.7a11473eb0187p0,
                                         0x1.8ace5422aa0dbp0,
                                         0x1.9c49182a3f09p0,
                                         0x1.ae89f995ad3adp0,
                                         0x1.c199bdd85529cp0,
                                         0x1.d5818dcfba487p0,
                                         0x1.ea4afa2a490dap0};

/// Looks up a table that fills two registers.
Value* createSixteenths(IRBuilder<>& builder, Value* bits) {
  const ArrayRef<double> table(powersOfSixteenths);
  Value* indices = builder.CreateBitCast(bits, FixedVectorType::get(builder.getInt64Ty(), 8));
  return builder.CreateIntrinsic(Intrinsic::x86_avx512_vpermi2var_pd_512, {},
                                 {ConstantDataVector::get(builder.getContext(), table.take_front(8)), indices,
                                  ConstantDataVector::get(builder.getContext(), table.take_back(8))});
}

/// One instruction on whole registers.
Value* createInstruction(IRBuilder<>& builder, StringRef name, SmallVector<Value*> operands) {
  constexpr unsigned unsignedOrNanFromOneToTwo = 0b1100;
  constexpr unsigned currentRounding = 4;

  if (name == "sixteenths") return createSixteenths(builder, operands[0]);
  Type* type = operands[0]->getType();
  const StringRef stem = StringSwitch<StringRef>(name)
                             .Case("scale", "mask.scalef")
                             .Case("exponent", "mask.getexp")
                             .Case("mantissa", "mask.getmant")
                             .Case("rsqrt", "rsqrt14");
  const std::string fullName = ("llvm.x86.avx512." + stem + (type->getScalarType()->isFloatTy() ? ".ps." : ".pd.") +
                                Twine(type->getPrimitiveSizeInBits().getFixedValue()))
                                   .str();
  Function* intrinsic = portable::declareIntrinsic(builder.GetInsertBlock()->getModule(), fullName);

  if (name == "mantissa") operands.push_back(builder.getInt32(unsignedOrNanFromOneToTwo));
  operands.push_back(Constant::getNullValue(type));  // For the lanes that the mask, which comes next, leaves out.
  operands.push_back(Constant::getAllOnesValue(intrinsic->getArg(operands.size())->getType()));
  if (operands.size() < intrinsic->arg_size()) operands.push_back(builder.getInt32(currentRounding));
  return builder.CreateCall(intrinsic, operands);
}

Value* lowerCall(CallInst& call, StringRef name) {
  IRBuilder<> builder(&call);
  const auto* vectorType = dyn_cast<FixedVectorType>(call.getType());
  const unsigned length = vectorType != nullptr ? vectorType->getNumElements() : 1;
  const unsigned elementBits = call.getType()->getScalarSizeInBits();
  const unsigned leastBits = name == "sixteenths" ? 512 : 128;
  const unsigned lanes = std::clamp<unsigned>(PowerOf2Ceil(length) * elementBits, leastBits, 512) / elementBits;

  SmallVector<Value*> pieces;
  for (unsigned first = 0; first < length; first += lanes) {
    const unsigned count = std::min(lanes, length - first);
    const auto pieceOf = [&](Value* operand) {
      return vectorType != nullptr
                 ? builder.CreateShuffleVector(operand, createSequentialMask(first, count, lanes - count))
                 : builder.CreateVectorSplat(lanes, operand);
    };
    pieces.push_back(createInstruction(builder, name, to_vector(map_range(call.args(), pieceOf))));
  }
  if (vectorType == nullptr) return builder.CreateExtractElement(pieces[0], uint64_t{0});
  Value* whole = pieces.size() == 1 ? pieces[0] : concatenateVectors(builder, pieces);
  return builder.CreateShuffleVector(whole, createSequentialMask(0, length, 0));
}

}  // namespace

void lowerElementwise(Module& module) {
  for (Function& function : make_early_inc_range(module)) {
    StringRef name = function.getName();
    if (!name.consume_front("__tuff_elementwise_")) continue;
    for (User* user : make_early_inc_range(function.users())) {
      auto* call = cast<CallInst>(user);
      replaceAndErase(call, lowerCall(*call, name.split('_').first));
    }
    function.eraseFromParent();
  }
}

}  // namespace tuff::cpu

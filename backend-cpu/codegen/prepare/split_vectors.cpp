#include "backend-cpu/codegen/prepare/split_vectors.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/passes/instructions.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

Type* integerLike(Type* type) { return IntegerType::get(type->getContext(), type->getPrimitiveSizeInBits()); }

/// A bitcast of which one side is a scalar, as shifts. The padding of a 3-vector is poison, which must not spread.
Value* reinterpret(IRBuilder<>& builder, Value* value, Type* type) {
  if (const auto* source = dyn_cast<FixedVectorType>(value->getType())) {
    Value* whole = nullptr;
    for (unsigned index = 0; index < source->getNumElements(); ++index) {
      Value* bits = builder.CreateBitCast(builder.CreateFreeze(builder.CreateExtractElement(value, index)),
                                          integerLike(source->getElementType()));
      Value* placed =
          builder.CreateShl(builder.CreateZExt(bits, integerLike(type)), index * source->getScalarSizeInBits());
      whole = whole != nullptr ? builder.CreateOr(whole, placed) : placed;
    }
    return builder.CreateBitCast(whole, type);
  }
  Value* whole = builder.CreateBitCast(value, integerLike(type));
  Value* vector = PoisonValue::get(type);
  for (unsigned index = 0; index < cast<FixedVectorType>(type)->getNumElements(); ++index) {
    Value* bits = builder.CreateTrunc(builder.CreateLShr(whole, index * type->getScalarSizeInBits()),
                                      integerLike(type->getScalarType()));
    vector = builder.CreateInsertElement(vector, builder.CreateBitCast(bits, type->getScalarType()), index);
  }
  return vector;
}

void prepareAccess(IRBuilder<>& builder, Instruction& access) {
  Type* type = getLoadStoreType(&access);
  if (!type->isVectorTy()) return;
  const uint64_t bits = type->getPrimitiveSizeInBits();
  const bool fitsWord = bits == 16 || bits == 32;
  if (auto* store = dyn_cast<StoreInst>(&access)) {
    store->setVolatile(false);
    if (fitsWord) store->setOperand(0, reinterpret(builder, store->getValueOperand(), integerLike(type)));
    return;
  }
  cast<LoadInst>(access).setVolatile(false);
  if (!fitsWord) return;
  Instruction* whole = builder.Insert(access.clone());
  whole->mutateType(integerLike(type));
  replaceAndErase(&access, reinterpret(builder, whole, type));
}

Value* expandReduction(IRBuilder<>& builder, IntrinsicInst& reduction) {
  const Intrinsic::ID intrinsic = reduction.getIntrinsicID();
  if (!is_contained({Intrinsic::vector_reduce_and, Intrinsic::vector_reduce_or, Intrinsic::vector_reduce_xor,
                     Intrinsic::vector_reduce_add, Intrinsic::vector_reduce_mul},
                    intrinsic))
    return nullptr;
  const auto opcode = static_cast<Instruction::BinaryOps>(getArithmeticReductionInstruction(intrinsic));
  Value* vector = reduction.getArgOperand(0);
  Value* result = builder.CreateExtractElement(vector, uint64_t{0});
  for (unsigned index = 1; index < cast<FixedVectorType>(vector->getType())->getNumElements(); ++index)
    result = builder.CreateBinOp(opcode, result, builder.CreateExtractElement(vector, index));
  return result;
}

/// What LLVM's scalariser would leave.
void expandMixedOperations(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    IRBuilder<> builder(&instruction);
    if (isa<LoadInst, StoreInst>(instruction)) {
      prepareAccess(builder, instruction);
    } else if (isa<BitCastInst>(instruction)) {
      if (instruction.getType()->isVectorTy() != instruction.getOperand(0)->getType()->isVectorTy())
        replaceAndErase(&instruction, reinterpret(builder, instruction.getOperand(0), instruction.getType()));
    } else if (auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction)) {
      if (Value* expanded = expandReduction(builder, *intrinsic)) replaceAndErase(intrinsic, expanded);
    }
  }
}

}  // namespace

bool usesVectorTypes(Function& function) {
  const auto isVector = [](const Value* value) { return value->getType()->isVectorTy(); };
  return any_of(instructions(function), [&](const Instruction& instruction) {
    return isVector(&instruction) || any_of(instruction.operand_values(), isVector);
  });
}

void splitVectors(Function& function, Toolchain& toolchain) {
  // The scalariser turns a bitcast between vectors of different lengths into bitcasts of scalars, for a second round.
  for (int round = 0; round < 2 && usesVectorTypes(function); ++round) {
    expandMixedOperations(function);
    toolchain.run(function, "scalarizer-all,instsimplify,adce");
  }
}

}  // namespace tuff::cpu

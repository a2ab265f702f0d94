#include "backend-cpu/codegen/widen/offsets.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace tuff::cpu {
namespace {

constexpr unsigned maxDepth = 4;

Value* lowWord(IRBuilderBase& builder, Value* value, unsigned depth = 0) {
  Type* word = value->getType()->getWithNewBitWidth(32);
  if (const auto* extension = dyn_cast<CastInst>(value); isa<SExtInst, ZExtInst>(value))
    return builder.CreateIntCast(extension->getOperand(0), word, isa<SExtInst>(value));
  if (auto* operation = dyn_cast<BinaryOperator>(value);
      operation != nullptr && value->getType()->isVectorTy() && value->getType()->getScalarSizeInBits() > 32 &&
      depth < maxDepth &&
      is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul}, operation->getOpcode())) {
    Value* left = lowWord(builder, operation->getOperand(0), depth + 1);
    return builder.CreateBinOp(operation->getOpcode(), left, lowWord(builder, operation->getOperand(1), depth + 1));
  }
  return builder.CreateSExtOrTrunc(value, word);
}

}  // namespace

Offsets narrowOffsets(IRBuilderBase& builder, Value* addresses) {
  SmallVector<GEPOperator*> steps;
  Value* root = addresses;
  while (auto* step = dyn_cast<GEPOperator>(root)) root = steps.emplace_back(step)->getPointerOperand();
  if (root->getType()->isVectorTy()) return {};

  const DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
  Value* common = builder.getInt32(0);
  Type* type = addresses->getType()->getWithNewType(builder.getInt32Ty());
  Value* own = Constant::getNullValue(type);
  for (GEPOperator* step : steps)
    for (auto index = gep_type_begin(step); index != gep_type_end(step); ++index) {
      Value* term = nullptr;
      if (StructType* record = index.getStructTypeOrNull()) {
        const uint64_t field = cast<Constant>(index.getOperand())->getUniqueInteger().getZExtValue();
        term = builder.getInt32(layout.getStructLayout(record)->getElementOffset(field));
      } else {
        term = lowWord(builder, index.getOperand());
        term = builder.CreateMul(
            term, ConstantInt::get(term->getType(), static_cast<uint32_t>(index.getSequentialElementStride(layout))));
      }
      Value*& sum = term->getType()->isVectorTy() ? own : common;
      sum = builder.CreateAdd(sum, term);
    }
  return {root, builder.CreateAdd(own, builder.CreateVectorSplat(cast<VectorType>(type)->getElementCount(), common))};
}

}  // namespace tuff::cpu

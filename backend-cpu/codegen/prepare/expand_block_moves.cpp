#include "backend-cpu/codegen/prepare/expand_block_moves.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/passes/instructions.hpp"
#include "support/llvm-releases/ir.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

constexpr uint64_t maxStraightElements = 16;

/// The unit of the move: that of the private array it involves, if any, else a word where the alignment allows.
Align unitOf(const MemIntrinsic& move, const ConstantInt* length) {
  if (length == nullptr) return Align(1);
  Align unit(sizeof(uint32_t));
  Align limit = commonAlignment(move.getDestAlign().valueOrOne(), length->getZExtValue());
  if (const auto* copy = dyn_cast<MemCpyInst>(&move)) limit = std::min(limit, copy->getSourceAlign().valueOrOne());
  for (const Value* operand : move.args()) {
    const auto* variable = dyn_cast<AllocaInst>(getUnderlyingObject(operand));
    if (variable == nullptr) continue;
    const Type* element = variable->getAllocatedType();
    while (element->isArrayTy()) element = element->getArrayElementType();
    if (isPowerOf2_32(element->getScalarSizeInBits() / 8)) unit = Align(element->getScalarSizeInBits() / 8);
  }
  return std::min(unit, limit);
}

void expand(MemIntrinsic& move) {
  const auto* length = dyn_cast<ConstantInt>(move.getLength());
  const Align unit = unitOf(move, length);
  IRBuilder<> builder(&move);
  Type* type = builder.getIntNTy(8 * unit.value());
  const auto read = [&](Value* index) -> Value* {
    if (const auto* copy = dyn_cast<MemCpyInst>(&move))
      return builder.CreateAlignedLoad(type, builder.CreateInBoundsGEP(type, copy->getRawSource(), index), unit);
    return builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(move).getValue(), type),
                             ConstantInt::get(type, APInt::getSplat(8 * unit.value(), APInt(8, 1))));
  };
  const auto write = [&](Value* index, Value* value) {
    builder.CreateAlignedStore(value, builder.CreateInBoundsGEP(type, move.getRawDest(), index), unit);
  };

  Value* count = builder.CreateLShr(builder.CreateZExt(move.getLength(), builder.getInt64Ty()), Log2(unit));
  if (length != nullptr && length->getZExtValue() <= maxStraightElements * unit.value()) {
    SmallVector<Value*> elements(cast<ConstantInt>(count)->getZExtValue());
    for (const auto [index, element] : enumerate(elements)) element = read(builder.getInt64(index));
    for (const auto [index, element] : enumerate(elements)) write(builder.getInt64(index), element);
  } else {
    Instruction* place =
        length != nullptr ? &move : SplitBlockAndInsertIfThen(builder.CreateIsNotNull(count), &move, false);
    const auto [body, index] = SplitBlockAndInsertSimpleForLoop(count, portable::before(place));
    builder.SetInsertPoint(body);
    write(index, read(index));
  }
  move.eraseFromParent();
}

}  // namespace

void expandBlockMoves(Function& function) {
  for (MemIntrinsic* move : instructionsOf<MemIntrinsic>(function))
    if (isa<MemCpyInst, MemSetInst>(move)) expand(*move);
}

}  // namespace tuff::cpu

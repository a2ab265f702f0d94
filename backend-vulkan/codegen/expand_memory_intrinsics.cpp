#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "backend-vulkan/codegen/passes.hpp"
#include "support/llvm-releases/ir.hpp"

namespace tuff::vulkan {

using namespace llvm;

namespace {

constexpr uint64_t maxStraightSteps = 16;

/// The bytes to move at a time.
uint64_t stepSizeOf(const MemIntrinsic& call) {
  const auto* length = dyn_cast<ConstantInt>(call.getLength());
  if (!length) return 1;
  Align step = commonAlignment(std::min(Align(widestAccess), call.getDestAlign().valueOrOne()), length->getZExtValue());
  if (const auto* transfer = dyn_cast<MemTransferInst>(&call))
    step = std::min(step, transfer->getSourceAlign().valueOrOne());
  return step.value();
}

void moveStep(IRBuilderBase& builder, MemIntrinsic& call, Value* index, Value* count, uint64_t size) {
  Type* type = size <= 4 ? static_cast<Type*>(builder.getIntNTy(8 * size))
                         : FixedVectorType::get(builder.getInt32Ty(), size / 4);
  if (auto* move = dyn_cast<MemMoveInst>(&call); move && move->getSourceAddressSpace() == move->getDestAddressSpace()) {
    Value* mirrored = builder.CreateSub(builder.CreateSub(count, builder.getInt64(1)), index);
    index = builder.CreateSelect(builder.CreateICmpULT(move->getRawSource(), move->getRawDest()), mirrored, index);
  }
  Value* value = nullptr;
  if (auto* transfer = dyn_cast<MemTransferInst>(&call))
    value = builder.CreateAlignedLoad(type, builder.CreateInBoundsGEP(type, transfer->getRawSource(), index),
                                      Align(size), call.isVolatile());
  else
    value = builder.CreateBitCast(builder.CreateVectorSplat(size, cast<MemSetInst>(call).getValue()), type);
  builder.CreateAlignedStore(value, builder.CreateInBoundsGEP(type, call.getRawDest(), index), Align(size),
                             call.isVolatile());
}

void expand(MemIntrinsic& call) {
  IRBuilder<> builder(&call);
  const uint64_t size = stepSizeOf(call);
  Value* count = builder.CreateLShr(builder.CreateZExt(call.getLength(), builder.getInt64Ty()), Log2_64(size));
  if (const auto* known = dyn_cast<ConstantInt>(count); known && known->getZExtValue() <= maxStraightSteps) {
    for (uint64_t index = 0; index < known->getZExtValue(); ++index)
      moveStep(builder, call, builder.getInt64(index), count, size);
  } else {
    Instruction* ifAny = SplitBlockAndInsertIfThen(builder.CreateIsNotNull(count), call.getIterator(), false);
    const auto [body, index] = SplitBlockAndInsertSimpleForLoop(count, portable::before(ifAny));
    builder.SetInsertPoint(body);
    moveStep(builder, call, index, count, size);
  }
  call.eraseFromParent();
}

}  // namespace

void expandMemoryIntrinsics(Function& function) {
  for (MemIntrinsic* call : instructionsOf<MemIntrinsic>(function)) expand(*call);
}

}  // namespace tuff::vulkan

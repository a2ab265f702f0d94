#include "backend-vulkan/codegen/passes.hpp"
#include "compiler/client/reflection.hpp"

namespace tuff::vulkan {

using namespace llvm;

namespace {

Value* readValue(IRBuilderBase& builder, Type* type, uint64_t offset) {
  const DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
  const auto* vector = dyn_cast<FixedVectorType>(type);
  if (!vector) {
    Value* bits = readInput(builder, builder.getIntNTy(layout.getTypeStoreSizeInBits(type)), offset);
    return type->isIntegerTy() ? builder.CreateTrunc(bits, type) : builder.CreateBitOrPointerCast(bits, type);
  }
  Value* value = PoisonValue::get(type);
  Type* element = vector->getElementType();
  for (unsigned lane = 0; lane < vector->getNumElements(); ++lane)
    value = builder.CreateInsertElement(
        value, readValue(builder, element, offset + lane * layout.getTypeAllocSize(element)), lane);
  return value;
}

/// A private copy of an argument in memory. SROA dissolves it unless it is indexed dynamically.
Value* copyArgument(IRBuilderBase& builder, Type* type, Align alignment, uint64_t offset, uint64_t size) {
  AllocaInst* copy = builder.CreateAlloca(type);
  copy->setAlignment(std::max(copy->getAlign(), alignment));
  const uint64_t widest = copy->getAlign() >= 8 ? 8 : 4;
  for (uint64_t done = 0; done < size;) {
    const uint64_t step = std::min(widest, bit_floor(size - done));
    builder.CreateAlignedStore(readInput(builder, builder.getIntNTy(8 * step), offset + done),
                               builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), copy, done),
                               commonAlignment(copy->getAlign(), done));
    done += step;
  }
  return copy;
}

}  // namespace

void lowerArguments(Function& function, const KernelInfo& kernel) {
  IRBuilder<> builder(&function.getEntryBlock().front());
  for (auto [argument, info] : zip(function.args(), kernel.arguments)) {
    if (info.kind == ArgumentKind::LocalPointer || argument.use_empty()) continue;
    const uint64_t offset = sizeof(DispatchInputs) + info.offset;
    Type* type = argument.getType();
    Value* value = nullptr;
    if (Type* copied = argument.getParamByValType())
      value = copyArgument(builder, copied, argument.getParamAlign().valueOrOne(), offset, info.size);
    else if (type->isAggregateType())
      value = builder.CreateLoad(type, copyArgument(builder, type, Align(), offset, info.size));
    else
      value = readValue(builder, type, offset);
    argument.replaceAllUsesWith(type->isPointerTy() ? builder.CreateAddrSpaceCast(value, type) : value);
  }
}

}  // namespace tuff::vulkan

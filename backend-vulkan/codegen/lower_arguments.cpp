#include <cstddef>

#include "backend-vulkan/codegen/passes.hpp"
#include "builtins/include/image_descriptor.h"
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

class ArgumentReader {
 public:
  ArgumentReader(Function& function, const KernelInfo& kernel, Shader& shader)
      : builder_(&function.getEntryBlock().front()),
        shader_(shader),
        nextId_(specialization::LocalArgumentSizes + kernel.countOf(ArgumentKind::LocalPointer)) {}

  Value* read(const Argument& argument, const ArgumentInfo& info) {
    Type* type = argument.getType();
    if (info.kind == ArgumentKind::Sampler) return specialize(info.offset);
    if (Type* copied = argument.getParamByValType())
      return builder_.CreateAddrSpaceCast(copy(copied, argument.getParamAlign().valueOrOne(), info), type);
    if (type->isAggregateType()) return builder_.CreateLoad(type, copy(type, Align(), info));
    return readValue(builder_, type, sizeof(DispatchInputs) + info.offset);
  }

 private:
  Value* specialize(uint32_t offset) {
    shader_.specializedWords.push_back(offset);
    return readSpecialization(builder_, nextId_++);
  }

  Value* copy(Type* type, Align alignment, const ArgumentInfo& info) {
    Value* place = copyArgument(builder_, type, alignment, sizeof(DispatchInputs) + info.offset, info.size);
    if (info.kind != ArgumentKind::Image) return place;
    for (const uint32_t field : {offsetof(ImageDescriptor, channelOrder), offsetof(ImageDescriptor, channelType)})
      builder_.CreateStore(specialize(info.offset + field), builder_.CreatePtrAdd(place, builder_.getInt64(field)));
    return place;
  }

  IRBuilder<> builder_;
  Shader& shader_;
  uint32_t nextId_;
};

}  // namespace

void lowerArguments(Function& function, const KernelInfo& kernel, Shader& shader) {
  ArgumentReader reader(function, kernel, shader);
  for (auto [argument, info] : zip(function.args(), kernel.arguments))
    if (info.kind != ArgumentKind::LocalPointer && !argument.use_empty())
      argument.replaceAllUsesWith(reader.read(argument, info));
}

}  // namespace tuff::vulkan

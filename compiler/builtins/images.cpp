// Brings the many forms of the image builtins down to the few of builtins/images.clcpp.
#include <llvm/Analysis/VectorUtils.h>

#include <spirv/unified1/spirv.hpp11>

#include "builtins/include/image_descriptor.h"
#include "compiler/builtins/builtin_call.hpp"

namespace tuff::builtins {
namespace {

using llvm::Type;
using llvm::Value;

struct ImageShape {
  unsigned dimensions = 1;
  bool isArray = false;
};

/// Reads a mangled type such as __spirv_Image__void_1_0_1_0_0_0_0, whose numbers are the operands of OpTypeImage.
ImageShape shapeOf(const BuiltinCall& call) {
  llvm::SmallVector<llvm::StringRef, 8> operands;
  call.name().parameters.split("Image__").second.split(operands, '_');
  unsigned dimensionality = 0;
  if (operands.size() < 5 || operands[1].getAsInteger(10, dimensionality) || operands[4] != "0") call.reject();
  const bool isArray = operands[3] == "1";
  switch (static_cast<spv::Dim>(dimensionality)) {
    case spv::Dim::Dim1D:
    case spv::Dim::Buffer: return {1, isArray};
    case spv::Dim::Dim2D:  return {2, isArray};
    case spv::Dim::Dim3D:  return {3, isArray};
    default:               call.reject();
  }
}

Value* leadingComponents(BuiltinCall& call, Value* value, unsigned count) {
  return count == 1 ? call.component(value, 0)
                    : call.CreateShuffleVector(value, llvm::createSequentialMask(0, count, 0));
}

/// The library works in float and int, whatever the program's types are.
Type* workingType(BuiltinCall& call, const Type* type) {
  return type->isFPOrFPVectorTy() ? call.getFloatTy() : call.getInt32Ty();
}

Value* convert(BuiltinCall& call, Value* value, Type* component) {
  Type* target = value->getType()->getWithNewType(component);
  return component->isIntegerTy() ? call.CreateSExtOrTrunc(value, target) : call.CreateFPCast(value, target);
}

struct Position {
  Value* coordinates;  ///< One component for each dimension.
  Value* layer;
};

Position positionOf(BuiltinCall& call, Value* image) {
  const ImageShape shape = shapeOf(call);
  Value* given = convert(call, call.argument(1), workingType(call, call.argument(1)->getType()));
  if (componentCount(given->getType()) < shape.dimensions + shape.isArray) call.reject();
  return {leadingComponents(call, given, shape.dimensions),
          shape.isArray
              ? call.callLibrary("layerOf", call.getInt32Ty(), {image, call.component(given, shape.dimensions)})
              : call.getInt32(0)};
}

Value* readWith(BuiltinCall& call, Value* image, Value* sampler) {
  const auto [coordinates, layer] = positionOf(call, image);
  Type* colorType = llvm::FixedVectorType::get(workingType(call, call.type()), 4);
  Value* color = call.callLibrary("readImage", colorType, {image, sampler, coordinates, layer});
  return convert(call, leadingComponents(call, color, componentCount(call.type())), call.type()->getScalarType());
}

Value* read(BuiltinCall& call) { return readWith(call, call.argument(0), call.getInt32(AddressNone | FilterNearest)); }

Value* sample(BuiltinCall& call) {
  return readWith(call, call.CreateExtractValue(call.argument(0), 0), call.CreateExtractValue(call.argument(0), 1));
}

Value* attachSampler(BuiltinCall& call) {
  Value* withImage = call.CreateInsertValue(llvm::PoisonValue::get(call.type()), call.argument(0), 0);
  return call.CreateInsertValue(withImage, call.argument(1), 1);
}

Value* write(BuiltinCall& call) {
  const auto [coordinates, layer] = positionOf(call, call.argument(0));
  Value* color = convert(call, call.argument(2), workingType(call, call.argument(2)->getType()));
  if (!color->getType()->isVectorTy()) color = call.CreateVectorSplat(4, color);
  return call.callLibrary("writeImage", call.getVoidTy(), {call.argument(0), coordinates, layer, color});
}

Value* member(BuiltinCall& call, size_t offset) {
  Value* address = call.CreateConstInBoundsGEP1_64(call.getInt8Ty(), call.argument(0), offset);
  return call.CreateZExtOrTrunc(call.CreateLoad(call.getInt32Ty(), address), call.type()->getScalarType());
}

Value* querySize(BuiltinCall& call) {
  constexpr size_t extents[] = {offsetof(ImageDescriptor, width), offsetof(ImageDescriptor, height),
                                offsetof(ImageDescriptor, depth)};
  if (!call.type()->isVectorTy()) return member(call, extents[0]);
  const unsigned dimensions = shapeOf(call).dimensions;
  Value* size = llvm::PoisonValue::get(call.type());
  for (unsigned index = 0; index < componentCount(call.type()); ++index)
    size = call.CreateInsertElement(
        size, member(call, index < dimensions ? extents[index] : offsetof(ImageDescriptor, layers)), index);
  return size;
}

/// SPIR-V numbers the orders and the types as OpenCL does, but from zero.
template <size_t Offset, unsigned First>
Value* queryEnumerant(BuiltinCall& call) {
  return call.CreateSub(member(call, Offset), llvm::ConstantInt::get(call.type(), First));
}

constexpr Lowering lowerings[] = {
    {"ConstantSampler", [](BuiltinCall& call) { return call.argument(0); }},
    {"SampledImage", attachSampler},
    {"Image", [](BuiltinCall& call) { return call.CreateExtractValue(call.argument(0), 0); }},
    {"ImageSampleExplicitLod", sample},
    {"ImageRead", read},
    {"ImageWrite", write},
    {"ImageQuerySize", querySize},
    {"ImageQuerySizeLod", querySize},
    {"ImageQueryOrder", queryEnumerant<offsetof(ImageDescriptor, channelOrder), OrderR>},
    {"ImageQueryFormat", queryEnumerant<offsetof(ImageDescriptor, channelType), TypeSnorm8>},
};

}  // namespace

std::span<const Lowering> imageLowerings() { return lowerings; }

}  // namespace tuff::builtins

#include "backend-vulkan/codegen/emit/value_table.hpp"

#include "backend-vulkan/codegen/shader_ir.hpp"

namespace tuff::vulkan {

using namespace llvm;
using spv::Capability;
using spv::Op;

Id ValueTable::integerType(unsigned width) {
  if (width == 8) writer_.require(Capability::Int8);
  if (width == 16) writer_.require(Capability::Int16);
  if (width == 64) writer_.require(Capability::Int64);
  return writer_.type(Op::OpTypeInt, {width, 0});
}

Id ValueTable::typeOf(const Type* type) {
  if (const Id known = types_.lookup(type)) return known;
  Id id = 0;
  const unsigned width = type->isPointerTy() ? 64 : type->getScalarSizeInBits();
  if (const auto* vector = dyn_cast<FixedVectorType>(type)) {
    id = writer_.type(Op::OpTypeVector, {typeOf(vector->getElementType()), vector->getNumElements()});
  } else if (type->isFloatingPointTy()) {
    if (width != 32) writer_.require(width == 16 ? Capability::Float16 : Capability::Float64);
    floatWidths_.insert(width);
    id = writer_.type(Op::OpTypeFloat, {width});
  } else {
    id = width == 1 ? booleanType() : integerType(width);
  }
  return types_[type] = id;
}

Id ValueTable::idOf(const Value* value) {
  if (const Id known = ids_.lookup(value)) return known;
  const Id id = isa<BasicBlock>(value) ? writer_.newId() : constant(*value);
  return ids_[value] = id;
}

Id ValueTable::number(Id type, uint64_t bits, unsigned width) {
  return width == 64 ? writer_.constant(Op::OpConstant, type, {bits, bits >> 32})
                     : writer_.constant(Op::OpConstant, type, {bits});
}

Id ValueTable::constant(const Value& value) {
  if (!isa<Constant>(value)) unsupported(value);
  const auto& known = cast<Constant>(value);
  const Id type = typeOf(value.getType());
  if (const auto* vector = dyn_cast<FixedVectorType>(value.getType())) {
    std::vector<Word> lanes;
    lanes.reserve(vector->getNumElements());
    for (unsigned lane = 0; lane < vector->getNumElements(); ++lane)
      lanes.emplace_back(idOf(known.getAggregateElement(lane)));
    return writer_.constant(Op::OpConstantComposite, type, lanes);
  }
  const auto* real = dyn_cast<ConstantFP>(&value);
  const uint64_t bits =
      real ? real->getValue().bitcastToAPInt().getZExtValue()
           : evaluate(known, layout_, [](const GlobalVariable& variable) -> uint64_t { unsupported(variable); });
  if (value.getType()->isIntegerTy(1))
    return writer_.constant(bits != 0 ? Op::OpConstantTrue : Op::OpConstantFalse, type);
  return number(type, bits, layout_.getTypeSizeInBits(value.getType()));
}

}  // namespace tuff::vulkan

#include "backend-cpu/codegen/widen/sub_groups.hpp"

#include "backend-cpu/codegen/primitives.hpp"
#include "backend-cpu/codegen/widen/shuffles.hpp"
#include "builtins/include/collective.h"

using namespace llvm;

namespace tuff::cpu {
namespace {

unsigned constantArgument(const CallInst& call, unsigned index) {
  return cast<ConstantInt>(call.getArgOperand(index))->getZExtValue();
}

Value* combine(IRBuilder<>& builder, Combination operation, Value* left, Value* right) {
  const bool isReal = left->getType()->isFPOrFPVectorTy();
  const auto extremum = [&](Intrinsic::ID intrinsic) { return builder.CreateBinaryIntrinsic(intrinsic, left, right); };
  switch (operation) {
    case Combination::Add:             return isReal ? builder.CreateFAdd(left, right) : builder.CreateAdd(left, right);
    case Combination::Multiply:        return isReal ? builder.CreateFMul(left, right) : builder.CreateMul(left, right);
    case Combination::Minimum:         return extremum(isReal ? Intrinsic::minnum : Intrinsic::smin);
    case Combination::Maximum:         return extremum(isReal ? Intrinsic::maxnum : Intrinsic::smax);
    case Combination::UnsignedMinimum: return extremum(Intrinsic::umin);
    case Combination::UnsignedMaximum: return extremum(Intrinsic::umax);
    case Combination::And:             return builder.CreateAnd(left, right);
    case Combination::Or:              return builder.CreateOr(left, right);
    case Combination::Xor:             return builder.CreateXor(left, right);
  }
  llvm_unreachable("the builtins know no other operation");
}

Value* combineLanes(GangValues& values, const CallInst& call, Value* vector, Value* identity) {
  IRBuilder<>& builder = values.builder;
  const auto operation = [&](Value* left, Value* right) {
    return combine(builder, static_cast<Combination>(constantArgument(call, 2)), left, right);
  };
  const auto kind = static_cast<CombinationKind>(constantArgument(call, 3));
  if (kind != CombinationKind::Reduce) {
    Value* inclusive = scanLanes(builder, vector, identity, operation);
    return kind == CombinationKind::InclusiveScan ? inclusive : shiftLanes(builder, inclusive, identity, 1);
  }
  const unsigned lanes = values.gang.lanes;
  const unsigned clusterSize = constantArgument(call, 4) != 0 ? std::min(constantArgument(call, 4), lanes) : lanes;
  for (unsigned distance = 1; distance < clusterSize; distance *= 2) {
    SmallVector<int, 16> partners;
    for (unsigned lane = 0; lane < lanes; ++lane) partners.push_back(lane ^ distance);
    vector = operation(vector, builder.CreateShuffleVector(vector, partners));
  }
  return vector;
}

/// The code generator knows this pattern for a permutation.
Value* shuffle(GangValues& values, Value* vector, Value* sources) {
  IRBuilder<>& builder = values.builder;
  Value* result = PoisonValue::get(vector->getType());
  for (unsigned lane = 0; lane < values.gang.lanes; ++lane)
    result = builder.CreateInsertElement(
        result, builder.CreateExtractElement(vector, builder.CreateExtractElement(sources, lane)), lane);
  return result;
}

/// A vector, or a scalar if that is the natural form of a result that all lanes share.
Value* resultOf(GangValues& values, CallInst& call, Part part) {
  IRBuilder<>& builder = values.builder;
  Value* operand = values.vector(call.getArgOperand(0), part);
  if (isPrimitive(&call, Primitive::SubGroupShuffle)) {
    Value* source = call.getArgOperand(1);
    operand = builder.CreateFreeze(operand);
    return values.shapes.exact(source).isUniform(Lanes)
               ? builder.CreateExtractElement(operand, values.scalar(source, part))
               : shuffle(values, operand, values.vector(source, part));
  }
  const bool isBallot = isPrimitive(&call, Primitive::SubGroupBallot);
  Value* identity = isBallot ? Constant::getNullValue(operand->getType()) : values.vector(call.getArgOperand(1), part);
  if (Value* active = values.activeLanes(allVarying, part)) operand = builder.CreateSelect(active, operand, identity);
  if (!isBallot) return combineLanes(values, call, operand, identity);
  return builder.CreateZExt(builder.CreateBitCast(operand, builder.getIntNTy(values.gang.lanes)), call.getType());
}

}  // namespace

void widenSubGroupCall(GangValues& values, CallInst& call) {
  const Shape shape = values.shapes.exact(&call);
  for (const Part part : values.distinctParts(shape)) {
    Value* result = resultOf(values, call, part);
    if (!shape.isUniform(Lanes))
      values.setVector(&call, part, result);
    else
      values.setScalar(
          &call, part,
          result->getType()->isVectorTy() ? values.builder.CreateExtractElement(result, uint64_t{0}) : result);
  }
}

}  // namespace tuff::cpu

#include "backend-vulkan/codegen/emit/emit_sub_group.hpp"

#include "backend-vulkan/codegen/shader_ir.hpp"
#include "builtins/include/collective.h"

namespace tuff::vulkan {

using namespace llvm;
using spv::Capability;
using spv::Op;

namespace {

Op operationFor(Combination combination, bool isReal) {
  switch (combination) {
    case Combination::Add:             return isReal ? Op::OpGroupNonUniformFAdd : Op::OpGroupNonUniformIAdd;
    case Combination::Multiply:        return isReal ? Op::OpGroupNonUniformFMul : Op::OpGroupNonUniformIMul;
    case Combination::Minimum:         return isReal ? Op::OpGroupNonUniformFMin : Op::OpGroupNonUniformSMin;
    case Combination::Maximum:         return isReal ? Op::OpGroupNonUniformFMax : Op::OpGroupNonUniformSMax;
    case Combination::UnsignedMinimum: return Op::OpGroupNonUniformUMin;
    case Combination::UnsignedMaximum: return Op::OpGroupNonUniformUMax;
    case Combination::And:             return Op::OpGroupNonUniformBitwiseAnd;
    case Combination::Or:              return Op::OpGroupNonUniformBitwiseOr;
    case Combination::Xor:             break;
  }
  return Op::OpGroupNonUniformBitwiseXor;
}

}  // namespace

Id emitSubGroup(const Instruction& call, SpirvWriter& writer, ValueTable& values) {
  StringRef name = calleeName(&call);
  if (!name.consume_front("__tuff_sub_group_")) return 0;
  const Id type = values.typeOf(call.getType());
  const Id scope = values.integer(uint32_t(spv::Scope::Subgroup));
  const Id value = values.idOf(call.getOperand(0));

  if (name == "ballot") {
    writer.require(Capability::GroupNonUniformBallot);
    const auto words = [&](unsigned count) { return writer.type(Op::OpTypeVector, {values.integerType(32), count}); };
    const Id bits = writer.compute(Op::OpGroupNonUniformBallot, words(4), {scope, value});
    return writer.compute(Op::OpBitcast, type, {writer.compute(Op::OpVectorShuffle, words(2), {bits, bits, 0, 1})});
  }
  if (name.starts_with("shuffle")) {
    writer.require(Capability::GroupNonUniformShuffle);
    return writer.compute(Op::OpGroupNonUniformShuffle, type, {scope, value, values.idOf(call.getOperand(1))});
  }
  writer.require(Capability::GroupNonUniformArithmetic);
  const Op operation = operationFor(Combination(constantOperand(&call, 2)), call.getType()->isFloatingPointTy());
  const uint64_t clusterSize = constantOperand(&call, 4);
  if (clusterSize == 0) return writer.compute(operation, type, {scope, constantOperand(&call, 3), value});
  writer.require(Capability::GroupNonUniformClustered);
  return writer.compute(operation, type,
                        {scope, spv::GroupOperation::ClusteredReduce, value, values.integer(clusterSize)});
}

}  // namespace tuff::vulkan

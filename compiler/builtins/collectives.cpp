// Builtins that pass values between work-items. A work-group does so through local memory, in the library; a sub-group
// through its primitives.
#include <llvm/IR/Module.h>

#include <spirv/unified1/spirv.hpp11>

#include "builtins/include/collective.h"
#include "compiler/builtins/address_space.hpp"
#include "compiler/builtins/builtin_call.hpp"

namespace tuff::builtins {
namespace {

using llvm::Constant;
using llvm::Type;
using llvm::Value;

/// Applies `function` to each component of `value`. Booleans travel as integers.
Value* mapComponents(BuiltinCall& call, Value* value, llvm::function_ref<Value*(Value*)> function) {
  const auto apply = [&](Value* scalar) {
    if (!scalar->getType()->isIntegerTy(1)) return function(scalar);
    return call.CreateIsNotNull(function(call.CreateZExt(scalar, call.getInt32Ty())));
  };
  if (!value->getType()->isVectorTy()) return apply(value);
  Value* result = llvm::PoisonValue::get(value->getType());
  for (unsigned index = 0; index < componentCount(value->getType()); ++index)
    result = call.CreateInsertElement(result, apply(call.CreateExtractElement(value, index)), index);
  return result;
}

/// The local memory through which the work-items of a group exchange values. All collectives share it.
Value* exchangeArea(BuiltinCall& call) {
  constexpr const char* name = "tuff.collective";
  if (Value* existing = call.module().getNamedGlobal(name)) return existing;
  auto* type = llvm::ArrayType::get(call.getInt64Ty(), CollectiveSlots);
  auto* area = new llvm::GlobalVariable(call.module(), type, false, llvm::GlobalValue::InternalLinkage,
                                        llvm::UndefValue::get(type), name, nullptr, llvm::GlobalValue::NotThreadLocal,
                                        address_space::Local);
  area->setAlignment(llvm::Align(64));
  return area;
}

/// Calls the sub-group primitive for the type of the first argument.
Value* exchange(BuiltinCall& call, const std::string& primitive, llvm::ArrayRef<Value*> arguments) {
  Type* type = arguments[0]->getType();
  const std::string suffix = (type->isIntegerTy() ? ".i" : ".f") + std::to_string(type->getScalarSizeInBits());
  return call.callPrimitive(primitive + suffix, type, arguments, PrimitiveKind::Exchange);
}

Constant* identityOf(Combination operation, Type* type) {
  using llvm::ConstantExpr;
  using llvm::ConstantFP;
  const bool isFloat = type->isFloatingPointTy();
  switch (operation) {
    case Combination::Minimum:
      return isFloat ? ConstantFP::getInfinity(type) : ConstantExpr::getIntrinsicIdentity(llvm::Intrinsic::smin, type);
    case Combination::Maximum:
      return isFloat ? ConstantFP::getInfinity(type, true)
                     : ConstantExpr::getIntrinsicIdentity(llvm::Intrinsic::smax, type);
    case Combination::Multiply:        return isFloat ? ConstantFP::get(type, 1) : llvm::ConstantInt::get(type, 1);
    case Combination::UnsignedMinimum:
    case Combination::And:             return Constant::getAllOnesValue(type);
    default:                           return Constant::getNullValue(type);
  }
}

Value* combineInGroup(BuiltinCall& call, Value* value, Combination operation, CombinationKind kind,
                      unsigned clusterSize = 0) {
  return mapComponents(call, value, [&](Value* scalar) {
    Value* identity = identityOf(operation, scalar->getType());
    Value* code = call.getInt32(static_cast<unsigned>(operation));
    if (call.isForSubGroup())
      return exchange(call, "__tuff_sub_group_combine",
                      {scalar, identity, code, call.getInt32(static_cast<unsigned>(kind)), call.getInt32(clusterSize)});
    constexpr const char* functions[] = {"reduce", "scanInclusive", "scanExclusive"};
    return call.callLibrary(functions[static_cast<unsigned>(kind)], scalar->getType(),
                            {exchangeArea(call), scalar, identity, code});
  });
}

template <Combination Operation>
Value* combine(BuiltinCall& call) {
  constexpr auto clustered = static_cast<unsigned>(spv::GroupOperation::ClusteredReduce);
  const uint64_t kind = call.constant(1).value_or(~0U);
  if (kind < clustered) return combineInGroup(call, call.argument(2), Operation, static_cast<CombinationKind>(kind));
  const uint64_t clusterSize = kind == clustered && call.isForSubGroup() ? call.constant(3).value_or(0) : 0;
  if (!llvm::has_single_bit(clusterSize)) call.reject();
  return combineInGroup(call, call.argument(2), Operation, CombinationKind::Reduce, clusterSize);
}

Value* ballot(BuiltinCall& call, Value* predicate) {
  if (!call.isForSubGroup()) call.reject();
  return call.callPrimitive("__tuff_sub_group_ballot", call.getInt64Ty(), {predicate}, PrimitiveKind::Exchange);
}

Value* holdsForAny(BuiltinCall& call, Value* predicate) {
  return call.isForSubGroup() ? call.CreateIsNotNull(ballot(call, predicate))
                              : combineInGroup(call, predicate, Combination::Or, CombinationKind::Reduce);
}

Value* any(BuiltinCall& call) { return holdsForAny(call, call.argument(1)); }

Value* all(BuiltinCall& call) { return call.CreateNot(holdsForAny(call, call.CreateNot(call.argument(1)))); }

Value* ballotVector(BuiltinCall& call) {
  return call.callLibrary("maskOf", call.type(), {ballot(call, call.argument(1))});
}

Value* ownLane(BuiltinCall& call) { return call.callPrimitive("__tuff_sub_group_local_id", call.getInt32Ty(), {}); }

Value* laneCount(BuiltinCall& call) { return call.callPrimitive("__tuff_sub_group_size", call.getInt32Ty(), {}); }

Value* firstActiveLane(BuiltinCall& call) {
  Value* lane = call.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, ballot(call, call.getTrue()), call.getFalse());
  return call.CreateTrunc(lane, call.getInt32Ty());
}

Value* laneArgument(BuiltinCall& call, unsigned index) {
  return call.CreateZExtOrTrunc(call.argument(index), call.getInt32Ty());
}

/// The builtin's value in `lane`, which wraps round.
Value* valueIn(BuiltinCall& call, Value* lane) {
  if (!call.isForSubGroup()) call.reject();
  Value* wrapped = call.CreateAnd(lane, call.CreateSub(laneCount(call), call.getInt32(1)));
  return mapComponents(call, call.argument(1),
                       [&](Value* scalar) { return exchange(call, "__tuff_sub_group_shuffle", {scalar, wrapped}); });
}

Value* shuffle(BuiltinCall& call) { return valueIn(call, laneArgument(call, 2)); }

template <llvm::Instruction::BinaryOps Operation>
Value* shuffleRelative(BuiltinCall& call) {
  return valueIn(call, call.CreateBinOp(Operation, ownLane(call), laneArgument(call, 2)));
}

Value* rotate(BuiltinCall& call) {
  if (call.arguments().size() < 4) return shuffleRelative<llvm::Instruction::Add>(call);
  Value* inCluster = call.CreateSub(laneArgument(call, 3), call.getInt32(1));
  Value* moved = call.CreateAnd(call.CreateAdd(ownLane(call), laneArgument(call, 2)), inCluster);
  return valueIn(call, call.CreateOr(call.CreateAnd(ownLane(call), call.CreateNot(inCluster)), moved));
}

Value* broadcastFirst(BuiltinCall& call) { return valueIn(call, firstActiveLane(call)); }

Value* allEqual(BuiltinCall& call) {
  Value* value = call.argument(1);
  const auto unequal = value->getType()->isFPOrFPVectorTy() ? llvm::CmpInst::FCMP_UNE : llvm::CmpInst::ICMP_NE;
  Value* differs = call.CreateCmp(unequal, value, broadcastFirst(call));
  return call.CreateNot(holdsForAny(call, call.foldComponents(llvm::Instruction::Or, differs)));
}

Value* broadcast(BuiltinCall& call) {
  if (call.isForSubGroup()) return shuffle(call);
  Value* given = call.argument(2);
  Value* localId = Constant::getNullValue(llvm::FixedVectorType::get(call.getInt64Ty(), 3));
  for (unsigned index = 0; index < componentCount(given->getType()); ++index)
    localId =
        call.CreateInsertElement(localId, call.CreateZExt(call.component(given, index), call.getInt64Ty()), index);
  return mapComponents(call, call.argument(1), [&](Value* scalar) {
    return call.callLibrary("broadcast", scalar->getType(), {exchangeArea(call), scalar, localId});
  });
}

constexpr Lowering lowerings[] = {
    {"GroupAll", all},
    {"GroupAny", any},
    {"GroupBroadcast", broadcast},
    {"GroupIAdd", combine<Combination::Add>},
    {"GroupFAdd", combine<Combination::Add>},
    {"GroupSMin", combine<Combination::Minimum>},
    {"GroupFMin", combine<Combination::Minimum>},
    {"GroupUMin", combine<Combination::UnsignedMinimum>},
    {"GroupSMax", combine<Combination::Maximum>},
    {"GroupFMax", combine<Combination::Maximum>},
    {"GroupUMax", combine<Combination::UnsignedMaximum>},
    {"GroupIMulKHR", combine<Combination::Multiply>},
    {"GroupFMulKHR", combine<Combination::Multiply>},
    {"GroupBitwiseAndKHR", combine<Combination::And>},
    {"GroupBitwiseOrKHR", combine<Combination::Or>},
    {"GroupBitwiseXorKHR", combine<Combination::Xor>},
    {"GroupLogicalAndKHR", combine<Combination::And>},
    {"GroupLogicalOrKHR", combine<Combination::Or>},
    {"GroupLogicalXorKHR", combine<Combination::Xor>},

    {"GroupNonUniformElect", [](BuiltinCall& call) { return call.CreateICmpEQ(ownLane(call), firstActiveLane(call)); }},
    {"GroupNonUniformAll", all},
    {"GroupNonUniformAny", any},
    {"GroupNonUniformAllEqual", allEqual},
    {"GroupNonUniformBallot", ballotVector},
    {"GroupNonUniformBroadcast", shuffle},
    {"GroupNonUniformBroadcastFirst", broadcastFirst},
    {"GroupNonUniformShuffle", shuffle},
    {"GroupNonUniformShuffleXor", shuffleRelative<llvm::Instruction::Xor>},
    {"GroupNonUniformShuffleUp", shuffleRelative<llvm::Instruction::Sub>},
    {"GroupNonUniformShuffleDown", shuffleRelative<llvm::Instruction::Add>},
    {"GroupNonUniformRotateKHR", rotate},
    {"GroupNonUniformIAdd", combine<Combination::Add>},
    {"GroupNonUniformFAdd", combine<Combination::Add>},
    {"GroupNonUniformIMul", combine<Combination::Multiply>},
    {"GroupNonUniformFMul", combine<Combination::Multiply>},
    {"GroupNonUniformSMin", combine<Combination::Minimum>},
    {"GroupNonUniformFMin", combine<Combination::Minimum>},
    {"GroupNonUniformUMin", combine<Combination::UnsignedMinimum>},
    {"GroupNonUniformSMax", combine<Combination::Maximum>},
    {"GroupNonUniformFMax", combine<Combination::Maximum>},
    {"GroupNonUniformUMax", combine<Combination::UnsignedMaximum>},
    {"GroupNonUniformBitwiseAnd", combine<Combination::And>},
    {"GroupNonUniformBitwiseOr", combine<Combination::Or>},
    {"GroupNonUniformBitwiseXor", combine<Combination::Xor>},
    {"GroupNonUniformLogicalAnd", combine<Combination::And>},
    {"GroupNonUniformLogicalOr", combine<Combination::Or>},
    {"GroupNonUniformLogicalXor", combine<Combination::Xor>},
};

}  // namespace

std::span<const Lowering> collectiveLowerings() { return lowerings; }

}  // namespace tuff::builtins

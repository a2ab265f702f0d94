// Work-item functions and work-group collectives.
#include <llvm/IR/Module.h>

#include <spirv/unified1/spirv.hpp11>

#include "builtins/include/collective.h"
#include "compiler/builtins/address_space.hpp"
#include "compiler/builtins/builtin_call.hpp"

namespace tuff::builtins {
namespace {

using llvm::Value;

/// Primitives take a constant dimension. The translator has already dealt with those that are out of range.
Value* query(BuiltinCall& call, llvm::StringRef primitive) {
  const auto along = [&](uint64_t dimension) {
    return call.callPrimitive(primitive, call.type(), {call.getInt32(dimension)});
  };
  if (const auto dimension = call.constant(0); dimension && *dimension < 3) return along(*dimension);
  Value* result = along(0);
  for (const unsigned dimension : {1, 2})
    result = call.CreateSelect(call.CreateICmpEQ(call.argument(0), call.getInt32(dimension)), along(dimension), result);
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

Value* callCollective(BuiltinCall& call, llvm::StringRef function, Value* value, Value* parameter) {
  if (call.constant(0) != static_cast<unsigned>(spv::Scope::Workgroup)) call.reject();
  const auto callOn = [&](Value* scalar) {
    return call.callLibrary(function, scalar->getType(), {exchangeArea(call), scalar, parameter});
  };
  if (!value->getType()->isVectorTy()) return callOn(value);
  for (unsigned index = 0; index < componentCount(value->getType()); ++index)
    value = call.CreateInsertElement(value, callOn(call.CreateExtractElement(value, index)), index);
  return value;
}

template <Combination Operation>
Value* combine(BuiltinCall& call) {
  constexpr const char* functions[] = {"reduce", "scanInclusive", "scanExclusive"};  // By spv::GroupOperation.
  const uint64_t kind = call.constant(1).value_or(std::size(functions));
  if (kind >= std::size(functions)) call.reject();
  return callCollective(call, functions[kind], call.argument(2), call.getInt32(static_cast<unsigned>(Operation)));
}

template <Combination Operation>
Value* vote(BuiltinCall& call) {
  Value* predicate = call.CreateZExt(call.argument(1), call.getInt32Ty());
  return call.CreateIsNotNull(
      callCollective(call, "reduce", predicate, call.getInt32(static_cast<unsigned>(Operation))));
}

Value* broadcast(BuiltinCall& call) {
  Value* given = call.argument(2);
  Value* localId = llvm::Constant::getNullValue(llvm::FixedVectorType::get(call.getInt64Ty(), 3));
  for (unsigned index = 0; index < componentCount(given->getType()); ++index) {
    Value* component = given->getType()->isVectorTy() ? call.CreateExtractElement(given, index) : given;
    localId = call.CreateInsertElement(localId, call.CreateZExt(component, call.getInt64Ty()), index);
  }
  return callCollective(call, "broadcast", call.argument(1), localId);
}

constexpr Lowering lowerings[] = {
    {"BuiltInGlobalInvocationId", [](BuiltinCall& call) { return query(call, "__tuff_global_id"); }},
    {"BuiltInGlobalSize", [](BuiltinCall& call) { return query(call, "__tuff_global_size"); }},
    {"BuiltInGlobalOffset", [](BuiltinCall& call) { return query(call, "__tuff_global_offset"); }},
    {"BuiltInLocalInvocationId", [](BuiltinCall& call) { return query(call, "__tuff_local_id"); }},
    {"BuiltInWorkgroupSize", [](BuiltinCall& call) { return query(call, "__tuff_local_size"); }},
    {"BuiltInEnqueuedWorkgroupSize", [](BuiltinCall& call) { return query(call, "__tuff_enqueued_local_size"); }},
    {"BuiltInWorkgroupId", [](BuiltinCall& call) { return query(call, "__tuff_group_id"); }},
    {"BuiltInNumWorkgroups", [](BuiltinCall& call) { return query(call, "__tuff_group_count"); }},
    {"BuiltInWorkDim",
     [](BuiltinCall& call) -> Value* { return call.callPrimitive("__tuff_work_dimensions", call.type(), {}); }},

    {"GroupAll", vote<Combination::UnsignedMinimum>},
    {"GroupAny", vote<Combination::UnsignedMaximum>},
    {"GroupBroadcast", broadcast},
    {"GroupIAdd", combine<Combination::Add>},
    {"GroupFAdd", combine<Combination::Add>},
    {"GroupSMin", combine<Combination::Minimum>},
    {"GroupFMin", combine<Combination::Minimum>},
    {"GroupUMin", combine<Combination::UnsignedMinimum>},
    {"GroupSMax", combine<Combination::Maximum>},
    {"GroupFMax", combine<Combination::Maximum>},
    {"GroupUMax", combine<Combination::UnsignedMaximum>},
};

}  // namespace

std::span<const Lowering> workGroupLowerings() { return lowerings; }

}  // namespace tuff::builtins

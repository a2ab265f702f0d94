// Atomic operations, fences and barriers.
#include <spirv/unified1/spirv.hpp11>

#include "compiler/builtins/address_space.hpp"
#include "compiler/builtins/builtin_call.hpp"

namespace tuff::builtins {
namespace {

using llvm::AtomicOrdering;
using llvm::Value;
using Semantics = spv::MemorySemanticsMask;
using Update = llvm::AtomicRMWInst::BinOp;

/// Semantics that are not constant may hold any bit.
bool mayHave(const BuiltinCall& call, unsigned semantics, Semantics bits) {
  return (call.constant(semantics).value_or(~0U) & static_cast<unsigned>(bits)) != 0;
}

/// The order that an argument asks for, less the half that the access cannot have.
AtomicOrdering orderOf(const BuiltinCall& call, unsigned semantics, bool reads = true, bool writes = true) {
  if (mayHave(call, semantics, Semantics::SequentiallyConsistent)) return AtomicOrdering::SequentiallyConsistent;
  const bool acquires = reads && mayHave(call, semantics, Semantics::Acquire | Semantics::AcquireRelease);
  const bool releases = writes && mayHave(call, semantics, Semantics::Release | Semantics::AcquireRelease);
  if (acquires) return releases ? AtomicOrdering::AcquireRelease : AtomicOrdering::Acquire;
  return releases ? AtomicOrdering::Release : AtomicOrdering::Monotonic;
}

llvm::SyncScope::ID syncScope(const BuiltinCall& call, bool isWorkGroup) {
  if (!isWorkGroup) return llvm::SyncScope::System;
  return call.getContext().getOrInsertSyncScopeID("workgroup");
}

/// The scope operand is ignored: the translator gives work-group scope to the atomics of OpenCL 1.x even in global
/// memory, where they have always been atomic across the device.
llvm::SyncScope::ID accessScope(const BuiltinCall& call) {
  return syncScope(call, call.argument(0)->getType()->getPointerAddressSpace() == address_space::Local);
}

llvm::Type* integerLike(BuiltinCall& call, const llvm::Type* type) {
  return call.getIntNTy(type->getPrimitiveSizeInBits());
}

Value* bitsOf(BuiltinCall& call, Value* value) {
  return call.CreateBitCast(value, integerLike(call, value->getType()));
}

Value* load(BuiltinCall& call) {
  llvm::LoadInst* load = call.CreateLoad(integerLike(call, call.type()), call.argument(0));
  load->setAtomic(orderOf(call, 2, true, false), accessScope(call));
  return call.CreateBitCast(load, call.type());
}

Value* store(BuiltinCall& call, Value* value) {
  llvm::StoreInst* store = call.CreateStore(bitsOf(call, value), call.argument(0));
  store->setAtomic(orderOf(call, 2, false, true), accessScope(call));
  return store;
}

Value* updateWith(BuiltinCall& call, Update operation, Value* value) {
  return call.CreateAtomicRMW(operation, call.argument(0), value, {}, orderOf(call, 2), accessScope(call));
}

template <Update Operation>
Value* update(BuiltinCall& call) {
  return updateWith(call, Operation, call.argument(3));
}

template <Update Operation>
Value* step(BuiltinCall& call) {
  return updateWith(call, Operation, llvm::ConstantInt::get(call.type(), 1));
}

Value* exchange(BuiltinCall& call) {
  return call.CreateBitCast(updateWith(call, Update::Xchg, bitsOf(call, call.argument(3))), call.type());
}

Value* compareExchange(BuiltinCall& call) {
  Value* outcome = call.CreateAtomicCmpXchg(call.argument(0), call.argument(5), call.argument(4), {}, orderOf(call, 2),
                                            orderOf(call, 3, true, false), accessScope(call));
  return call.CreateExtractValue(outcome, 0);
}

Value* testAndSet(BuiltinCall& call) { return call.CreateIsNotNull(updateWith(call, Update::Xchg, call.getInt32(1))); }

bool isWithinWorkGroup(const BuiltinCall& call, unsigned scope) {
  return call.constant(scope) >= static_cast<unsigned>(spv::Scope::Workgroup);
}

/// A fence on global memory always covers the device, since OpenCL 1.x programs use mem_fence between work-groups.
Value* fence(BuiltinCall& call) {
  const AtomicOrdering order = orderOf(call, 1);
  if (order == AtomicOrdering::Monotonic) return nullptr;
  const bool isWorkGroup = isWithinWorkGroup(call, 0) && !mayHave(call, 1, Semantics::CrossWorkgroupMemory);
  return call.CreateFence(order, syncScope(call, isWorkGroup));
}

Value* wait(BuiltinCall& call) {
  return call.callPrimitive(call.isForSubGroup() ? "__tuff_sub_group_barrier" : "__tuff_barrier", call.getVoidTy(), {},
                            PrimitiveKind::Barrier);
}

/// A barrier orders memory among those who wait. For a wider scope, which has a lower number, it needs fences.
Value* barrier(BuiltinCall& call) {
  if (call.constant(1) >= call.constant(0)) return wait(call);
  const llvm::SyncScope::ID scope = syncScope(call, isWithinWorkGroup(call, 1));
  call.CreateFence(AtomicOrdering::Release, scope);
  wait(call);
  return call.CreateFence(AtomicOrdering::Acquire, scope);
}

constexpr Lowering lowerings[] = {
    {"ControlBarrier", barrier},
    {"GroupWaitEvents", wait},
    {"MemoryBarrier", fence},
    {"AtomicLoad", load},
    {"AtomicStore", [](BuiltinCall& call) { return store(call, call.argument(3)); }},
    {"AtomicExchange", exchange},
    {"AtomicCompareExchange", compareExchange},
    {"AtomicCompareExchangeWeak", compareExchange},
    {"AtomicIIncrement", step<Update::Add>},
    {"AtomicIDecrement", step<Update::Sub>},
    {"AtomicIAdd", update<Update::Add>},
    {"AtomicISub", update<Update::Sub>},
    {"AtomicSMin", update<Update::Min>},
    {"AtomicUMin", update<Update::UMin>},
    {"AtomicSMax", update<Update::Max>},
    {"AtomicUMax", update<Update::UMax>},
    {"AtomicAnd", update<Update::And>},
    {"AtomicOr", update<Update::Or>},
    {"AtomicXor", update<Update::Xor>},
    {"AtomicFAddEXT", update<Update::FAdd>},
    {"AtomicFMinEXT", update<Update::FMin>},
    {"AtomicFMaxEXT", update<Update::FMax>},
    {"AtomicFlagTestAndSet", testAndSet},
    {"AtomicFlagClear", [](BuiltinCall& call) { return store(call, call.getInt32(0)); }},
};

}  // namespace

std::span<const Lowering> atomicLowerings() { return lowerings; }

}  // namespace tuff::builtins

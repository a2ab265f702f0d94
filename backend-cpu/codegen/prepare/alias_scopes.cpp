#include "backend-cpu/codegen/prepare/alias_scopes.hpp"

#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include <map>

#include "backend-cpu/codegen/analysis/memory_areas.hpp"
#include "backend-cpu/codegen/primitives.hpp"
#include "compiler/passes/instructions.hpp"
#include "compiler/passes/prepared_kernel.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

/// Whether the host, or another launch, may learn from this instruction that earlier writes are visible. So may one
/// whose memory is unknown.
bool signalsOthers(const Instruction& instruction) {
  if (const auto* fence = dyn_cast<FenceInst>(&instruction)) return fence->getSyncScopeID() == SyncScope::System;
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction))
    return !update->use_empty() && isReleaseOrStronger(update->getOrdering());
  if (isa<CallInst>(instruction)) return instruction.mayReadOrWriteMemory() && !primitiveOf(&instruction);
  return instruction.isAtomic();
}

}  // namespace

void markAliasScopes(Function& kernel, uint64_t distinctArguments) {
  const Areas areas(kernel, distinctArguments);
  MDBuilder metadata(kernel.getContext());
  MDNode* domain = metadata.createAnonymousAliasScopeDomain();
  SmallVector<Metadata*> scopes;
  for (unsigned area = 0; area < areas.count(); ++area) scopes.push_back(metadata.createAnonymousAliasScope(domain));

  std::map<Areas::Set, MDNode*> lists;
  const auto listOf = [&](Areas::Set set) {
    MDNode*& list = lists[set];
    if (list != nullptr) return list;
    SmallVector<Metadata*> members;
    for (const auto [area, scope] : enumerate(scopes))
      if ((set >> area & 1) != 0) members.push_back(scope);
    return list = MDNode::get(kernel.getContext(), members);
  };
  for (Instruction& access : instructions(kernel)) {
    // Atomics are left out, since they may order the accesses to other areas.
    if (!isa<LoadInst, StoreInst>(access) || access.isAtomic()) continue;
    const Areas::Set reached = areas.reachedBy(getLoadStorePointerOperand(&access));
    access.setMetadata(LLVMContext::MD_alias_scope, listOf(reached));
    access.setMetadata(LLVMContext::MD_noalias, listOf(~reached));
  }
  for (Argument& parameter : kernel.args()) parameter.removeAttr(Attribute::NoAlias);
}

SmallVector<Instruction*> findWriteOnlyStores(Function& kernel, uint64_t distinctArguments) {
  const Areas areas(kernel, distinctArguments);
  Areas::Set read = 0;
  SmallVector<Instruction*> stores;
  for (Instruction& access : instructions(kernel)) {
    if (signalsOthers(access)) return {};
    const std::optional<MemoryLocation> place = MemoryLocation::getOrNone(&access);
    if (place && access.mayReadFromMemory())
      read |= areas.reachedBy(place->Ptr);
    else if (place && memorySpaceOf(place->Ptr) == address_space::Global)
      stores.push_back(&access);
  }
  erase_if(stores,
           [&](const Instruction* store) { return (areas.reachedBy(getLoadStorePointerOperand(store)) & read) != 0; });
  return stores;
}

SmallVector<AtomicRMWInst*> findUnobservedUpdates(Function& kernel, uint64_t distinctArguments) {
  const Areas areas(kernel, distinctArguments);
  Areas::Set observed = 0;
  SmallVector<AtomicRMWInst*> updates;
  for (Instruction& access : instructions(kernel)) {
    auto* update = dyn_cast<AtomicRMWInst>(&access);
    // The host can watch only memory that leaves no argument distinct.
    if (update != nullptr && distinctArguments == 0 && isReleaseOrStronger(update->getOrdering())) return {};
    const std::optional<MemoryLocation> place = MemoryLocation::getOrNone(&access);
    if (update != nullptr && update->use_empty() && memorySpaceOf(place->Ptr) == address_space::Global &&
        identityOf(update->getOperation(), update->getType()) != nullptr)
      updates.push_back(update);
    else if (place)
      observed |= areas.reachedBy(place->Ptr);
    if (signalsOthers(access)) return {};
  }
  DenseMap<Areas::Set, std::pair<AtomicRMWInst::BinOp, Type*>> kinds;
  for (const AtomicRMWInst* update : updates) {
    const Areas::Set reached = areas.reachedBy(update->getPointerOperand());
    const std::pair kind(update->getOperation(), update->getType());
    if (!has_single_bit(reached) || kinds.try_emplace(reached, kind).first->second != kind) observed |= reached;
  }
  erase_if(updates,
           [&](const AtomicRMWInst* update) { return (areas.reachedBy(update->getPointerOperand()) & observed) != 0; });
  return updates;
}

}  // namespace tuff::cpu

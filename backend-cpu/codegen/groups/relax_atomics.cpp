#include "backend-cpu/codegen/groups/relax_atomics.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/passes/prepared_kernel.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

bool staysInGroup(unsigned space) { return space == address_space::Local || space == address_space::Private; }

}  // namespace

void relaxGroupAtomics(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
      if (staysInGroup(update->getPointerAddressSpace())) lowerAtomicRMWInst(update);
    } else if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      if (staysInGroup(swap->getPointerAddressSpace())) lowerAtomicCmpXchgInst(swap);
    } else if (auto* load = dyn_cast<LoadInst>(&instruction)) {
      if (staysInGroup(load->getPointerAddressSpace())) load->setAtomic(AtomicOrdering::NotAtomic);
    } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      if (staysInGroup(store->getPointerAddressSpace())) store->setAtomic(AtomicOrdering::NotAtomic);
    } else if (auto* fence = dyn_cast<FenceInst>(&instruction)) {
      if (!is_contained({SyncScope::System, SyncScope::SingleThread}, fence->getSyncScopeID()))
        fence->eraseFromParent();
    }
  }
}

}  // namespace tuff::cpu

#include "backend-cpu/codegen/groups/relax_atomics.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "compiler/passes/instructions.hpp"
#include "compiler/passes/prepared_kernel.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

bool staysInGroup(unsigned space) { return space == address_space::Local || space == address_space::Private; }

}  // namespace

void relaxGroupAtomics(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (const Use* pointer = pointerUseOf(instruction)) {
      if (staysInGroup(spaceOf(*pointer))) makeNonAtomic(instruction);
    } else if (auto* fence = dyn_cast<FenceInst>(&instruction)) {
      if (!is_contained({SyncScope::System, SyncScope::SingleThread}, fence->getSyncScopeID()))
        fence->eraseFromParent();
    }
  }
}

}  // namespace tuff::cpu

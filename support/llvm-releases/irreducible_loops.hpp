// What differs between the fix-irreducible passes of LLVM 19 and 22.
#pragma once

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace tuff::portable {

/// Must precede that pass. Where LLVM 22's reroutes only one edge of a branch, the phis beyond the other lose their
/// values; so each edge into a cycle gets a block of its own.
inline void prepareIrreducibleLoops(llvm::Function& function) {
  if constexpr (LLVM_VERSION_MAJOR >= 22) {
    llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function);
    const llvm::LoopInfo loops{llvm::DominatorTree(function)};
    if (llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, loops)) llvm::SplitAllCriticalEdges(function);
  }
}

}  // namespace tuff::portable

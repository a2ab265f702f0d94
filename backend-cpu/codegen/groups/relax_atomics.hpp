#pragma once

#include <llvm/IR/Function.h>

namespace tuff::cpu {

/// Turns atomics on local and private memory into plain accesses, and drops fences within the work-group. One thread
/// runs the whole group, so after widening nothing can come between a load and a store.
void relaxGroupAtomics(llvm::Function& function);

}  // namespace tuff::cpu

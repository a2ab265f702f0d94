#pragma once

#include <llvm/IR/Instructions.h>

namespace tuff::cpu {

/// Records on each load and store what it cannot touch: another address space, another local array, or a buffer that is
/// `restrict` or whose bit is set in `distinctArguments`. Unlike the noalias attribute, this lets nothing cross a
/// barrier, and it outlives the placement of all arrays in one block of scratch memory.
void markAliasScopes(llvm::Function& kernel, uint64_t distinctArguments);

/// The stores into buffers that the kernel never reads, under any name.
llvm::SmallVector<llvm::Instruction*> findWriteOnlyStores(llvm::Function& kernel, uint64_t distinctArguments);

/// The atomic updates of buffers that see no other access, and only one kind of update, whose order does not matter.
llvm::SmallVector<llvm::AtomicRMWInst*> findUnobservedUpdates(llvm::Function& kernel, uint64_t distinctArguments);

}  // namespace tuff::cpu

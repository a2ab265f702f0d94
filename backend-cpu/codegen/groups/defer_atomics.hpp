#pragma once

#include <llvm/IR/Instructions.h>

#include "compiler/client/reflection.hpp"

namespace tuff::cpu {

/// A thread's own stand-in for the start of a buffer, in which it gathers its atomic updates.
struct Tally {
  unsigned argument = 0;
  llvm::AtomicRMWInst::BinOp operation = llvm::AtomicRMWInst::Add;
  llvm::Type* type = nullptr;
  uint64_t offset = 0;  ///< In local memory.
  uint64_t size = 0;
};

/// Sends to tallies the atomic updates whose order nothing in the kernel can observe, as those of a histogram or a sum.
/// Threads then do not fight over cache lines. `localBytes` grows by the tallies.
llvm::SmallVector<Tally> deferAtomics(llvm::Function& kernel, uint64_t distinctArguments, uint64_t& localBytes);

/// Makes the entry point clear the tallies when it starts, and apply them to their buffers before it returns.
void applyTallies(llvm::Function& entry, llvm::ArrayRef<Tally> tallies, const KernelInfo& info);

}  // namespace tuff::cpu

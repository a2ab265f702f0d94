// Loops in which a work-item depends on others.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Function.h>

namespace tuff::cpu {

bool anyInstruction(const llvm::Loop& loop, llvm::function_ref<bool(const llvm::Instruction&)> predicate);

/// Such a loop tries in every turn to replace what it has just seen, and waits for no release. So it goes on only
/// when another succeeds.
bool isRetryLoop(const llvm::Loop& loop, const llvm::DominatorTree& dominators);

/// Whether a loop waits for another work-item, as in taking a lock. In lockstep, the lane that holds the lock would
/// wait for the others to get it.
bool waitsForOthers(llvm::Function& function);

}  // namespace tuff::cpu

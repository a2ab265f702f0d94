// Loops that go round until an atomic operation succeeds.
#pragma once

#include <llvm/IR/Function.h>

namespace tuff::cpu {

/// Whether a loop waits for another work-item, as in taking a lock. In lockstep, the lane that holds the lock would
/// wait for the others to get it.
bool waitsForOthers(llvm::Function& function);

/// Moves each compare-and-swap retry loop into a function, which a gang calls lane by lane. In lockstep, lanes with one
/// address would succeed one per round, at quadratic cost. Local variables must have been placed.
void outlineRetryLoops(llvm::Function& function);

}  // namespace tuff::cpu

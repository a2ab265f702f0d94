#pragma once

#include <llvm/IR/Function.h>

namespace tuff::cpu {

/// Makes volatile each load of a local variable that LLVM may have moved out of a branch, if a write to the variable
/// may follow before a barrier. Such a load races in the work-items that ignore its result, so the gangs of a group do
/// not agree on its value. Local variables must not have been placed yet.
void markRacingLoads(llvm::Function& kernel);

}  // namespace tuff::cpu

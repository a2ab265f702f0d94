// Loops that do not suit lockstep.
#pragma once

#include <llvm/IR/Function.h>

#include "backend-cpu/abi/variant.hpp"

namespace tuff::cpu {

/// Moves each compare-and-swap retry loop into a function, which a gang calls lane by lane. In lockstep, lanes with one
/// address would succeed one per round, at quadratic cost. Local variables must have been placed.
void outlineRetryLoops(llvm::Function& function);

/// Does the same with the outermost loops that lanes would leave at different times. It pays where few lanes enter
/// them, as in the search of a graph. The control flow must be canonical.
void outlineDivergentLoops(llvm::Function& function, const Gang& gang);

}  // namespace tuff::cpu

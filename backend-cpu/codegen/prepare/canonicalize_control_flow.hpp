#pragma once

#include <llvm/IR/Function.h>

namespace tuff::cpu {

/// Gives a function the form that Divergence needs: two-way branches only, one return, and loops with a preheader,
/// exits of their own, a latch that does nothing else, and phis for the values that leave them. The loops must be
/// reducible already.
void canonicalizeControlFlow(llvm::Function& function);

}  // namespace tuff::cpu

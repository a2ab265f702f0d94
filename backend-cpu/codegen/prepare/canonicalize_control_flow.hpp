#pragma once

#include <llvm/IR/Function.h>

#include "backend-cpu/codegen/toolchain.hpp"

namespace tuff::cpu {

/// Gives a function the form that Divergence needs: two-way branches only, one return, and loops with a preheader,
/// exits of their own, a latch that does nothing else, and phis for the values that leave them. The function must
/// have no switch and no irreducible loop.
void canonicalizeControlFlow(llvm::Function& function);

/// The same for any function: it also takes switches and irreducible loops.
void canonicalize(llvm::Function& function, Toolchain& toolchain);

}  // namespace tuff::cpu

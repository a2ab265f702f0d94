#pragma once

#include <llvm/IR/Function.h>

#include "backend-cpu/abi/variant.hpp"

namespace tuff::cpu {

/// Lets a function assume what is true of nearly every gang and can be tested before it does anything: that `if (i <
/// n)` goes one way for all, or that `i % width` does not wrap round. The instructions concerned move to the top, ahead
/// of a Commit call. Returns whether there are any. The control flow must be canonical.
bool assumeTypicalGang(llvm::Function& function, const Gang& gang);

}  // namespace tuff::cpu

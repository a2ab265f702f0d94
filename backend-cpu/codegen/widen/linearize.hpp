#pragma once

#include <llvm/IR/Function.h>

#include "backend-cpu/abi/variant.hpp"

namespace tuff::cpu {

/// Makes all work-items of a gang take one path through a function with canonical control flow. Uniform branches stay.
/// Where work-items may part, the gang visits each side that any of them takes, and phis become selects. A block that
/// not all take part in starts with a Mask call; it is entered only if some do, unless all it does is harmless.
void linearize(llvm::Function& function, const Gang& gang);

}  // namespace tuff::cpu

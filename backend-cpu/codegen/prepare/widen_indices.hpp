#pragma once

#include <llvm/IR/Function.h>

#include "backend-cpu/abi/variant.hpp"

namespace tuff::cpu {

/// Redoes in 64 bits the strided arithmetic that is extended to 64 bits and promises not to overflow. An extension
/// keeps a stride only if nothing wraps, whereas 64-bit sums and products keep it in every lane, active or not. The
/// control flow must be canonical.
void widenIndices(llvm::Function& function, const Gang& gang);

}  // namespace tuff::cpu

#pragma once

#include <llvm/IR/Function.h>

namespace tuff::cpu {

/// Turns memcpy and memset into loads and stores of words, which can be widened, and which let a private array be
/// interleaved by lane.
void expandBlockMoves(llvm::Function& function);

}  // namespace tuff::cpu

#pragma once

#include <llvm/IR/Function.h>

namespace tuff::cpu {

/// Does in single precision the operations on vectors of half that LLVM would otherwise split into single elements.
/// The results are the same. No combining may follow, since it would narrow them again.
void promoteHalf(llvm::Function& function);

}  // namespace tuff::cpu

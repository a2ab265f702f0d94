#pragma once

#include <llvm/IR/Module.h>

namespace tuff::cpu {

/// Makes each reading of the clock wait for the instructions before it. An x86 processor may otherwise take two
/// readings in the wrong order.
void orderClockReads(llvm::Module& module);

}  // namespace tuff::cpu

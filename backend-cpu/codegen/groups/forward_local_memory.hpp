#pragma once

#include <llvm/IR/PassManager.h>

namespace tuff::cpu {

/// Turns a read of local memory at constant offsets into shuffles of the vectors that its block has stored there, and
/// drops the stores if no read is left. When a gang is the whole group, this keeps scans, butterflies and tiles in
/// registers; a load that straddles two recent stores would stall.
void forwardLocalMemory(llvm::Function& entry, llvm::FunctionAnalysisManager& analyses);

}  // namespace tuff::cpu

#pragma once

#include <llvm/IR/PassManager.h>

namespace tuff::cpu {

/// Gives 64 bits to each unsigned index with which every turn of a loop steps through a buffer argument. In 32 bits it
/// might wrap round, so that nothing is known of neighbouring turns' addresses. It cannot if all buffers are small,
/// which the caller must know. Returns whether there were any.
bool widenCounters(llvm::Function& kernel, llvm::FunctionAnalysisManager& analyses);

}  // namespace tuff::cpu

#pragma once

#include <llvm/IR/Function.h>

namespace tuff::cpu {

/// Marks each load whose memory may be written before the next barrier. LLVM moves loads out of branches, and Clang
/// loads a vector for one component, so a valid kernel has loads that race where their result is ignored. The gangs of
/// a group need not agree on such a value. Local variables must not have been placed yet.
void markRacingLoads(llvm::Function& kernel, uint64_t distinctArguments);

bool mayRace(const llvm::Instruction& load);

}  // namespace tuff::cpu

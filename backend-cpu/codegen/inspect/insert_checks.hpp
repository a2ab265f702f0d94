#pragma once

#include <llvm/IR/Function.h>

#include "backend-cpu/codegen/toolchain.hpp"
#include "compiler/client/reflection.hpp"

namespace tuff::cpu {

/// Makes a kernel that is still as it was written check its own accesses and barriers, with the routines of
/// abi/check_routines.hpp. A work-item ends in place of a bad access, and the others at their next barrier or wherever
/// they could be waiting for it. The checks are ordinary code, and are widened with the rest.
void insertChecks(llvm::Function& kernel, const KernelInfo& info, Toolchain& toolchain);

}  // namespace tuff::cpu

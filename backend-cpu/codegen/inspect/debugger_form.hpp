#pragma once

#include <llvm/IR/Function.h>

#include "backend-cpu/codegen/toolchain.hpp"

namespace tuff::cpu {

/// Moves the code of a kernel that is still as it was written into a function that no pass optimises, so that its
/// debug information stays true. The kernel calls it for one work-item, and again after each barrier. Its variables,
/// and the work-item's ids as __global_id, __local_id and __group_id, live in a frame that lasts from call to call.
///
/// Returns false, having done nothing, if the kernel has no debug information or needs work-items to run in lockstep.
bool makeDebuggable(llvm::Function& kernel, Toolchain& toolchain);

}  // namespace tuff::cpu

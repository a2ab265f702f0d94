// Lets the work-groups that the entry point runs differ from those that the kernel sees.
#pragma once

#include <llvm/IR/Function.h>

#include "backend-cpu/abi/variant.hpp"

namespace tuff::cpu {

/// Makes the work-group one row, so that each vector of a gang is a sub-group whatever the local size. LocalId then
/// gives the linear id in dimension 0, and the ids and sizes that the kernel asked for are derived from it.
/// `localSize` is all zero if unknown.
void flattenGroup(llvm::Function& kernel, const Extent& localSize);

/// Writes the sub-group size into a flattened kernel. If its sub-groups never act together, it also derives their ids
/// from the linear one, and returns true: they then need not be vectors.
bool resolveSubGroups(llvm::Function& kernel, uint32_t size);

/// Derives the local and group ids from the global ones, so that the range may be cut in any way and a gang may span
/// many small groups. The kernel must have neither barriers nor local memory.
void mergeGroups(llvm::Function& kernel, const Extent& localSize);

}  // namespace tuff::cpu

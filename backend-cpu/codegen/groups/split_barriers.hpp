#pragma once

#include <llvm/IR/Function.h>

#include <vector>

#include "backend-cpu/codegen/groups/place_memory.hpp"

namespace tuff::cpu {

/// What a work-item does from the kernel's start, or from one barrier, up to whichever barrier or return comes next.
struct Region {
  llvm::Function* function = nullptr;  ///< With the kernel's parameters.
  std::vector<unsigned> successors;    ///< The numbers of the regions that may follow.
  bool mayReturn = false;
};

/// Regions pass what is common to the group through CurrentState and NextState. The state starts with a 32-bit number:
/// a work-item that reaches a barrier stores there the region that follows, and one that returns leaves it alone.
struct SplitKernel {
  std::vector<Region> regions;  ///< The first starts the kernel.
  uint64_t stateSize = sizeof(uint32_t);
};

/// Whether the analysis can tell that all work-items come to each barrier together.
bool hasUniformBarriers(llvm::Function& kernel, const Extent& localSize);

/// Copies a kernel with canonical control flow into regions without barriers, and ruins it. A value that lives across a
/// barrier is recomputed if that is cheap, saved once if it is common to the group, and saved in a slot otherwise.
///
/// Programs written for GPUs often let some work-items return before a barrier. Those sit out the later regions.
SplitKernel splitAtBarriers(llvm::Function& kernel, const Extent& localSize, Slots& slots);

}  // namespace tuff::cpu

#pragma once

#include <llvm/IR/Function.h>

#include "backend-cpu/abi/variant.hpp"
#include "backend-cpu/codegen/toolchain.hpp"

namespace tuff::cpu {

/// The kernel in its two forms, which may be the same function. Both have canonical control flow.
struct KernelForms {
  llvm::Function* withVectorTypes;  ///< For gangs of one lane.
  llvm::Function* withComponents;   ///< For all others; null if it cannot be widened.
  uint32_t requiredLanes = 0;       ///< The sub-group size, if the kernel can tell.
};

struct GangChoice {
  Gang gang;
  Effort effort;  ///< Never Fitting.
  KernelProfile profile;
};

/// Ranks the gangs that suit the kernel and its typical group, and picks the one that the request asks for. The ranks
/// hold gangs of unlike kinds, since the cost model is weakest in comparing those.
GangChoice chooseGang(const KernelForms& forms, const VariantRequest& request, Toolchain& toolchain);

}  // namespace tuff::cpu

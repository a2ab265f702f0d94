#pragma once

#include "backend-cpu/codegen/groups/entry.hpp"
#include "backend-cpu/codegen/toolchain.hpp"

namespace tuff::cpu {

/// Makes the functions that run a region with canonical control flow, and ruins it. Without `wantsTypical` there is
/// only the general one. `localSize` is all zero if unknown.
WidenedRegion widenRegion(llvm::Function& region, const Gang& gang, const Extent& localSize, bool wantsTypical,
                          Toolchain& toolchain);

}  // namespace tuff::cpu

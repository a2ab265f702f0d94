#pragma once

#include "backend-cpu/codegen/inspect/report.hpp"
#include "backend-cpu/codegen/toolchain.hpp"

namespace tuff::cpu {

/// For a kernel that runs one work-item at a time: runs the turns of its independent loops as gangs, in functions of
/// their own, where the cost model expects a gain. Unlike LLVM's loop vectoriser, this takes outer loops, divergent
/// ones within them and the maths library. The control flow must be canonical, and is not if true is returned.
/// `report` may be null.
bool vectorizeLoops(llvm::Function& kernel, const Processor& processor, Toolchain& toolchain, Report* report);

}  // namespace tuff::cpu

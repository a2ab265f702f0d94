#pragma once

#include "compiler/passes/prepared_kernel.hpp"

namespace llvm {
class Function;
}  // namespace llvm

namespace tuff {

class References;

/// Makes what a back end receives from one kernel of a linked program, at a cost in proportion to what it reaches.
PreparedKernel prepareKernel(llvm::Function& kernel, const KernelInfo& info, References& references,
                             const BuiltinTraits& traits);

}  // namespace tuff

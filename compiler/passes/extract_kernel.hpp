#pragma once

#include "compiler/passes/prepared_kernel.hpp"

namespace llvm {
class Function;
}  // namespace llvm

namespace tuff {

class References;

/// Copies `kernel` and what it reaches into a new module, behind a function with one parameter for each of the
/// arguments in `info`. On the way SPIR-V's opaque types become plain ones: an image a pointer to its descriptor, a
/// sampler an i32, and an event a pointer.
PreparedKernel extractKernel(llvm::Function& kernel, const KernelInfo& info, References& references);

}  // namespace tuff

#pragma once

#include <llvm/IR/Function.h>

#include "backend-cpu/codegen/toolchain.hpp"

namespace tuff::cpu {

bool usesVectorTypes(llvm::Function& function);

/// Replaces values of OpenCL's vector types by their components, each of which then has a shape of its own. Vectors of
/// up to four bytes are moved as one integer.
void splitVectors(llvm::Function& function, Toolchain& toolchain);

}  // namespace tuff::cpu

#pragma once

#include "backend-vulkan/codegen/shader_ir.hpp"

namespace tuff::vulkan {

/// Chooses the element of an array that starts at the address `origin`, and turns each of its accesses into accesses to
/// elements.
void rewriteAccesses(Array& array, unsigned arrayNumber, uint64_t origin, llvm::ArrayRef<llvm::Instruction*> accesses);

}  // namespace tuff::vulkan

#pragma once

#include <span>

#include "backend-vulkan/abi/shader.hpp"
#include "backend-vulkan/abi/variant.hpp"
#include "backend-vulkan/codegen/shader_ir.hpp"

namespace tuff::vulkan {

/// Writes the result of the passes as a compute shader for Vulkan 1.2.
std::vector<uint32_t> emitSpirv(llvm::Function& function, const Constructs& constructs, std::span<const Array> arrays,
                                std::span<const InputSlot> pushed, const Target& target);

}  // namespace tuff::vulkan

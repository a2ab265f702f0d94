#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace tuff::vulkan {

/// Throws with the findings of SPIRV-Tools unless the module is valid for Vulkan 1.2.
void validate(std::span<const uint32_t> spirv);

std::string disassemble(std::span<const uint32_t> spirv);

}  // namespace tuff::vulkan

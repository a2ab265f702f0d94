#include "backend-vulkan/codegen/emit/inspect_spirv.hpp"

#include <spirv-tools/libspirv.hpp>

#include "support/error.hpp"

namespace tuff::vulkan {

void validate(std::span<const uint32_t> spirv) {
  std::string findings;
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_2);
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t&, const char* message) { findings += message; });
  if (!tools.Validate(spirv.data(), spirv.size()))
    fail(CL_OUT_OF_RESOURCES, "the generated code is invalid: {}", findings);
}

std::string disassemble(std::span<const uint32_t> spirv) {
  std::string text;
  spvtools::SpirvTools(SPV_ENV_VULKAN_1_2).Disassemble(spirv.data(), spirv.size(), &text);
  return text;
}

}  // namespace tuff::vulkan

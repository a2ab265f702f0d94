#include "compiler/spirv/validate.hpp"

#include <algorithm>
#include <spirv-tools/libspirv.hpp>

#include "compiler/client/spirv_words.hpp"
#include "support/error.hpp"

namespace tuff {
namespace {

void checkAgainstSpecification(const std::vector<uint32_t>& words) {
  std::string reason;
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t&, const char* message) { reason = message; });
  const bool isValid = tools.Validate(words);
  require(isValid, CL_BUILD_PROGRAM_FAILURE, "invalid SPIR-V: {}", reason);
}

/// The extension or feature of OpenCL C without which a module may not declare `capability`.
std::optional<std::string_view> requirementOf(spv::Capability capability) {
  switch (capability) {
    case spv::Capability::Float64:       return "cl_khr_fp64";
    case spv::Capability::Int64Atomics:  return "cl_khr_int64_base_atomics";
    case spv::Capability::ImageBasic:    return "__opencl_c_images";
    case spv::Capability::Pipes:         return "__opencl_c_pipes";
    case spv::Capability::DeviceEnqueue: return "__opencl_c_device_enqueue";
    default:                             return std::nullopt;
  }
}

void checkCapability(spv::Capability capability, const LanguageSupport& language) {
  require(capability != spv::Capability::Shader, CL_BUILD_PROGRAM_FAILURE, "the module is a shader, not OpenCL code");
  if (const auto name = requirementOf(capability))
    require(std::ranges::count(language.extensions, *name) + std::ranges::count(language.features, *name) > 0,
            CL_BUILD_PROGRAM_FAILURE, "the module needs {}, which the device lacks", *name);
}

void checkMemoryModel(const SpirvInstruction& model) {
  require(model.operand(0) == static_cast<uint32_t>(spv::AddressingModel::Physical64), CL_BUILD_PROGRAM_FAILURE,
          "the module's addressing model is not Physical64, and the device's addresses have 64 bits");
  require(model.operand(1) == static_cast<uint32_t>(spv::MemoryModel::OpenCL), CL_BUILD_PROGRAM_FAILURE,
          "the module's memory model is not OpenCL");
}

}  // namespace

Bytes validatedSpirv(ByteView spirv, const LanguageSupport& language) {
  const std::vector<uint32_t> words = spirvWords(spirv);
  checkAgainstSpecification(words);
  for (const SpirvInstruction instruction : spirvInstructions(words)) {
    if (instruction.opcode() == spv::Op::OpCapability)
      checkCapability(static_cast<spv::Capability>(instruction.operand(0)), language);
    if (instruction.opcode() == spv::Op::OpMemoryModel) checkMemoryModel(instruction);
  }
  return copyOf(std::as_bytes(std::span(words)));
}

}  // namespace tuff

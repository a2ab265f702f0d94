#include "compiler/spirv/translate.hpp"

#include <LLVMSPIRVLib/LLVMSPIRVLib.h>

#include <sstream>

#include "compiler/client/spirv_words.hpp"
#include "compiler/spirv/adapt_module.hpp"
#include "compiler/spirv/fold_constants.hpp"
#include "support/error.hpp"

namespace tuff {
namespace {

using SPIRV::ExtensionID;

SPIRV::TranslatorOpts translatorOptions(SPIRV::VersionNumber version) {
  SPIRV::TranslatorOpts options(version);
  for (const ExtensionID extension : {
           ExtensionID::SPV_EXT_relaxed_printf_string_address_space,
           ExtensionID::SPV_EXT_shader_atomic_float16_add,
           ExtensionID::SPV_EXT_shader_atomic_float_add,
           ExtensionID::SPV_EXT_shader_atomic_float_min_max,
           ExtensionID::SPV_INTEL_arbitrary_precision_integers,  // For `long long`, which has 128 bits.
           ExtensionID::SPV_KHR_bit_instructions,
           ExtensionID::SPV_KHR_expect_assume,
           ExtensionID::SPV_KHR_integer_dot_product,
           ExtensionID::SPV_KHR_linkonce_odr,
           ExtensionID::SPV_KHR_no_integer_wrap_decoration,
           ExtensionID::SPV_KHR_non_semantic_info,
           ExtensionID::SPV_KHR_shader_clock,
           ExtensionID::SPV_KHR_subgroup_rotate,
           ExtensionID::SPV_KHR_uniform_group_instructions,
       })
    options.setAllowedToUseExtension(extension);
  return options;
}

Bytes withoutImportPrefixes(ByteView spirv) {
  const std::vector<uint32_t> words = spirvWords(spirv);
  std::vector<uint32_t> module(words.begin(), words.begin() + spirvHeaderWords);
  for (const SpirvInstruction& instruction : spirvInstructions(words)) {
    std::vector<uint32_t> operands(instruction.words.begin() + 1, instruction.words.end());
    if (instruction.opcode() == spv::Op::OpName || instruction.opcode() == spv::Op::OpDecorate) {
      const auto name = std::span(operands).subspan(instruction.opcode() == spv::Op::OpName ? 1 : 2);
      const auto start = operands.end() - std::ssize(name);
      if (asText(std::as_bytes(name)).starts_with(importPrefix)) operands.erase(start, start + 2);
    }
    appendSpirv(module, instruction.opcode(), operands);
  }
  return copyOf(std::as_bytes(std::span(module)));
}

}  // namespace

Bytes writeSpirv(llvm::Module& module, BuildGoal goal) {
  adaptForTranslator(module, goal);
  module.getContext().setDiscardValueNames(false);  // The translator expands some intrinsics by parsing IR.
  // From 1.4 on an entry point must list every variable that it uses, and the translator misses indirect uses.
  const SPIRV::TranslatorOpts options = translatorOptions(SPIRV::VersionNumber::SPIRV_1_3);
  std::ostringstream stream;
  std::string reason;
  const bool succeeded = llvm::writeSpirv(&module, options, stream, reason);
  require(succeeded, CL_BUILD_PROGRAM_FAILURE, "the program cannot be expressed in SPIR-V: {}", reason);
  return goal == BuildGoal::Object ? withoutImportPrefixes(asBytes(stream.view())) : copyOf(asBytes(stream.view()));
}

std::unique_ptr<llvm::Module> readSpirv(const ProgramUnit& unit, llvm::LLVMContext& context) {
  SPIRV::TranslatorOpts options = translatorOptions(SPIRV::VersionNumber::MaximumVersion);
  options.setDesiredBIsRepresentation(SPIRV::BIsRepresentation::SPIRVFriendlyIR);
  options.enableGenArgNameMD();
  for (const SpecializationConstant& constant : unit.constants) options.setSpecConst(constant.id, constant.value);

  std::istringstream stream(std::string(asText(withConstantsFolded(unit, context))));
  llvm::Module* module = nullptr;
  std::string reason;
  const bool succeeded = llvm::readSpirv(context, options, stream, module, reason);
  require(succeeded, CL_BUILD_PROGRAM_FAILURE, "the SPIR-V module cannot be read: {}", reason);
  return std::unique_ptr<llvm::Module>(module);
}

}  // namespace tuff

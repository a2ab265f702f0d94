#include "compiler/spirv/translate.hpp"

#include <LLVMSPIRVLib/LLVMSPIRVLib.h>
#include <llvm/IR/Module.h>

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
  return copyOf(asBytes(stream.view()));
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
  for (llvm::Function& function : *module)
    if (function.getName().starts_with(importPrefix))
      function.setName(function.getName().substr(importPrefix.size()).str());
  return std::unique_ptr<llvm::Module>(module);
}

}  // namespace tuff

#include "compiler/spirv/validate.hpp"

#include <spirv/unified1/OpenCL.std.h>

#include <algorithm>
#include <spirv-tools/libspirv.hpp>
#include <unordered_map>
#include <unordered_set>

#include "compiler/client/spirv_support.hpp"
#include "compiler/client/spirv_words.hpp"
#include "support/error.hpp"

namespace tuff {
namespace {

using Words = std::vector<uint32_t>;

Words programScopeVariables(std::span<const SpirvInstruction> instructions) {
  Words ids;
  for (const SpirvInstruction& instruction : instructions)
    if (instruction.opcode() == spv::Op::OpVariable &&
        instruction.operand(2) != static_cast<uint32_t>(spv::StorageClass::Function))
      ids.push_back(instruction.operand(1));
  return ids;
}

/// The operands of an OpEntryPoint, with `variables` in place of its interface.
Words withInterface(const SpirvInstruction& entryPoint, const Words& variables) {
  Words operands;
  for (const uint32_t word : entryPoint.words.subspan(1)) {
    operands.push_back(word);
    const bool endsName = operands.size() > 2 && word >> 24 == 0;
    if (endsName) break;
  }
  operands.insert(operands.end(), variables.begin(), variables.end());
  return operands;
}

bool isPrintf(const SpirvInstruction& instruction) {
  return instruction.opcode() == spv::Op::OpExtInst && instruction.operand(3) == OpenCLLIB::Printf &&
         instruction.words.size() > 5;
}

/// The id of the instruction set for debug information, or 0.
uint32_t debugInstructionSet(std::span<const SpirvInstruction> instructions) {
  for (const SpirvInstruction& instruction : instructions)
    if (instruction.opcode() == spv::Op::OpExtInstImport && instruction.words.size() > 2 &&
        asText(std::as_bytes(instruction.words.subspan(2))).starts_with("OpenCL.DebugInfo.100"))
      return instruction.operand(0);
  return 0;
}

bool listsAddresses(const SpirvInstruction& instruction, const std::unordered_set<uint32_t>& variables) {
  return instruction.opcode() == spv::Op::OpConstantComposite && instruction.words.size() > 3 &&
         std::ranges::any_of(instruction.words.subspan(3), [&](uint32_t id) { return variables.contains(id); });
}

/// Hides from the validator four harmless faults of widely shipped translators: they pass printf a pointer to an
/// array, put variables in constant tables, leave variables that are used indirectly out of the interface that SPIR-V
/// 1.4 asks for, and write debug information that breaks its rules.
Words withCommonFaultsHidden(const Words& words) {
  constexpr uint32_t firstVersionWithFullInterfaces = 0x10400;
  const std::vector<SpirvInstruction> instructions = spirvInstructions(words);
  const Words variables = programScopeVariables(instructions);
  const std::unordered_set<uint32_t> variableSet(variables.begin(), variables.end());
  const bool listsVariables = words[1] >= firstVersionWithFullInterfaces && variables.size() < UINT16_MAX / 2;
  Words result(words.begin(), words.begin() + spirvHeaderWords);
  const uint32_t debugSet = debugInstructionSet(instructions);
  for (const SpirvInstruction& instruction : instructions) {
    if (debugSet != 0 && instruction.opcode() == spv::Op::OpExtInst && instruction.operand(2) == debugSet) continue;
    if (isPrintf(instruction))
      appendSpirv(result, spv::Op::OpUndef, instruction.words.subspan(1, 2));
    else if (listsAddresses(instruction, variableSet))
      appendSpirv(result, spv::Op::OpConstantNull, instruction.words.subspan(1, 2));
    else if (instruction.opcode() == spv::Op::OpEntryPoint && listsVariables)
      appendSpirv(result, spv::Op::OpEntryPoint, withInterface(instruction, variables));
    else
      result.insert(result.end(), instruction.words.begin(), instruction.words.end());
  }
  return result;
}

void checkAgainstSpecification(const std::vector<uint32_t>& words) {
  std::string reason;
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t&, const char* message) { reason = message; });
  const bool isValid = tools.Validate(withCommonFaultsHidden(words));
  require(isValid, CL_BUILD_PROGRAM_FAILURE, "invalid SPIR-V: {}", reason);
}

void checkCapability(uint32_t capability, const LanguageSupport& language) {
  require(capability != static_cast<uint32_t>(spv::Capability::Shader), CL_BUILD_PROGRAM_FAILURE,
          "the module is a shader, not OpenCL code");
  if (const auto name = missingFor(capability, language))
    fail(CL_BUILD_PROGRAM_FAILURE, "the module needs {}, which the device lacks", *name);
}

/// The validator counts a constant array's elements only if its length has 32 bits, and the translator trusts the
/// length.
void checkArrayConstants(std::span<const SpirvInstruction> instructions) {
  std::unordered_map<uint32_t, uint64_t> values;
  std::unordered_map<uint32_t, uint64_t> arrayLengths;
  for (const SpirvInstruction& instruction : instructions) {
    if (instruction.opcode() == spv::Op::OpConstant)
      values[instruction.operand(1)] = uint64_t{instruction.operand(3)} << 32 | instruction.operand(2);
    if (instruction.opcode() == spv::Op::OpTypeArray && values.contains(instruction.operand(2)))
      arrayLengths[instruction.operand(0)] = values[instruction.operand(2)];
    if (instruction.opcode() != spv::Op::OpConstantComposite || !arrayLengths.contains(instruction.operand(0)))
      continue;
    const uint64_t length = arrayLengths[instruction.operand(0)];
    const uint64_t count = instruction.words.size() - 3;
    require(count == length, CL_BUILD_PROGRAM_FAILURE, "invalid SPIR-V: an array of length {} has {} elements", length,
            count);
  }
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
  const std::vector<SpirvInstruction> instructions = spirvInstructions(words);
  checkArrayConstants(instructions);
  for (const SpirvInstruction& instruction : instructions) {
    if (instruction.opcode() == spv::Op::OpCapability) checkCapability(instruction.operand(0), language);
    if (instruction.opcode() == spv::Op::OpMemoryModel) checkMemoryModel(instruction);
  }
  return copyOf(std::as_bytes(std::span(words)));
}

}  // namespace tuff

#include "compiler/spirv/sub_group_counts.hpp"

#include "compiler/client/spirv_words.hpp"

namespace tuff {

std::map<std::string, uint32_t> requiredSubGroupCounts(ByteView spirv) {
  using enum spv::Op;
  const std::vector<uint32_t> words = spirvWords(spirv);
  std::map<uint32_t, std::string> names;
  std::multimap<uint32_t, std::string> awaitedConstants;
  std::map<std::string, uint32_t> counts;
  for (const SpirvInstruction& instruction : spirvInstructions(words)) {
    const spv::Op opcode = instruction.opcode();
    const auto mode = static_cast<spv::ExecutionMode>(instruction.operand(1));
    if (opcode == OpEntryPoint && instruction.words.size() > 3) {
      const std::string_view text = asText(std::as_bytes(instruction.words.subspan(3)));
      names[instruction.operand(1)] = text.substr(0, text.find('\0'));
    } else if (opcode == OpExecutionMode && mode == spv::ExecutionMode::SubgroupsPerWorkgroup) {
      counts[names[instruction.operand(0)]] = instruction.operand(2);
    } else if (opcode == OpExecutionModeId && mode == spv::ExecutionMode::SubgroupsPerWorkgroupId) {
      awaitedConstants.emplace(instruction.operand(2), names[instruction.operand(0)]);
    } else if (opcode == OpConstant) {
      while (const auto awaited = awaitedConstants.extract(instruction.operand(1)))
        counts[awaited.mapped()] = instruction.operand(2);
    }
  }
  return counts;
}

}  // namespace tuff

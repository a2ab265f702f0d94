#include "compiler/client/spirv_words.hpp"

#include <bit>
#include <cstring>
#include <unordered_map>

#include "compiler/client/compiler.hpp"
#include "support/error.hpp"

namespace tuff {

bool isSpirv(ByteView bytes) {
  return asText(bytes).starts_with("\x03\x02\x23\x07") || asText(bytes).starts_with("\x07\x23\x02\x03");
}

std::vector<uint32_t> spirvWords(ByteView module) {
  require(isSpirv(module), CL_INVALID_VALUE, "the module does not begin with SPIR-V's magic number");
  require(module.size() % 4 == 0 && module.size() / 4 >= spirvHeaderWords, CL_INVALID_VALUE,
          "{} bytes cannot be a SPIR-V module", module.size());
  std::vector<uint32_t> words(module.size() / 4);
  std::memcpy(words.data(), module.data(), module.size());
  if (words[0] != spv::MagicNumber)
    for (uint32_t& word : words) word = std::byteswap(word);
  return words;
}

std::vector<SpirvInstruction> spirvInstructions(std::span<const uint32_t> words) {
  std::vector<SpirvInstruction> instructions;
  for (size_t start = spirvHeaderWords; start < words.size();) {
    const size_t length = words[start] >> spv::WordCountShift;
    require(length != 0 && length <= words.size() - start, CL_INVALID_VALUE,
            "the SPIR-V instruction at word {} is cut short", start);
    instructions.push_back({words.subspan(start, length)});
    start += length;
  }
  return instructions;
}

std::vector<SpecializationConstantInfo> inspectSpirv(ByteView spirv) {
  const std::vector<uint32_t> words = spirvWords(spirv);
  std::unordered_map<uint32_t, uint32_t> specializationIds;
  std::unordered_map<uint32_t, uint32_t> typeSizes;
  std::vector<SpecializationConstantInfo> constants;
  for (const SpirvInstruction instruction : spirvInstructions(words)) {
    switch (instruction.opcode()) {
      case spv::Op::OpDecorate:
        if (instruction.operand(1) == static_cast<uint32_t>(spv::Decoration::SpecId))
          specializationIds[instruction.operand(0)] = instruction.operand(2);
        break;
      case spv::Op::OpTypeBool:  typeSizes[instruction.operand(0)] = 1; break;
      case spv::Op::OpTypeInt:
      case spv::Op::OpTypeFloat: typeSizes[instruction.operand(0)] = instruction.operand(1) / 8; break;
      case spv::Op::OpSpecConstant:
      case spv::Op::OpSpecConstantTrue:
      case spv::Op::OpSpecConstantFalse:
        if (const auto id = specializationIds.find(instruction.operand(1)); id != specializationIds.end())
          constants.push_back({id->second, typeSizes[instruction.operand(0)]});
        break;
      default: break;
    }
  }
  return constants;
}

}  // namespace tuff

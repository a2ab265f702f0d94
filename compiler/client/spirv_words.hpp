// Walks over the instructions of a SPIR-V module without interpreting them.
#pragma once

#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <string_view>
#include <vector>

#include "support/bytes.hpp"

namespace tuff {

/// On its way to SPIR-V, the name of another unit's overloaded function has these two words before it. The translator
/// might otherwise take it for a builtin.
constexpr std::string_view importPrefix = "import::";

constexpr size_t spirvHeaderWords = 5;
constexpr size_t spirvBoundWord = 3;  ///< Where the header says what all ids are less than.

struct SpirvInstruction {
  std::span<const uint32_t> words;  ///< The first holds the opcode and the length.

  [[nodiscard]] spv::Op opcode() const { return static_cast<spv::Op>(words[0] & spv::OpCodeMask); }
  /// Zero for an operand that is missing.
  [[nodiscard]] uint32_t operand(size_t index) const { return index + 1 < words.size() ? words[index + 1] : 0; }
};

/// Whether the bytes begin with SPIR-V's magic number, in either byte order.
bool isSpirv(ByteView bytes);

/// The module's words in the host's byte order. Throws CL_INVALID_VALUE unless it begins with a SPIR-V header.
std::vector<uint32_t> spirvWords(ByteView module);

/// Views into `words`. Throws CL_INVALID_VALUE unless whole instructions follow the header.
std::vector<SpirvInstruction> spirvInstructions(std::span<const uint32_t> words);

inline void appendSpirv(std::vector<uint32_t>& module, spv::Op opcode, std::span<const uint32_t> operands) {
  module.push_back((operands.size() + 1) << spv::WordCountShift | static_cast<uint32_t>(opcode));
  module.insert(module.end(), operands.begin(), operands.end());
}

}  // namespace tuff

#include "compiler/spirv/repair.hpp"

#include <array>
#include <unordered_map>
#include <unordered_set>

#include "compiler/client/spirv_words.hpp"

namespace tuff {
namespace {

using enum spv::Op;

class Repairer {
 public:
  explicit Repairer(std::span<const uint32_t> header) : module_(header.begin(), header.end()) {}

  void add(const SpirvInstruction& instruction) {
    if (isUnknownAnnotation(instruction)) return;
    if (instruction.opcode() == OpVariable || instruction.opcode() == OpSpecConstantOp)
      types_[instruction.operand(1)] = instruction.operand(0);
    if (isByteOffset(instruction)) return addWithCast(instruction);
    module_.insert(module_.end(), instruction.words.begin(), instruction.words.end());
  }

  [[nodiscard]] Bytes result() const { return copyOf(std::as_bytes(std::span(module_))); }

 private:
  /// The translator stops at a set of instructions that it does not know, even if the set has no meaning.
  bool isUnknownAnnotation(const SpirvInstruction& instruction) {
    if (instruction.opcode() == OpExtInst) return unknownSets_.contains(instruction.operand(2));
    if (instruction.opcode() != OpExtInstImport) return false;
    const std::string_view name = asText(std::as_bytes(instruction.words.subspan(2)));
    return name.starts_with("NonSemantic.") && !name.starts_with("NonSemantic.Shader.DebugInfo.") &&
           unknownSets_.insert(instruction.operand(0)).second;
  }

  /// Translator 19 writes `&array[2]` as a step in bytes from a pointer that still has the array's type. A valid step
  /// gives the type that it starts from.
  [[nodiscard]] bool isByteOffset(const SpirvInstruction& instruction) const {
    const auto operation = static_cast<spv::Op>(instruction.operand(2));
    if (instruction.opcode() != OpSpecConstantOp || instruction.words.size() != 6) return false;
    const auto baseType = types_.find(instruction.operand(3));
    return (operation == OpPtrAccessChain || operation == OpInBoundsPtrAccessChain) && baseType != types_.end() &&
           baseType->second != instruction.operand(0);
  }

  void addWithCast(const SpirvInstruction& step) {
    const uint32_t type = step.operand(0);
    const uint32_t cast = module_[spirvBoundWord]++;
    appendSpirv(module_, OpSpecConstantOp, std::array{type, cast, static_cast<uint32_t>(OpBitcast), step.operand(3)});
    appendSpirv(module_, OpSpecConstantOp, std::array{type, step.operand(1), step.operand(2), cast, step.operand(4)});
  }

  std::vector<uint32_t> module_;
  std::unordered_set<uint32_t> unknownSets_;
  std::unordered_map<uint32_t, uint32_t> types_;  ///< Of variables and constant addresses, by id.
};

}  // namespace

Bytes repairedSpirv(ByteView spirv) {
  const std::vector<uint32_t> words = spirvWords(spirv);
  Repairer repairer{std::span(words).first(spirvHeaderWords)};
  for (const SpirvInstruction& instruction : spirvInstructions(words)) repairer.add(instruction);
  return repairer.result();
}

}  // namespace tuff

// Any word that equals an id counts as a use of it. That keeps a little too much, and needs no table of operands.
#define SPV_ENABLE_UTILITY_CODE

#include "compiler/spirv/prune.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Demangle/Demangle.h>

#include <list>

#include "compiler/client/spirv_words.hpp"
#include "support/error.hpp"

namespace tuff {
namespace {

using spv::Op;

constexpr size_t maxUnusedIds = size_t{1} << 22;

/// Zero if the instruction has none.
uint32_t resultOf(const SpirvInstruction& instruction) {
  bool hasResult = false;
  bool hasType = false;
  spv::HasResultAndType(instruction.opcode(), &hasResult, &hasType);
  return hasResult ? instruction.operand(hasType ? 1 : 0) : 0;
}

bool isAnnotation(Op opcode) { return opcode == Op::OpName || opcode == Op::OpDecorate; }

bool isRemovable(Op opcode) {
  return opcode == Op::OpFunction || opcode == Op::OpVariable || opcode == Op::OpConstant ||
         opcode == Op::OpConstantComposite || opcode == Op::OpSpecConstantOp;
}

/// The translator loops for ever over a function that has no end, or anything but parameters before its first block.
/// Line numbers may stand there, and the units of a binary are not validated.
void appendFunction(std::vector<uint32_t>& module, std::span<const SpirvInstruction> function) {
  require(function.back().opcode() == Op::OpFunctionEnd, CL_BUILD_PROGRAM_FAILURE,
          "invalid SPIR-V: a function has no end");
  for (const SpirvInstruction& instruction : function) {
    const Op opcode = instruction.opcode();
    if (opcode == Op::OpLabel || opcode == Op::OpFunctionEnd) {
      module.insert(module.end(), instruction.words.begin(), function.back().words.end());
      return;
    }
    if (opcode == Op::OpLine || opcode == Op::OpNoLine) continue;
    require(opcode == Op::OpFunctionParameter || &instruction == function.data(), CL_BUILD_PROGRAM_FAILURE,
            "invalid SPIR-V: an instruction stands before the first block of its function");
    module.insert(module.end(), instruction.words.begin(), instruction.words.end());
  }
}

/// A whole function, or one instruction outside any.
struct Part {
  std::span<const SpirvInstruction> instructions;
  bool isKept = false;
  std::string_view linkageName;
};

class Unit {
 public:
  explicit Unit(ByteView spirv) : words_(spirvWords(spirv)), instructions_(spirvInstructions(words_)) {
    for (size_t first = 0, end = 0; first < instructions_.size(); first = end) {
      const bool isFunction = instructions_[end++].opcode() == Op::OpFunction;
      while (isFunction && end < instructions_.size() && instructions_[end - 1].opcode() != Op::OpFunctionEnd) ++end;
      parts_.push_back({std::span(instructions_).subspan(first, end - first)});
    }
    require(words_[spirvBoundWord] <= words_.size() + maxUnusedIds, CL_BUILD_PROGRAM_FAILURE,
            "invalid SPIR-V: the bound of its ids is {}", words_[spirvBoundWord]);
    owners_.resize(words_[spirvBoundWord]);
    for (Part& part : parts_)
      for (const SpirvInstruction& instruction : part.instructions)
        if (const uint32_t id = resultOf(instruction); id != 0 && id < owners_.size()) owners_[id] = &part;
  }

  std::span<Part> parts() { return parts_; }
  [[nodiscard]] Part* ownerOf(uint32_t id) const { return id < owners_.size() ? owners_[id] : nullptr; }

  [[nodiscard]] Bytes keptParts() const {
    std::vector<uint32_t> kept(words_.begin(), words_.begin() + spirvHeaderWords);
    for (const Part& part : parts_) {
      const SpirvInstruction& first = part.instructions[0];
      const Part* decisive = isAnnotation(first.opcode()) ? ownerOf(first.operand(0)) : &part;
      if (decisive != nullptr && !decisive->isKept) continue;
      require(first.opcode() != Op::OpTypeVector || first.operand(2) <= 16, CL_BUILD_PROGRAM_FAILURE,
              "invalid SPIR-V: a vector has {} components", first.operand(2));
      if (first.opcode() == Op::OpFunction)
        appendFunction(kept, part.instructions);
      else
        kept.insert(kept.end(), first.words.begin(), first.words.end());
    }
    return copyOf(std::as_bytes(std::span(kept)));
  }

 private:
  std::vector<uint32_t> words_;
  std::vector<SpirvInstruction> instructions_;
  std::vector<Part> parts_;
  std::vector<Part*> owners_;  ///< By id.
};

class Pruner {
 public:
  void add(ByteView spirv) {
    Unit& unit = units_.emplace_back(spirv);
    for (Part& part : unit.parts()) {
      const SpirvInstruction& first = part.instructions[0];
      if (first.opcode() == Op::OpDecorate && first.operand(1) == uint32_t(spv::Decoration::LinkageAttributes))
        addLinkage(unit, first);
      if (!isAnnotation(first.opcode()) && !isRemovable(first.opcode())) keep({&unit, &part});
    }
  }

  const std::list<Unit>& mark() {
    while (!pending_.empty()) {
      const auto [unit, part] = pending_.pop_back_val();
      for (const Place& definition : definitions_.lookup(part->linkageName)) keep(definition);
      for (const SpirvInstruction& instruction : part->instructions)
        if (instruction.opcode() != Op::OpConstant)
          for (const uint32_t word : instruction.words.subspan(1)) keep({unit, unit->ownerOf(word)});
    }
    return units_;
  }

 private:
  struct Place {
    Unit* unit;
    Part* part;
  };

  void keep(const Place& place) {
    if (place.part != nullptr && !std::exchange(place.part->isKept, true)) pending_.push_back(place);
  }

  void addLinkage(Unit& unit, const SpirvInstruction& decoration) {
    Part* part = unit.ownerOf(decoration.operand(0));
    const std::string_view text = asText(std::as_bytes(decoration.words.subspan(3)));
    const std::string_view name = text.substr(0, text.find('\0'));
    if (part == nullptr || name.empty()) return;
    part->linkageName = name;

    const auto type = static_cast<spv::LinkageType>(decoration.words.back());
    if (type == spv::LinkageType::Import) return;
    definitions_[name].push_back({&unit, part});
    if (type == spv::LinkageType::Export && exporters_.try_emplace(name, &unit).first->second != &unit)
      fail(CL_BUILD_PROGRAM_FAILURE, "'{}' is defined more than once", llvm::demangle(name));
  }

  std::list<Unit> units_;
  llvm::StringMap<llvm::SmallVector<Place, 1>> definitions_;
  llvm::StringMap<Unit*> exporters_;
  llvm::SmallVector<Place> pending_;
};

}  // namespace

void pruneUnits(std::span<ProgramUnit> units) {
  Pruner pruner;
  for (const ProgramUnit& unit : units) pruner.add(unit.spirv);
  for (auto [unit, marked] : llvm::zip(units, pruner.mark())) unit.spirv = marked.keptParts();
}

}  // namespace tuff

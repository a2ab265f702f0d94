#include "backend-cpu/codegen/analysis/shapes.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "backend-cpu/codegen/analysis/shape_rules.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

constexpr StringLiteral assumedKind = "tuff.assumed";

/// Each use of a guessed value recomputes it for the case that the guess fails, so chains of them are kept short.
constexpr unsigned maxGuessDepth = 16;

Shape meet(Shape left, const Shape& right) {
  for (const Axis axis : allAxes)
    if (left[axis] != right[axis]) left[axis] = varying;
  return left;
}

}  // namespace

Shapes::Shapes(Function& function, const Lattice& lattice) : lattice_(lattice) {
  const ReversePostOrderTraversal<Function*> order(&function);
  for (bool changed = true; changed;) {
    changed = false;
    for (const BasicBlock* block : order)
      for (const Instruction& instruction : *block) changed |= update(instruction, false);
  }
}

bool Shapes::update(const Instruction& instruction, bool mixesPaths) {
  if (instruction.getType()->isVoidTy()) return false;
  Entry entry;
  if (!isa<PHINode>(instruction))
    entry = compute(instruction);
  else if (mixesPaths)
    entry.exact = entry.likely = normalize(allVarying, instruction);
  else
    entry = merge(instruction);
  if (entry.exact[Lanes] || !entry.likely[Lanes]) entry.likely = entry.exact;

  const auto [place, isNew] = entries_.try_emplace(&instruction, entry);
  const bool changed = isNew || place->second.exact != entry.exact || place->second.likely != entry.likely;
  place->second = entry;
  return changed;
}

/// Values that have not been visited yet are left out, so a loop's phi starts from the best case and only falls.
Shapes::Entry Shapes::merge(const Instruction& phi) const {
  std::optional<Entry> merged;
  const auto include = [&](const Value* value) {
    const auto found = entries_.find(value);
    if (isa<UndefValue>(value) || (isa<Instruction>(value) && found == entries_.end())) return;
    const Entry entry = found == entries_.end() ? Entry{} : found->second;
    merged = merged ? Entry{meet(merged->exact, entry.exact), meet(merged->likely, entry.likely)}
                    : Entry{entry.exact, entry.likely};
  };
  include(&phi);
  for (const Value* incoming : phi.operand_values()) include(incoming);
  return merged.value_or(Entry{});
}

Shapes::Entry Shapes::compute(const Instruction& instruction) const {
  SmallVector<Shape, 4> exacts;
  SmallVector<Shape, 4> likelies;
  Entry entry;
  for (const Value* operand : instruction.operand_values()) {
    const Entry known = entries_.lookup(operand);
    exacts.push_back(known.exact);
    likelies.push_back(known.likely);
    if (known.exact != known.likely) entry.guessDepth = std::max(entry.guessDepth, known.guessDepth + 1);
  }
  entry.exact = entry.likely = normalize(deriveShape(instruction, exacts, lattice_), instruction);
  if (!lattice_.isGang || entry.exact.isUniform() || instruction.mayReadOrWriteMemory() ||
      entry.guessDepth > maxGuessDepth)
    return entry;

  // Where a guess fails, the value is recomputed as a vector.
  if (const auto* call = dyn_cast<CallInst>(&instruction); call != nullptr && !hasVectorForm(*call, exacts))
    return entry;

  const bool assumed = isAssumed(instruction) && exacts == likelies;
  if (exacts != likelies) entry.likely = normalize(deriveShape(instruction, likelies, lattice_), instruction);
  if (!entry.likely[Lanes] || assumed) entry.guess = guessShape(instruction, likelies, lattice_, assumed);
  if (entry.guess) entry.likely = entry.guess->shape = normalize(entry.guess->shape, instruction);
  if (assumed) entry.exact = entry.likely;
  return entry;
}

/// Gives equal shapes one spelling: strides are sign-extended from the type's width, and 0 where there is no neighbour.
Shape Shapes::normalize(Shape shape, const Instruction& instruction) const {
  const Type* type = instruction.getType();
  const unsigned bits = type->isPointerTy() ? 64 : type->isIntegerTy() ? type->getIntegerBitWidth() : 0;
  for (const Axis axis : allAxes) {
    Stride& stride = shape[axis];
    if (lattice_.extents[axis] == 1)
      stride = 0;
    else if (stride && *stride != 0)
      stride = bits > 1 && bits <= 64 ? Stride(SignExtend64(*stride, bits)) : varying;
  }
  return shape;
}

void markAssumed(Instruction& instruction) {
  instruction.setMetadata(assumedKind, MDNode::get(instruction.getContext(), {}));
}

bool isAssumed(const Instruction& instruction) {
  return instruction.hasMetadataOtherThanDebugLoc() && instruction.hasMetadata(assumedKind);
}

}  // namespace tuff::cpu

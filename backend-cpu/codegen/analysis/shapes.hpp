#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instruction.h>

#include "backend-cpu/codegen/analysis/shape.hpp"

namespace tuff::cpu {

/// A shape that an operation's result has unless the gang straddles some boundary, as `min(i, n)` is contiguous
/// unless `n` lies within the gang. A few scalar instructions can tell at run time.
struct Guess {
  Shape shape;
  unsigned operand = 0;       ///< The strided one.
  bool spansVectors = false;  ///< Whether one test covers a whole row, rather than one vector.
};

/// The shapes of a function's values. Each has an exact shape, which always holds, and a likely one, which holds when
/// all the guesses behind it are right.
class Shapes {
 public:
  explicit Shapes(const Lattice& lattice) : lattice_(lattice) {}
  /// Analyses a function in which all work-items take the same path.
  Shapes(llvm::Function& function, const Lattice& lattice);

  [[nodiscard]] const Lattice& lattice() const { return lattice_; }
  [[nodiscard]] Shape exact(const llvm::Value* value) const { return entries_.lookup(value).exact; }
  [[nodiscard]] Shape likely(const llvm::Value* value) const { return entries_.lookup(value).likely; }
  [[nodiscard]] bool isConditional(const llvm::Value* value) const { return exact(value) != likely(value); }
  /// The guess that this instruction itself adds to those of its operands.
  [[nodiscard]] std::optional<Guess> guess(const llvm::Value* value) const { return entries_.lookup(value).guess; }

  /// Recomputes one instruction's shapes, and says whether they changed. `mixesPaths` is for a phi that work-items
  /// may reach by different edges at once.
  bool update(const llvm::Instruction& instruction, bool mixesPaths);

 private:
  struct Entry {
    Shape exact;
    Shape likely;
    std::optional<Guess> guess;
    unsigned guessDepth = 0;
  };

  [[nodiscard]] Entry compute(const llvm::Instruction& instruction) const;
  [[nodiscard]] Entry merge(const llvm::Instruction& phi) const;
  [[nodiscard]] Shape normalize(Shape shape, const llvm::Instruction& instruction) const;

  Lattice lattice_;
  llvm::DenseMap<const llvm::Value*, Entry> entries_;
};

/// Makes an instruction's guess part of its exact shape. The widened function then checks it before it commits.
void markAssumed(llvm::Instruction& instruction);
bool isAssumed(const llvm::Instruction& instruction);

}  // namespace tuff::cpu

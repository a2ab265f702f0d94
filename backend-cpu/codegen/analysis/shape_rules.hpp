// The shape of one instruction's result, from the shapes of its operands.
#pragma once

#include <llvm/IR/Instructions.h>

#include "backend-cpu/codegen/analysis/shapes.hpp"

namespace tuff::cpu {

/// Whether a call can be made on whole vectors.
bool hasVectorForm(const llvm::CallInst& call, llvm::ArrayRef<Shape> operands);

/// What always holds. Not for phis.
Shape deriveShape(const llvm::Instruction& instruction, llvm::ArrayRef<Shape> operands, const Lattice& lattice);

/// What usually holds, where that is more. If the guess is to be `assumed`, a comparison is taken to come out alike
/// in all rows too. widen/guess_checks.cpp has the test for each guess.
std::optional<Guess> guessShape(const llvm::Instruction& instruction, llvm::ArrayRef<Shape> operands,
                                const Lattice& lattice, bool assumed);

/// The least and the greatest difference from the first work-item, over the part of a row that a guess covers.
struct Span {
  int64_t least = 0;
  int64_t greatest = 0;
  [[nodiscard]] int64_t length() const { return greatest - least; }
};
Span spanOf(const Shape& shape, const Lattice& lattice, bool spansVectors);

}  // namespace tuff::cpu

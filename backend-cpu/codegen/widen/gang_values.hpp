#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/IRBuilder.h>

#include "backend-cpu/codegen/analysis/shapes.hpp"

namespace tuff::cpu {

/// One vector of a gang or, where they are short, those of several rows packed into one.
struct Part {
  unsigned vector = 0;
  unsigned row = 0;
  unsigned packedRows = 1;
};

using Values = llvm::SmallVector<llvm::Value*, 8>;

/// The forms that the values of a linearised function take in the widened one.
///
/// A value whose lanes follow a stride is kept as the scalar of each part's first lane, and becomes a vector only where
/// one is needed. Any other value is kept as a vector for each part. Parts that cannot differ share one form. A value
/// with a guessed shape has scalars and a flag; its vectors are recomputed from its operands at each use, so that they
/// cost nothing on the path where the flag holds.
class GangValues {
 public:
  GangValues(const Gang& gang, const Shapes& shapes, llvm::IRBuilder<>& builder, unsigned vectorBytes);

  const Gang gang;
  const Shapes& shapes;
  llvm::IRBuilder<>& builder;
  const unsigned vectorBytes;

  /// The parts in which something of this shape may differ.
  [[nodiscard]] llvm::SmallVector<Part, 8> distinctParts(const Shape& shape) const;
  /// The parts whose scalars cannot be had by adding a constant to another's.
  [[nodiscard]] llvm::SmallVector<Part, 8> independentParts(const Shape& shape) const;
  /// The parts in which to compute the vectors of a phi or a pure instruction.
  [[nodiscard]] llvm::SmallVector<Part, 8> packedParts(const llvm::Instruction& instruction) const;
  /// A shape that is uniform along an axis only if all these values are.
  [[nodiscard]] Shape jointShape(llvm::ArrayRef<llvm::Value*> values) const;
  [[nodiscard]] llvm::Type* vectorType(llvm::Type* scalar, unsigned packedRows = 1) const;

  llvm::Value* scalar(llvm::Value* value, Part part);
  llvm::Value* vector(llvm::Value* value, Part part);
  /// One lane, computed by scalar instructions as far as that is cheap.
  llvm::Value* lane(llvm::Value* value, Part part, unsigned lane, unsigned depth = 0);
  /// Whether the likely shape holds in this gang.
  llvm::Value* flag(llvm::Value* value);

  void setScalar(llvm::Value* value, Part part, llvm::Value* form) { scalars_[key(value, part)] = form; }
  void setVector(llvm::Value* value, Part part, llvm::Value* form) { vectors_[key(value, part)] = form; }
  void setFlag(llvm::Value* value, llvm::Value* flag) { flags_[value] = flag; }

  /// A copy of a pure instruction with other operands, which never traps.
  llvm::Value* createScalar(llvm::Instruction& instruction, llvm::ArrayRef<llvm::Value*> operands);
  Values scalarOperands(llvm::Instruction& instruction, Part part);
  /// The vector form of a pure instruction, or null if it has none.
  llvm::Value* createVector(llvm::Instruction& instruction, Part part);

  /// Starts a block of the linearised function. `mask` is null if all work-items take part.
  void beginBlock(llvm::Value* mask);
  /// The lanes of `part` that are active in any of the parts which `shape` does not tell from it: a vector, a scalar
  /// for all lanes, or null if all are known to be.
  llvm::Value* activeLanes(const Shape& shape, Part part);
  /// Whether any of those lanes is active, or null if one is known to be.
  llvm::Value* anyActive(const Shape& shape, Part part);
  /// Whether all lanes are set in all of these results of activeLanes.
  llvm::Value* allActive(llvm::ArrayRef<llvm::Value*> masks);

  /// Emits both sides of a branch that usually goes the first way, and merges their results.
  Values choose(llvm::Value* condition, llvm::function_ref<Values()> usual, llvm::function_ref<Values()> otherwise);
  llvm::BasicBlock* createBlock(const llvm::Twine& name);

 private:
  using Key = std::pair<const llvm::Value*, unsigned>;
  [[nodiscard]] Key key(const llvm::Value* value, Part part) const {
    return {value, (part.packedRows * gang.rows + part.row) * gang.vectors + part.vector};
  }
  llvm::Value* addOffset(llvm::Value* base, llvm::Constant* offset);
  llvm::Value* makeVector(llvm::Value* value, Part part);
  llvm::Value* spread(llvm::Value* value, Part part);
  llvm::Value* createVectorCall(llvm::CallInst& call, Part part);
  [[nodiscard]] bool maskSeparates(const Shape& shape) const;

  const unsigned packedRows_;
  llvm::DenseMap<Key, llvm::Value*> scalars_;
  llvm::DenseMap<Key, llvm::Value*> vectors_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> flags_;
  llvm::DenseMap<Key, llvm::Value*> recentVectors_;  ///< Made on demand; all dominate the insertion point.
  llvm::Value* mask_ = nullptr;
};

}  // namespace tuff::cpu

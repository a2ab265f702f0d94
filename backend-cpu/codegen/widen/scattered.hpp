#pragma once

#include "backend-cpu/codegen/widen/access_groups.hpp"
#include "backend-cpu/codegen/widen/gang_values.hpp"

namespace llvm {
class TargetTransformInfo;
}

namespace tuff::cpu {

constexpr unsigned cacheLineSize = 64;

/// The address, or harmless memory where a lane that cannot be masked is inactive, so that no branch is needed.
/// `isActive` is null if all are.
llvm::Value* orDecoy(llvm::IRBuilder<>& builder, llvm::Value* isActive, llvm::Value* address, llvm::Type* accessed,
                     llvm::Align alignment);

/// Moves records that may lie anywhere, by gathers and scatters or lane by lane.
class ScatteredAccess {
 public:
  ScatteredAccess(GangValues& values, const AccessGroup& group, const llvm::TargetTransformInfo& target);

  /// Stores the fields in `stored`, or loads and returns `length` fields, from the group's least offset on.
  Values move(Part part, unsigned length, llvm::Value* mask, const Values& stored, bool prefersShortCode);

 private:
  [[nodiscard]] bool hasInstruction(unsigned bytes) const;
  llvm::Value* addresses(Part part, unsigned field);
  llvm::Value* moveVector(llvm::Value* addresses, llvm::Type* type, llvm::Value* mask, llvm::Value* stored);
  llvm::Value* gatherFromWords(llvm::Value* addresses, llvm::Value* mask);
  Values asWords(Part part, unsigned length, llvm::Value* mask, const Values& stored);
  Values asIntegers(Part part, unsigned length, llvm::Value* mask, const Values& stored);
  Values laneByLane(Part part, unsigned length, llvm::Value* mask, const Values& stored);
  Values movePieces(const Values& starts, unsigned first, unsigned length, const Values& stored);

  GangValues& values_;
  llvm::IRBuilder<>& builder_;
  const llvm::TargetTransformInfo& target_;
  const llvm::AAMDNodes aliases_;
  llvm::Value* const address_;
  const bool isStore_;
  const bool walksForward_;
  const llvm::Align alignment_;
  const int64_t firstByte_;
  llvm::Type* element_;
  unsigned size_;
};

}  // namespace tuff::cpu

#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/PassManager.h>

#include <deque>

#include "backend-cpu/codegen/analysis/shapes.hpp"

namespace tuff::cpu {

/// Loads, or stores, of neighbouring elements of one size, such as the components of a `float4`.
struct AccessGroup {
  struct Member {
    llvm::Instruction* access;
    int64_t offset;  ///< In elements.
  };

  /// The place where all can be done at once: the first load or the last store. Offsets count from its address.
  llvm::Instruction* anchor = nullptr;
  llvm::SmallVector<Member, 4> members;
  int64_t leastOffset = 0;
  int64_t greatestOffset = 0;

  explicit AccessGroup(llvm::Instruction& access) : anchor(&access), members{{&access, 0}} {}
  [[nodiscard]] llvm::Value* address() const { return llvm::getLoadStorePointerOperand(anchor); }
  [[nodiscard]] unsigned length() const { return greatestOffset - leastOffset + 1; }
};

/// Finds the groups among accesses that would otherwise each be a gather or a scatter. Stores leave no gaps.
class AccessGroups {
 public:
  AccessGroups(llvm::Function& function, const Shapes& shapes, llvm::FunctionAnalysisManager& analyses);

  /// Null for an access that stands alone.
  [[nodiscard]] const AccessGroup* find(const llvm::Instruction& access) const { return groupOf_.lookup(&access); }

 private:
  void search(llvm::BasicBlock& block, const Shapes& shapes, llvm::FunctionAnalysisManager& analyses);

  std::deque<AccessGroup> groups_;
  llvm::DenseMap<const llvm::Instruction*, const AccessGroup*> groupOf_;
};

llvm::Type* accessedType(const llvm::Instruction& access);

/// The size of what a load or store moves, if vectors of it have the layout of arrays; otherwise 0.
unsigned elementSize(const llvm::Instruction& access);

}  // namespace tuff::cpu

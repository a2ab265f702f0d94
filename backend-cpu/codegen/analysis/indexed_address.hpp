#pragma once

#include <llvm/IR/Instruction.h>

#include "backend-cpu/codegen/analysis/shapes.hpp"

namespace llvm {
class ScalarEvolution;
}

namespace tuff::cpu {

/// An address that differs between lanes by one integer alone, as `table[index]` does.
struct IndexedAddress {
  /// From the address down, each instruction's one operand that differs between lanes. The last is the index.
  llvm::SmallVector<llvm::Use*, 4> path;
  bool isSigned = true;  ///< How an index of fewer than 64 bits is extended.
  uint64_t scale = 0;    ///< The bytes from one index to the next.
  int64_t least = 0;     ///< With `count`, the indices that an active lane can have.
  uint64_t count = 0;    ///< UINT32_MAX stands for that many or more.

  [[nodiscard]] llvm::Value* index() const { return path.back()->get(); }
};

std::optional<IndexedAddress> findIndex(llvm::Value* address, const Shapes& shapes, llvm::ScalarEvolution& evolution);

/// The size of the constant that an address lies in, if that is known.
std::optional<uint64_t> constantTableSize(const llvm::Value* address);

}  // namespace tuff::cpu

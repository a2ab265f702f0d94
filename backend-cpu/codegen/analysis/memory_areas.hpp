#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Function.h>

#include <array>

#include "compiler/builtins/address_space.hpp"

namespace tuff::cpu {

/// Constant buffers are global ones.
unsigned memorySpaceOf(const llvm::Value* pointer);

/// Divides memory into areas that do not overlap: the objects known to be distinct, and the rest of each address space.
class Areas {
 public:
  using Set = uint64_t;

  Areas(llvm::Function& kernel, uint64_t distinctArguments);

  [[nodiscard]] unsigned count() const { return count_; }
  [[nodiscard]] Set reachedBy(const llvm::Value* pointer) const;

 private:
  void add(const llvm::Value& object);

  unsigned count_ = 0;
  std::array<Set, address_space::Local + 1> restOf_{};
  std::array<Set, address_space::Local + 1> allOf_{};
  llvm::DenseMap<const llvm::Value*, Set> own_;
};

}  // namespace tuff::cpu

#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>

#include <vector>

namespace llvm {
class Function;
class GlobalValue;
class Module;
}  // namespace llvm

namespace tuff {

bool isKernel(const llvm::Function& function);

/// Which functions and variables refer to which. It remembers what it has seen, so the module must not change.
class References {
 public:
  /// What the body or the initialiser of `user` names, each once.
  llvm::ArrayRef<llvm::GlobalValue*> from(llvm::GlobalValue& user);
  /// The roots and all that they refer to, however indirectly. Cycles aside, each comes after what it refers to.
  std::vector<llvm::GlobalValue*> reachedFrom(llvm::ArrayRef<llvm::GlobalValue*> roots);

 private:
  llvm::DenseMap<llvm::GlobalValue*, std::vector<llvm::GlobalValue*>> known_;
};

/// Removes the functions and variables that no root reaches.
void removeUnreached(llvm::Module& module, llvm::ArrayRef<llvm::GlobalValue*> roots);
/// Removes those that neither a kernel nor a constructor reaches.
void removeUnreached(llvm::Module& module);

}  // namespace tuff

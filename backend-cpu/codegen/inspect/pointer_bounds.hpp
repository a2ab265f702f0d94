#pragma once

#include <llvm/IR/IRBuilder.h>

#include "backend-cpu/abi/check_routines.hpp"
#include "compiler/client/reflection.hpp"

namespace tuff::cpu {

/// Where a pointer lies in the argument or variable that it was derived from.
struct Bounds {
  llvm::Value* offset = nullptr;
  llvm::Value* size = nullptr;
  llvm::Value* writableSize = nullptr;  ///< The size, or 0.
  llvm::Value* name = nullptr;          ///< A string, or null with an offset that is an address.

  /// Whether `length` bytes from the offset on may be accessed.
  llvm::Value* admit(llvm::IRBuilderBase& builder, llvm::Value* length, bool isWrite) const;
};

/// Computes bounds alongside a kernel's pointers. No pass may run on the kernel while it lives.
class PointerBounds {
 public:
  PointerBounds(llvm::Function& kernel, const KernelInfo& info) : kernel_(kernel), info_(info) {}

  /// The bounds for an access at the builder's position. A pointer that has passed through memory or an integer has
  /// lost its origin, and may access any object that the kernel can reach.
  Bounds of(llvm::IRBuilderBase& builder, llvm::Value* pointer, llvm::Value* length, bool isWrite);

  static bool mayBeLocal(llvm::Value* pointer);

 private:
  Bounds follow(llvm::Value* pointer);
  Bounds followPhi(llvm::PHINode& phi);
  Bounds ofObject(llvm::Value& object);
  Bounds ofArgument(llvm::Argument& parameter);
  Bounds search(llvm::IRBuilderBase& builder, llvm::Value* pointer, llvm::Value* length, bool isWrite);
  llvm::ArrayRef<llvm::Value*> escapedObjects();

  llvm::Function& kernel_;
  const KernelInfo& info_;
  llvm::DenseMap<llvm::Value*, Bounds> known_;
  std::optional<llvm::SmallVector<llvm::Value*>> escapedObjects_;
};

}  // namespace tuff::cpu

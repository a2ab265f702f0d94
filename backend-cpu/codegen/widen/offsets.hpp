#pragma once

#include <llvm/IR/IRBuilder.h>

namespace tuff::cpu {

struct Offsets {
  llvm::Value* root;   ///< One pointer.
  llvm::Value* bytes;  ///< A vector of i32.
};

/// A vector of addresses as distances from the pointer that they are computed from, worked out in 32 bits. That is
/// exact within an object of less than 2 GiB, and takes half the registers. Null members if there is no such pointer.
Offsets narrowOffsets(llvm::IRBuilderBase& builder, llvm::Value* addresses);

}  // namespace tuff::cpu

#pragma once

#include <llvm/IR/Constant.h>
#include <llvm/IR/DataLayout.h>

#include "support/bytes.hpp"

namespace tuff {

/// The bits of a scalar that will lie at `offset`. It must fail for one of more than 64 bits.
using ScalarBits = llvm::function_ref<uint64_t(const llvm::Constant& scalar, uint64_t offset)>;

/// Writes a constant as the bytes that a device will see. `bytes` holds zeros there, and `bitsOf` may make it grow.
void writeConstant(const llvm::Constant& value, const llvm::DataLayout& layout, Bytes& bytes, uint64_t offset,
                   ScalarBits bitsOf);

}  // namespace tuff

#pragma once

#include <cstdint>

namespace llvm {
class IRBuilderBase;
class Value;
}  // namespace llvm

namespace tuff::vulkan {

/// The 32-bit value of (pointer - origin) / step, rounded down, where `step` is a power of two. Where the pointer was
/// made from an index it recovers that, and it adds constants last, so that drivers can fold them into the access.
llvm::Value* indexOf(llvm::IRBuilderBase& builder, llvm::Value* pointer, uint64_t origin, uint64_t step);

}  // namespace tuff::vulkan

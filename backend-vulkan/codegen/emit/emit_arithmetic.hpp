#pragma once

#include "backend-vulkan/abi/variant.hpp"
#include "backend-vulkan/codegen/emit/value_table.hpp"

namespace llvm {
class Instruction;
}

namespace tuff::vulkan {

/// Emits an instruction that depends on its operands alone, and returns its result.
Id emitArithmetic(const llvm::Instruction& instruction, SpirvWriter& writer, ValueTable& values, const Target& target);

}  // namespace tuff::vulkan

#pragma once

#include "backend-vulkan/codegen/emit/value_table.hpp"

namespace llvm {
class Instruction;
}

namespace tuff::vulkan {

/// Emits a call of a primitive that exchanges values within a sub-group. Returns zero for any other instruction.
Id emitSubGroup(const llvm::Instruction& call, SpirvWriter& writer, ValueTable& values);

}  // namespace tuff::vulkan

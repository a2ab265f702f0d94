#pragma once

#include "compiler/client/program_binary.hpp"

namespace llvm {
class LLVMContext;
}

namespace tuff {

/// The unit's SPIR-V, with each OpSpecConstantOp on scalars replaced by its value under the unit's specialisation. The
/// translator can evaluate only the operations that LLVM has constant expressions for.
Bytes withConstantsFolded(const ProgramUnit& unit, llvm::LLVMContext& context);

}  // namespace tuff

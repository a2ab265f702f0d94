#pragma once

#include "backend-cpu/codegen/widen/gang_values.hpp"

namespace tuff::cpu {

/// The divisor, or 1 where the division would trap. Optimisation has removed the program's own guards wherever a branch
/// made them needless, but inactive lanes do not take that branch.
llvm::Value* createSafeDivisor(llvm::IRBuilderBase& builder, unsigned opcode, llvm::Value* dividend,
                               llvm::Value* divisor);

/// False where the code generator does well by itself, with shifts or the upper half of a product.
bool needsOwnDivision(const llvm::Instruction& division, unsigned vectorBytes);

/// A vector quotient or remainder that never traps. Processors divide vectors of doubles but not of integers, and
/// doubles are exact for 32 bits.
llvm::Value* createVectorDivision(GangValues& values, unsigned opcode, llvm::Value* dividend, llvm::Value* divisor);

}  // namespace tuff::cpu

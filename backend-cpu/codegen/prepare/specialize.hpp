#pragma once

#include <llvm/IR/Function.h>

#include "backend-cpu/abi/variant.hpp"
#include "compiler/client/reflection.hpp"

namespace tuff::cpu {

/// Writes the assumptions about sizes, ids and arguments into the kernel, and makes `byval` parameters plain pointers.
/// Returns the integer fields of the argument block that the kernel reads.
std::vector<ArgumentField> specialize(llvm::Function& kernel, const KernelInfo& info, const Assumptions& assumptions);

/// Makes every choice that could change a floating-point result, and then forbids any other. So all variants of a
/// kernel agree to the last bit.
void settleFloatingPoint(llvm::Function& kernel, bool fusedMultiplyAdd);

}  // namespace tuff::cpu

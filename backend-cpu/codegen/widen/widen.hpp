#pragma once

#include <llvm/IR/PassManager.h>

#include "backend-cpu/abi/variant.hpp"

namespace tuff::cpu {

/// Whether all values that may differ between lanes have types that fit in vectors. If not, a gang has one lane.
bool fitsInLanes(llvm::Function& function);

/// How many rows of short vectors share a register in arithmetic.
unsigned packedRows(const Gang& gang, unsigned vectorBytes);

/// Makes a new function that does for a whole gang what a linearised function does for one work-item. It has the same
/// parameters, and returns false if it turned back at a Commit call. Loads of elements from `leastPermutedElement`
/// bytes up may become lookups.
llvm::Function* widen(llvm::Function& function, const Gang& gang, llvm::FunctionAnalysisManager& analyses,
                      unsigned leastPermutedElement = UINT_MAX);

}  // namespace tuff::cpu

#pragma once

#include "compiler/client/reflection.hpp"

namespace llvm {
class Module;
}  // namespace llvm

namespace tuff {

constexpr uint64_t programVariablesLimit = uint64_t{1} << 30;

/// Moves into one block of storage, which kernels get as a hidden argument, each variable that cannot be part of one
/// kernel's code: those in global memory, those that hold addresses, and those whose addresses they hold.
ProgramVariables lowerProgramVariables(llvm::Module& module);

}  // namespace tuff

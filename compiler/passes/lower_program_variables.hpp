#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "compiler/client/reflection.hpp"

namespace llvm {
class GlobalVariable;
class IRBuilderBase;
class Module;
class Value;
}  // namespace llvm

namespace tuff {

constexpr uint64_t programVariablesLimit = uint64_t{1} << 30;

/// Moves into one block of storage, which kernels get as a hidden argument, each variable that cannot be part of one
/// kernel's code: those in global memory, those that hold addresses, and those whose addresses they hold.
ProgramVariables lowerProgramVariables(llvm::Module& module);

/// Removes a variable that no initialiser names. Each function that uses it gets the address which `makeAddress` builds
/// at its start.
void replaceVariable(llvm::GlobalVariable& variable,
                     llvm::function_ref<llvm::Value*(llvm::IRBuilderBase&)> makeAddress);

}  // namespace tuff

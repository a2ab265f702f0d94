// Between LLVM's IR and SPIR-V. Both directions throw an Error on failure, but the translator ends the process for
// some faults.
#pragma once

#include <memory>

#include "compiler/client/compiler.hpp"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace tuff {

/// Translates what Clang emitted, and leaves the module unfit for other use. For an executable, whatever no kernel
/// reaches is left out.
Bytes writeSpirv(llvm::Module& module, BuildGoal goal);

/// Reads a valid module as SPIR-V-friendly IR, which unlike the default form keeps the order and scope of atomics.
std::unique_ptr<llvm::Module> readSpirv(const ProgramUnit& unit, llvm::LLVMContext& context);

}  // namespace tuff

// What a back end receives from the shared part of the compiler.
#pragma once

#include <memory>

#include "compiler/builtins/address_space.hpp"
#include "compiler/builtins/lower_builtins.hpp"
#include "compiler/client/program_binary.hpp"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace tuff {

/// One kernel alone in a module for the spir64 target, with everything that it reaches inlined.
///
/// - The function has one parameter for each of KernelInfo::arguments. Structs and images are `byval` pointers,
///   which it never writes through.
/// - It calls only LLVM's intrinsics and the primitives of builtins/include/primitives.h. The dimension given to a
///   primitive is a constant from 0 to 2. Atomics and fences are LLVM's instructions.
/// - With BuiltinTraits::keepsColdCalls it may also call `cold` functions of the module, behind a rare branch. They
///   take and return scalars, have no effects, and call only intrinsics.
/// - The only global variables are local arrays and read-only constants.
/// - SROA, address space inference and light clean-up have run, unless the kernel stays as written. Loops have not
///   been transformed.
/// - Integer division cannot trap.
/// - llvm.fmuladd stands wherever the program allows contraction.
struct PreparedKernel {
  std::unique_ptr<llvm::Module> module;
  llvm::Function* function = nullptr;
  KernelInfo info;
};

}  // namespace tuff

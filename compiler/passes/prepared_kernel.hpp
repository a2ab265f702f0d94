// What a back end receives from the shared part of the compiler.
#pragma once

#include <memory>

#include "compiler/client/reflection.hpp"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace tuff {

namespace address_space {
constexpr unsigned Private = 0;
constexpr unsigned Global = 1;
constexpr unsigned Constant = 2;
constexpr unsigned Local = 3;
constexpr unsigned Generic = 4;
}  // namespace address_space

/// What the builtins may assume of the device.
struct BuiltinTraits {
  bool fusedMultiplyAdd = true;  ///< llvm.fma rounds once, and is fast.
  bool doublePrecision = true;
};

/// One kernel alone in a module for the spir64 target, with everything that it reaches inlined.
///
/// - The function has one parameter for each of KernelInfo::arguments. Structs and images are `byval` pointers.
/// - It calls only LLVM's intrinsics and the primitives of builtins/include/primitives.h. The dimension given to a
///   primitive is a constant from 0 to 2. Atomics and fences are LLVM's instructions.
/// - The only global variables are local arrays and read-only constants.
/// - SROA, address space inference and light clean-up have run; loops have not been transformed.
/// - Integer division cannot trap.
/// - llvm.fmuladd stands wherever the program allows contraction.
struct PreparedKernel {
  std::unique_ptr<llvm::Module> module;
  llvm::Function* function = nullptr;
  KernelInfo info;
};

}  // namespace tuff

#pragma once

#include "compiler/client/program_binary.hpp"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace tuff {

/// Gives every floating-point operation the fast-math flags that the settings allow, and every division its
/// allowed error.
void relaxMath(llvm::Module& module, const CodeSettings& settings);

/// Turns each product and sum that may be contracted into llvm.fmuladd, and forbids all other contraction. So the
/// choice is made once, and every variant of a kernel rounds alike.
void contractProducts(llvm::Function& function);

}  // namespace tuff

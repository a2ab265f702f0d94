#pragma once

#include "compiler/client/compiler.hpp"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace tuff {

/// Turns simple variables into values, which removes most of Clang's instructions. Unlike SROA, it makes no new types.
/// Those that debug information describes stay in memory.
void promoteVariables(llvm::Function& function);

/// Rewrites what Clang emitted so that the SPIR-V translator has less to do, and meets nothing that it gets wrong.
void adaptForTranslator(llvm::Module& module, BuildGoal goal);

}  // namespace tuff

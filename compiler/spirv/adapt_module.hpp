#pragma once

#include "compiler/client/compiler.hpp"

namespace llvm {
class Module;
}

namespace tuff {

/// Rewrites what Clang emitted so that the SPIR-V translator has less to do, and meets nothing that it gets wrong.
void adaptForTranslator(llvm::Module& module, BuildGoal goal);

}  // namespace tuff

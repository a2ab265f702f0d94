#pragma once

#include "builtins/include/rounding.h"
#include "compiler/builtins/builtin_call.hpp"

namespace tuff::builtins {

/// Converts between floating-point types, or vectors of them.
llvm::Value* convertFloat(BuiltinCall& call, llvm::Value* value, llvm::Type* target, Rounding rounding);

}  // namespace tuff::builtins

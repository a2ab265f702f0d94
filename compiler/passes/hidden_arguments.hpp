#pragma once

#include <optional>

#include "compiler/client/reflection.hpp"

namespace llvm {
class Function;
class IRBuilderBase;
class Value;
}  // namespace llvm

namespace tuff {

/// The value of a hidden argument, a global pointer, in any function. It is a call of a placeholder until the
/// function has been inlined into its kernel.
llvm::Value* hiddenArgument(llvm::IRBuilderBase& builder, ArgumentKind kind);

/// The hidden argument that `function` is the placeholder of, if any.
std::optional<ArgumentKind> hiddenArgumentOf(const llvm::Function& function);

/// Replaces the placeholders with the kernel's parameters. All that the kernel calls must have been inlined.
void bindHiddenArguments(llvm::Function& kernel, const KernelInfo& info);

}  // namespace tuff

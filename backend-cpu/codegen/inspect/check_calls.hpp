#pragma once

#include <llvm/IR/IRBuilder.h>

#include "backend-cpu/abi/check_routines.hpp"

namespace tuff::cpu {

/// Calls one of the driver's routines. Its result is an i64, which means something only where the routine says so.
llvm::Value* callRoutine(llvm::IRBuilderBase& builder, CheckRoutine routine, llvm::ArrayRef<llvm::Value*> arguments);

/// A string to give to a routine. Each has an address of its own.
llvm::Constant* createText(llvm::IRBuilderBase& builder, const llvm::Twine& text);

}  // namespace tuff::cpu

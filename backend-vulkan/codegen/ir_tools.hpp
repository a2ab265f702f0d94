// Tools for LLVM's IR that the Vulkan passes share.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/passes/instructions.hpp"

namespace tuff::vulkan {

/// Erases instructions that may still refer to each other.
void eraseAll(llvm::ArrayRef<llvm::Instruction*> instructions);

/// Empty unless the value is a call.
llvm::StringRef calleeName(const llvm::Value* value);

/// Visits whatever uses the pointer or one derived from it, other than to derive another.
void forEachFinalUser(const llvm::Value& pointer, llvm::function_ref<void(const llvm::User&)> visit);

llvm::Align alignmentOf(const llvm::Instruction& access);

/// Replaces the integer at `pointer` with `update` of it, and returns what it was. It splits the block and leaves the
/// builder after the loop.
llvm::Value* updateAtomically(llvm::IRBuilderBase& builder, llvm::function_ref<llvm::Value*()> pointer,
                              llvm::Type* type, llvm::AtomicOrdering ordering, llvm::SyncScope::ID scope,
                              llvm::function_ref<llvm::Value*(llvm::Value*)> update);

/// A run of a vector's lanes. A run of one is a scalar.
llvm::Value* extractLanes(llvm::IRBuilderBase& builder, llvm::Value* vector, unsigned first, unsigned count);
llvm::Value* insertLanes(llvm::IRBuilderBase& builder, llvm::Value* vector, llvm::Value* run, unsigned first);

llvm::Value* makePair(llvm::IRBuilderBase& builder, llvm::Type* type, llvm::Value* first, llvm::Value* second);

/// Turns the constant expressions that hold a variable's address into instructions.
void expandUsesOfVariables(llvm::Function& function);

/// The value of a constant integer or pointer, given the addresses of the variables in it.
uint64_t evaluate(const llvm::Constant& constant, const llvm::DataLayout& layout,
                  llvm::function_ref<uint64_t(const llvm::GlobalVariable&)> addressOf);

/// Fails the code generation, naming what could not be translated.
[[noreturn]] void unsupported(const llvm::Value& value);

}  // namespace tuff::vulkan

#pragma once

#include "compiler/client/program_binary.hpp"

namespace llvm {
class Argument;
class Function;
}  // namespace llvm

namespace tuff {

class References;

/// An argument's entry in one of its kernel's lists of strings, such as kernel_arg_name, or else an empty string.
std::string argumentMetadata(const llvm::Argument& argument, const char* key);

/// What a kernel's metadata says of its attributes and arguments. Clang's is exact; the translator's has lost
/// signedness, type names and some qualifiers.
KernelDeclaration declarationOf(const llvm::Function& kernel);

/// Lays out the kernel's arguments, and sums up what it reaches. Printf and program-scope variables must have been
/// lowered. Throws an Error for an argument that the runtime could not pass.
KernelInfo reflectKernel(llvm::Function& kernel, const KernelDeclaration& declaration, References& references);

}  // namespace tuff

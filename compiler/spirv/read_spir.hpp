#pragma once

#include <memory>

#include "support/bytes.hpp"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace tuff {

/// Reads a SPIR 1.2 binary, which is the bitcode of LLVM 3.2, and brings it to the form that Clang emits today. Throws
/// an Error that names the cause on failure.
std::unique_ptr<llvm::Module> readSpir(ByteView bitcode, llvm::LLVMContext& context);

}  // namespace tuff

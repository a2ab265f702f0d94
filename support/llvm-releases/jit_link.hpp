// What differs between the interfaces of JITLink in LLVM 19 and 22.
#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/ExecutionEngine/JITLink/JITLink.h>

namespace tuff::portable {

#if LLVM_VERSION_MAJOR >= 22

/// The text of a symbol's name, which is empty if it has none.
inline llvm::StringRef textOf(const llvm::orc::SymbolStringPtr& name) { return name ? *name : ""; }

/// Calls one of the functions that make a link graph from an object file.
auto readGraph(auto read, llvm::MemoryBufferRef object) {
  return read(object, std::make_shared<llvm::orc::SymbolStringPool>());
}

#else

inline llvm::StringRef textOf(llvm::StringRef name) { return name; }

auto readGraph(auto read, llvm::MemoryBufferRef object) { return read(object); }

#endif

}  // namespace tuff::portable

// What differs between the interfaces of Clang 19 and 22.
#pragma once

#include <clang/Frontend/CompilerInstance.h>
#include <llvm/Config/llvm-config.h>

namespace tuff::portable {

#if LLVM_VERSION_MAJOR >= 22

constexpr const char* noStaticDestructors = "-fc++-static-destructors=none";

/// How a diagnostics engine or printer takes its options.
inline clang::DiagnosticOptions& lend(clang::DiagnosticOptions& options) { return options; }

/// Gives the compiler its files, and the printer of its diagnostics to own.
inline void connect(clang::CompilerInstance& compiler, llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files,
                    clang::DiagnosticConsumer* printer) {
  compiler.setVirtualFileSystem(std::move(files));
  compiler.createDiagnostics(printer);
  compiler.createFileManager();
}

#else

constexpr const char* noStaticDestructors = "-fno-c++-static-destructors";

inline clang::DiagnosticOptions* lend(clang::DiagnosticOptions& options) { return &options; }

inline void connect(clang::CompilerInstance& compiler, llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files,
                    clang::DiagnosticConsumer* printer) {
  compiler.createDiagnostics(printer);
  compiler.createFileManager(std::move(files));
}

#endif

}  // namespace tuff::portable

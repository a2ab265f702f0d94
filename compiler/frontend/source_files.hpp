#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <span>
#include <vector>

#include "compiler/client/protocol.hpp"

namespace tuff {

constexpr const char* clangHeaderFolder = "/<opencl>";
constexpr const char* clangHeader = "/<opencl>/opencl-c-base.h";
constexpr const char* embeddedHeaderFolder = "/<headers>";

/// The files that Clang sees: its own header and the application's `headers` in memory, and the disk. Each look at the
/// disk, whether or not it finds a file, is added to `dependencies`. The arguments must outlive the result.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> sourceFiles(std::span<const EmbeddedHeader> headers,
                                                            const std::string& workingDirectory,
                                                            std::vector<FileDependency>& dependencies);

}  // namespace tuff

#pragma once

#include <memory>
#include <string>

#include "compiler/client/protocol.hpp"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace tuff {

/// Runs Clang, and returns unoptimised IR for the spir64 target, or null if the source has errors. The diagnostics and
/// the files that were looked for are added to `reply`.
std::unique_ptr<llvm::Module> compileSource(const SourceRequest& request, const std::string& workingDirectory,
                                            llvm::LLVMContext& context, BuildReply& reply);

}  // namespace tuff

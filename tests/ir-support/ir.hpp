// For tests of passes: makes IR from text or from OpenCL C, and looks into it. Every function throws on bad input.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "compiler/passes/prepared_kernel.hpp"

namespace tuff::test {

/// A verified module for the spir64 target, in a context that lasts as long as the process.
std::unique_ptr<llvm::Module> parseIr(std::string_view text);

/// The kernel `k` of an OpenCL C source, as a back end receives it.
PreparedKernel prepareSource(std::string_view source, std::string_view options = "", const BuiltinTraits& traits = {});

/// The function `@k`, which is taken to be prepared already, with its arguments laid out as a kernel's.
PreparedKernel prepareIr(std::string_view text);

/// The IR as text, once the verifier has accepted it.
std::string textOf(const llvm::Function& function);
std::string textOf(const llvm::Module& module);

/// How many lines of `text` the extended regular expression matches a part of.
size_t countLines(std::string_view text, std::string_view pattern);

/// Whether the expressions match parts of lines that come in this order, with any others between them.
bool hasLinesInOrder(std::string_view text, std::initializer_list<std::string_view> patterns);

}  // namespace tuff::test

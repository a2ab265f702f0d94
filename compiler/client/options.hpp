// The options of clBuildProgram, clCompileProgram and clLinkProgram.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/client/program_binary.hpp"

namespace tuff {

struct CompileOptions {
  std::string standard = "CL1.2";
  std::vector<std::string> clangArguments;  ///< Macros, include folders, warnings and the like, each as one word.
  CodeSettings settings;
  bool keepsLines = false;  ///< Source positions and the names of variables, even without -g.
};

struct LinkOptions {
  bool createsLibrary = false;
};

/// Splits at white space outside quotes, and removes the quotes. A single quote counts only at the start of a word,
/// so that a macro can be a character literal. `\"` is a double quote; nothing else has a special meaning.
std::vector<std::string> splitOptions(std::string_view options, cl_int errorCode);

/// Throws `errorCode` for an option that is unknown or lacks its value.
CompileOptions parseCompileOptions(std::span<const std::string> words, cl_int errorCode);

/// Throws CL_INVALID_LINKER_OPTIONS.
LinkOptions parseLinkOptions(std::string_view options);

}  // namespace tuff

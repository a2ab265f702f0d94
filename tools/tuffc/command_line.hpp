#pragma once

#include <span>
#include <string>
#include <vector>

#include "compiler/client/options.hpp"

namespace tuff {

enum class Emit : uint8_t { Binary, Spirv, Llvm, CpuLlvm, Assembly, Vulkan, Report };

struct CommandLine {
  std::vector<std::string> inputs;
  std::string output;  ///< "-" for standard output.
  Emit emit = Emit::Binary;
  std::string kernel;     ///< Empty for all.
  std::string processor;  ///< Empty for this machine's.
  bool stopsAtObject = false;
  CompileOptions options;
};

extern const char* const usage;

/// One for each output that the words ask for. Throws an Error that names what is wrong.
std::vector<CommandLine> parseCommandLine(std::span<const std::string> words);

}  // namespace tuff

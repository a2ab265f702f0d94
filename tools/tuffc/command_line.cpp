#include "command_line.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Path.h>

#include "support/error.hpp"

namespace tuff {

const char* const usage = R"(usage: tuffc [OPTION...] FILE...

Compiles and links OpenCL C, C++ for OpenCL, SPIR-V, SPIR and Tuff's own binaries. A FILE of - is standard input.

  --emit=KIND     binary  for clCreateProgramWithBinary (the default)
                  spirv   for clCreateProgramWithIL
                  llvm    each kernel as the back ends receive it
                  cpu     each kernel as vectorised LLVM IR
                  asm     each kernel as the CPU's instructions
                  vulkan  each kernel as a Vulkan shader, disassembled
  --report        say by source line how each kernel is vectorised for the CPU
  --cpu NAME      avx512, avx2, sse4 or sse2 in place of this machine's processor
  -o FILE         where to write; - is standard output, and the default for text
  -c              stop at an object, as clCompileProgram does
  --kernel NAME   show only this kernel
  --help, --version

All other options are those of clBuildProgram: -D, -I, -cl-std=CL3.0, -cl-fast-relaxed-math, -Werror and so on.
)";

namespace {

Emit parseEmit(const std::string& name) {
  const auto emit = llvm::StringSwitch<std::optional<Emit>>(name)
                        .Case("binary", Emit::Binary)
                        .Case("spirv", Emit::Spirv)
                        .Case("llvm", Emit::Llvm)
                        .Case("cpu", Emit::CpuLlvm)
                        .Case("asm", Emit::Assembly)
                        .Case("vulkan", Emit::Vulkan)
                        .Default(std::nullopt);
  require(emit.has_value(), CL_INVALID_VALUE, "'{}' is not something that --emit knows", name);
  return *emit;
}

std::string defaultOutput(const CommandLine& command) {
  const bool isText = command.emit != Emit::Binary && command.emit != Emit::Spirv;
  if (isText || command.inputs[0] == "-") return "-";
  return llvm::sys::path::stem(command.inputs[0]).str() + (command.emit == Emit::Spirv ? ".spv" : ".bin");
}

}  // namespace

CommandLine parseCommandLine(std::span<const std::string> words) {
  CommandLine command;
  std::vector<std::string> buildOptions;
  for (size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    const std::string name = word.starts_with("--") ? word.substr(0, word.find('=')) : word;
    const auto value = [&] {
      if (name != word) return word.substr(name.size() + 1);
      require(++index < words.size(), CL_INVALID_VALUE, "the option {} lacks its value", word);
      return words[index];
    };
    if (name == "--emit")
      command.emit = parseEmit(value());
    else if (word == "--report")
      command.emit = Emit::Report;
    else if (name == "--kernel")
      command.kernel = value();
    else if (name == "--cpu")
      command.processor = value();
    else if (name == "-o")
      command.output = value();
    else if (name == "-c")
      command.stopsAtObject = true;
    else if (name == "-D" || name == "-I" || name == "-U")
      buildOptions.insert(buildOptions.end(), {word, value()});
    else
      (word.size() > 1 && word[0] == '-' ? buildOptions : command.inputs).push_back(word);
  }
  require(!command.inputs.empty(), CL_INVALID_VALUE, "no input file; see tuffc --help");
  command.options = parseCompileOptions(buildOptions, CL_INVALID_VALUE);
  command.options.keepsLines = command.emit == Emit::Report;
  if (command.output.empty()) command.output = defaultOutput(command);
  return command;
}

}  // namespace tuff

#include "command_line.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <set>

#include "support/error.hpp"
#include "support/settings.hpp"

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
  -c              stop at an object for each FILE, as clCompileProgram does; with -o, at one for all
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

bool isText(Emit emit) { return emit != Emit::Binary && emit != Emit::Spirv; }

std::string defaultOutput(const CommandLine& command) {
  if (isText(command.emit) || command.inputs[0] == "-") return "-";
  return llvm::sys::path::stem(command.inputs[0]).str() + (command.emit == Emit::Spirv ? ".spv" : ".bin");
}

std::vector<CommandLine> withOutputs(const CommandLine& whole) {
  const bool isSplit = whole.stopsAtObject && whole.output.empty() && !isText(whole.emit);
  std::vector<CommandLine> parts(isSplit ? whole.inputs.size() : 1, whole);
  std::set<std::string> outputs;
  for (size_t index = 0; index < parts.size(); ++index) {
    CommandLine& part = parts[index];
    if (isSplit) part.inputs = {whole.inputs[index]};
    if (part.output.empty()) part.output = defaultOutput(part);
    require(outputs.insert(part.output).second, CL_INVALID_VALUE, "two objects would be written to {}", part.output);
    for (const std::string& input : whole.inputs)
      require(!llvm::sys::fs::equivalent(input, part.output) || !llvm::sys::fs::is_regular_file(input),
              CL_INVALID_VALUE, "the output would overwrite the input {}", input);
  }
  return parts;
}

}  // namespace

std::vector<CommandLine> parseCommandLine(std::span<const std::string> words) {
  CommandLine command;
  std::vector<std::string> buildOptions;
  std::set<Emit> kinds;
  for (size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    const std::string name = word.starts_with("--") ? word.substr(0, word.find('=')) : word;
    const auto value = [&] {
      if (name != word) return word.substr(name.size() + 1);
      require(++index < words.size(), CL_INVALID_VALUE, "the option {} lacks its value", word);
      return words[index];
    };
    if (name == "--emit" || word == "--report") {
      command.emit = word == "--report" ? Emit::Report : parseEmit(value());
      kinds.insert(command.emit);
    } else if (name == "--kernel")
      command.kernel = value();
    else if (name == "--cpu")
      command.processor = value();
    else if (word.starts_with("-o"))
      command.output = word == "-o" ? value() : word.substr(2);
    else if (name == "-c")
      command.stopsAtObject = true;
    else if (name == "-D" || name == "-I" || name == "-U" || name == "-x")
      buildOptions.insert(buildOptions.end(), {word, value()});
    else
      (word.size() > 1 && word[0] == '-' ? buildOptions : command.inputs).push_back(word);
  }
  require(!command.inputs.empty(), CL_INVALID_VALUE, "no input file; see tuffc --help");
  require(kinds.size() <= 1, CL_INVALID_VALUE, "--emit and --report ask for more than one output");

  command.options = parseCompileOptions(buildOptions, CL_INVALID_VALUE);
  command.options.keepsLines = command.emit == Emit::Report || checkingIsOn();
  return withOutputs(command);
}

}  // namespace tuff

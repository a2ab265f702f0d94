#include "offline.hpp"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include "back_ends.hpp"
#include "compiler/client/container.hpp"
#include "compiler/client/spirv_words.hpp"
#include "compiler/program/build.hpp"
#include "runtime/platform/features.hpp"
#include "support/error.hpp"
#include "support/file.hpp"

namespace tuff {
namespace {

std::string readInput(const std::string& path) {
  const auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file) fail(CL_INVALID_VALUE, "cannot read {}: {}", path, file.getError().message());
  return (*file)->getBuffer().str();
}

void writeOutput(const std::string& path, ByteView content) {
  if (const std::error_code error = writeInPlace(path, content))
    fail(CL_INVALID_VALUE, "cannot write {}: {}", path, error.message());
}

class OfflineCompiler {
 public:
  explicit OfflineCompiler(const CommandLine& command) : command_(command) {}

  bool run() {
    const bool isWhole = command_.inputs.size() == 1 && !command_.stopsAtObject;
    LinkRequest link;
    if (command_.stopsAtObject) link.type = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
    for (const std::string& path : command_.inputs) {
      const BuildReply reply = compile(path, isWhole ? BuildGoal::Executable : BuildGoal::Object);
      llvm::errs() << reply.log;
      if (!reply.binary) return false;
      llvm::append_range(link.units, reply.binary->units);
    }
    const BuildReply reply = builder_.build(link);
    llvm::errs() << reply.log;
    if (reply.binary) writeOutput(command_.output, emit(*reply.binary));
    return reply.binary.has_value();
  }

 private:
  BuildReply compile(const std::string& path, BuildGoal goal) {
    std::string content = readInput(path);
    const ByteView bytes = asBytes(content);
    if (isContainer(bytes)) return {ProgramBinary{.units = unpackContainer(bytes).units}};
    if (isSpir(bytes)) return builder_.build(SpirRequest{copyOf(bytes)});
    if (isSpirv(bytes))
      return builder_.build(SpirvRequest{{copyOf(bytes), command_.options.settings}, fullLanguage(), goal});

    const bool isFile = path != "-";
    const SourceRequest request{
        isFile ? path : "<stdin>", std::move(content), {}, command_.options, fullLanguage(), goal, isFile};
    return builder_.build(request, ".");
  }

  Bytes emit(const ProgramBinary& binary) {
    if (command_.emit == Emit::Binary) return packContainer({.type = binary.type, .units = binary.units});
    if (command_.emit == Emit::Spirv) {
      require(binary.units.size() == 1, CL_INVALID_VALUE, "--emit=spirv takes one source");
      return binary.units[0].spirv;
    }
    require(!command_.stopsAtObject, CL_INVALID_VALUE, "an object has no code to show; leave out -c");
    LinkedProgram& program = *builder_.program(binary.digest, binary.units);
    if (!command_.kernel.empty()) return copyOf(asBytes(listingOf(program, command_.kernel, command_)));
    std::string text;
    for (const KernelInfo& kernel : binary.reflection.kernels) text += listingOf(program, kernel.name, command_);
    return copyOf(asBytes(text));
  }

  const CommandLine& command_;
  Builder builder_;
};

}  // namespace

bool compileOffline(const CommandLine& command) { return OfflineCompiler(command).run(); }

}  // namespace tuff

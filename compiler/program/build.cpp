#include "compiler/program/build.hpp"

#include <CL/cl_ext.h>
#include <llvm/IR/Module.h>

#include "compiler/frontend/compile_source.hpp"
#include "compiler/passes/references.hpp"
#include "compiler/passes/reflect_kernel.hpp"
#include "compiler/spirv/prune.hpp"
#include "compiler/spirv/read_spir.hpp"
#include "compiler/spirv/repair.hpp"
#include "compiler/spirv/translate.hpp"
#include "compiler/spirv/validate.hpp"
#include "support/error.hpp"
#include "support/serialize.hpp"

namespace tuff {
namespace {

cl_program_binary_type typeFor(BuildGoal goal) {
  return goal == BuildGoal::Object ? CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT : CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

BuildReply logErrors(llvm::function_ref<void(BuildReply&)> build) {
  BuildReply reply;
  try {
    build(reply);
  } catch (const Error& error) {
    reply.log += fmt::format("error: {}\n", error.what());
  }
  return reply;
}

ProgramUnit unitOf(llvm::Module& module, const CodeSettings& settings, BuildGoal goal) {
  ProgramUnit unit{.settings = settings};
  for (const llvm::Function& kernel : llvm::make_filter_range(module, isKernel))
    unit.declarations.push_back(declarationOf(kernel));
  unit.spirv = writeSpirv(module, goal);
  return unit;
}

std::optional<ProgramUnit> compileUnit(const SourceRequest& request, const std::string& workingDirectory,
                                       BuildReply& reply) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = compileSource(request, workingDirectory, context, reply);
  if (!module) return std::nullopt;
  CodeSettings settings = request.options.settings;
  if (request.options.standard.starts_with("CL1")) settings.uniformWorkGroups = true;
  return unitOf(*module, settings, request.goal);
}

}  // namespace

BuildReply Builder::build(const SourceRequest& request, const std::string& workingDirectory) {
  return logErrors([&](BuildReply& reply) {
    if (std::optional<ProgramUnit> unit = compileUnit(request, workingDirectory, reply))
      reply.binary = assemble({std::move(*unit)}, typeFor(request.goal));
  });
}

BuildReply Builder::build(const SpirvRequest& request) {
  return logErrors([&](BuildReply& reply) {
    ProgramUnit unit = request.unit;
    unit.spirv = repairedSpirv(validatedSpirv(unit.spirv, request.language));
    reply.binary = assemble({std::move(unit)}, typeFor(request.goal));
  });
}

BuildReply Builder::build(const SpirRequest& request) {
  return logErrors([&](BuildReply& reply) {
    llvm::LLVMContext context;
    ProgramUnit unit = unitOf(*readSpir(request.bitcode, context), {.uniformWorkGroups = true}, BuildGoal::Object);
    reply.binary = assemble({std::move(unit)}, CL_PROGRAM_BINARY_TYPE_INTERMEDIATE);
  });
}

BuildReply Builder::build(const LinkRequest& request) {
  return logErrors([&](BuildReply& reply) { reply.binary = assemble(request.units, request.type); });
}

LinkedProgram* Builder::program(const Digest& digest, std::span<const ProgramUnit> units) {
  if (const auto found = std::ranges::find(held_, digest, &HeldProgram::digest); found != held_.end()) {
    held_.splice(held_.begin(), held_, found);
  } else {
    if (units.empty()) return nullptr;
    held_.push_front({digest, std::make_unique<LinkedProgram>(units)});
    if (held_.size() > heldProgramLimit) held_.pop_back();
  }
  return held_.front().program.get();
}

ProgramBinary Builder::assemble(std::vector<ProgramUnit> units, cl_program_binary_type type) {
  require(!units.empty(), CL_BUILD_PROGRAM_FAILURE, "there is nothing to link");
  if (type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) pruneUnits(units);
  ProgramBinary binary{.type = type, .units = std::move(units)};
  binary.digest = digestOf(serialize(binary.units));
  if (type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) binary.reflection = program(binary.digest, binary.units)->reflection();
  return binary;
}

}  // namespace tuff

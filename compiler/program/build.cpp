#include "compiler/program/build.hpp"

#include <llvm/IR/Module.h>

#include "compiler/frontend/compile_source.hpp"
#include "compiler/passes/references.hpp"
#include "compiler/passes/reflect_kernel.hpp"
#include "compiler/spirv/prune.hpp"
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

std::optional<ProgramUnit> compileUnit(const SourceRequest& request, const std::string& workingDirectory,
                                       BuildReply& reply) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = compileSource(request, workingDirectory, context, reply);
  if (!module) return std::nullopt;

  ProgramUnit unit{.settings = request.options.settings};
  if (request.options.standard.starts_with("CL1")) unit.settings.uniformWorkGroups = true;
  for (const llvm::Function& kernel : llvm::make_filter_range(*module, isKernel))
    unit.declarations.push_back(declarationOf(kernel));
  unit.spirv = writeSpirv(*module, request.goal);
  return unit;
}

}  // namespace

LanguageSupport fullLanguage() {
  return {
      .extensions = {"cl_khr_3d_image_writes", "cl_khr_byte_addressable_store", "cl_khr_depth_images", "cl_khr_fp16",
                     "cl_khr_fp64", "cl_khr_global_int32_base_atomics", "cl_khr_global_int32_extended_atomics",
                     "cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics", "cl_khr_local_int32_base_atomics",
                     "cl_khr_local_int32_extended_atomics"},
      .features = {"__opencl_c_3d_image_writes", "__opencl_c_atomic_order_acq_rel", "__opencl_c_atomic_order_seq_cst",
                   "__opencl_c_atomic_scope_all_devices", "__opencl_c_atomic_scope_device", "__opencl_c_fp64",
                   "__opencl_c_generic_address_space", "__opencl_c_images", "__opencl_c_int64",
                   "__opencl_c_program_scope_global_variables", "__opencl_c_read_write_images",
                   "__opencl_c_work_group_collective_functions"}};
}

BuildReply Builder::build(const SourceRequest& request, const std::string& workingDirectory) {
  return logErrors([&](BuildReply& reply) {
    if (std::optional<ProgramUnit> unit = compileUnit(request, workingDirectory, reply))
      reply.binary = assemble({std::move(*unit)}, typeFor(request.goal));
  });
}

BuildReply Builder::build(const SpirvRequest& request) {
  return logErrors([&](BuildReply& reply) {
    ProgramUnit unit = request.unit;
    unit.spirv = validatedSpirv(unit.spirv, request.language);
    reply.binary = assemble({std::move(unit)}, typeFor(request.goal));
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

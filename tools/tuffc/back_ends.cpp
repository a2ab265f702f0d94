#include "back_ends.hpp"

#include <llvm/IR/Module.h>

#include "backend-cpu/codegen/generate.hpp"
#include "backend-cpu/host/host_processor.hpp"
#include "backend-vulkan/codegen/generate.hpp"
#include "compiler/program/linked_program.hpp"
#include "support/error.hpp"
#include "support/serialize.hpp"

namespace tuff {
namespace {

cpu::Processor processorNamed(const std::string& name) {
  if (name.empty()) return cpu::hostProcessor();
  const std::optional<cpu::Processor> processor = cpu::namedProcessor(name);
  require(processor.has_value(), CL_INVALID_VALUE, "'{}' is not something that --cpu knows", name);
  return *processor;
}

std::string cpuListing(LinkedProgram& program, const std::string& kernel, const CommandLine& command) {
  const cpu::VariantRequest request{.processor = processorNamed(command.processor),
                                    .assumptions = {.hasSmallIds = true},
                                    .effort = cpu::Effort::Full};
  const cpu::Listing listing = command.emit == Emit::Assembly ? cpu::Listing::Assembly
                               : command.emit == Emit::Report ? cpu::Listing::Report
                                                              : cpu::Listing::Llvm;
  return cpu::generateListing(program.prepare(kernel, cpu::builtinTraits(serialize(request))), request, listing);
}

std::string vulkanListing(LinkedProgram& program, const std::string& kernel) {
  const Bytes variant = vulkan::typicalVariant();
  return vulkan::listing(vulkan::generate(program.prepare(kernel, vulkan::builtinTraits(variant)), variant));
}

}  // namespace

CodeGenerator generatorFor(Backend backend) {
  if (backend == Backend::Cpu) return {cpu::builtinTraits, cpu::generate};
  return {vulkan::builtinTraits, vulkan::generate};
}

std::string listingOf(LinkedProgram& program, const std::string& kernel, const CommandLine& command) {
  if (command.emit == Emit::Vulkan) return vulkanListing(program, kernel);
  if (command.emit != Emit::Llvm) return cpuListing(program, kernel, command);
  std::string text;
  llvm::raw_string_ostream(text) << *program.prepare(kernel, {}).module;
  return text;
}

}  // namespace tuff

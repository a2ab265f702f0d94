#include "compiler/program/linked_program.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

#include "compiler/passes/check_program.hpp"
#include "compiler/passes/lower_device_enqueue.hpp"
#include "compiler/passes/lower_group_pipes.hpp"
#include "compiler/passes/lower_printf.hpp"
#include "compiler/passes/lower_program_variables.hpp"
#include "compiler/passes/prepare_kernel.hpp"
#include "compiler/passes/references.hpp"
#include "compiler/passes/reflect_kernel.hpp"
#include "compiler/passes/relax_math.hpp"
#include "compiler/passes/run_constructors.hpp"
#include "compiler/spirv/sub_group_counts.hpp"
#include "compiler/spirv/translate.hpp"
#include "support/error.hpp"

namespace tuff {

using namespace llvm;

struct LinkedProgram::State {
  struct Kernel {
    CodeSettings settings;
    KernelDeclaration declaration;
    uint32_t subGroupCount = 0;
    size_t index = 0;  ///< In the reflection.
  };

  LLVMContext context;
  std::unique_ptr<Module> module;
  std::optional<Linker> linker;
  StringMap<Kernel> kernels;
  bool isAllRelaxed = true;  ///< A kernel and the functions of other units that it calls share one library.
  References references;
};

namespace {

void link(Linker& linker, std::unique_ptr<Module> module) {
  std::string reason;
  LLVMContext& context = module->getContext();
  context.setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo* diagnostic, void* text) {
        raw_string_ostream stream(*static_cast<std::string*>(text));
        DiagnosticPrinterRawOStream printer(stream);
        diagnostic->print(printer);
      },
      &reason);
  const bool failed = linker.linkInModule(std::move(module));
  context.setDiagnosticHandlerCallBack(nullptr);
  require(!failed, CL_BUILD_PROGRAM_FAILURE, "{}", reason);
}

}  // namespace

LinkedProgram::LinkedProgram(std::span<const ProgramUnit> units) : state_(std::make_unique<State>()) {
  for (const ProgramUnit& unit : units) add(unit);
  Module& module = *state_->module;
  runConstructors(module);
  removeUnreached(module);
  lowerGroupPipes(module);
  reflection_.blocks = lowerDeviceEnqueue(module);  // A block may enqueue itself, which is no recursion.
  checkProgram(module);
  reflection_.printfStrings = lowerPrintf(module);  // While its strings are still variables with initialisers.
  reflection_.variables = lowerProgramVariables(module);
  reflect();
}

LinkedProgram::~LinkedProgram() = default;

void LinkedProgram::add(const ProgramUnit& unit) {
  std::unique_ptr<Module> module = readSpirv(unit, state_->context);
  hideConstructors(*module);
  // Clang has already contracted all that OpenCL C allows. SPIR-V allows any contraction that it does not forbid.
  CodeSettings settings = unit.settings;
  const bool isForeign = unit.declarations.empty();
  if (isForeign && any_of(*module, isKernel) && module->getNamedMetadata("opencl.enable.FP_CONTRACT") != nullptr)
    settings.allowsContraction = true;
  relaxMath(*module, settings);
  state_->isAllRelaxed &= settings.unsafeMath;

  for (const KernelDeclaration& declaration : unit.declarations)
    state_->kernels[declaration.name].declaration = declaration;
  for (const Function& function : make_filter_range(*module, isKernel)) {
    State::Kernel& kernel = state_->kernels[function.getName()];
    kernel.settings = settings;
    if (!isForeign) continue;
    kernel.declaration = declarationOf(function);
    kernel.declaration.attributes.clear();  // The API reports attributes for source alone.
  }

  if (isForeign)
    for (const auto& [name, count] : requiredSubGroupCounts(unit.spirv)) state_->kernels[name].subGroupCount = count;

  if (state_->linker) {
    link(*state_->linker, std::move(module));
  } else {
    state_->module = std::move(module);
    state_->linker.emplace(*state_->module);
  }
}

void LinkedProgram::reflect() {
  for (Function& function : make_filter_range(*state_->module, isKernel)) {
    State::Kernel& kernel = state_->kernels[function.getName()];
    kernel.declaration.arguments.resize(function.arg_size());  // A block may have none.
    kernel.index = reflection_.kernels.size();
    KernelInfo& info =
        reflection_.kernels.emplace_back(reflectKernel(function, kernel.declaration, state_->references));
    info.needsUniformWorkGroups = kernel.settings.uniformWorkGroups;
    info.requiredSubGroupCount = kernel.subGroupCount;
  }
}

PreparedKernel LinkedProgram::prepare(std::string_view name, BuiltinTraits traits) {
  const auto found = state_->kernels.find(name);
  require(found != state_->kernels.end(), CL_INVALID_KERNEL_NAME, "the program has no kernel '{}'", name);
  const State::Kernel& kernel = found->second;
  traits.relaxedMath = state_->isAllRelaxed;
  return prepareKernel(*state_->module->getFunction(name), reflection_.kernels[kernel.index], state_->references,
                       traits);
}

}  // namespace tuff

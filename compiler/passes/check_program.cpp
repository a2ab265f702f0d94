#include "compiler/passes/check_program.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "compiler/builtins/lower_builtins.hpp"
#include "compiler/passes/hidden_arguments.hpp"
#include "compiler/passes/references.hpp"
#include "support/error.hpp"

namespace tuff {
namespace {

using namespace llvm;

constexpr uint64_t inlinedInstructionLimit = 20'000'000;

std::string sourceName(const Value& value) {
  const StringRef name = value.getName();
  return demangle(name.substr(name.contains("._Z") ? name.find("_Z") : 0));
}

bool isBuiltin(const Function& function) {
  return function.isIntrinsic() || hiddenArgumentOf(function) || function.getName().contains("__spirv_") ||
         function.getName() == "__translate_sampler_initializer";
}

void checkDefinitions(Module& module) {
  for (const Function& function : module)
    require(!function.isDeclaration() || isBuiltin(function), CL_BUILD_PROGRAM_FAILURE,
            "the function '{}' is used but never defined", function.isDeclaration() ? sourceName(function) : "");
  for (const GlobalVariable& variable : module.globals())
    require(!variable.isDeclaration(), CL_BUILD_PROGRAM_FAILURE, "the variable '{}' is used but never defined",
            std::string_view(variable.getName()));
}

Function& calleeOf(const CallBase& call) {
  if (Function* callee = call.getCalledFunction()) return *callee;
  if (isa<Function>(call.getCalledOperand()))
    fail(CL_BUILD_PROGRAM_FAILURE, "'{}' calls '{}' with a signature other than that of its definition",
         sourceName(*call.getFunction()), sourceName(*call.getCalledOperand()));
  fail(CL_BUILD_PROGRAM_FAILURE, "'{}' calls a function through a pointer", sourceName(*call.getFunction()));
}

}  // namespace

void checkCalls(Module& module) {
  const SmallVector<GlobalValue*> functions(make_pointer_range(module.functions()));
  DenseMap<const Function*, uint64_t> inlinedSizes;
  for (GlobalValue* value : References().reachedFrom(functions)) {
    auto* function = dyn_cast<Function>(value);
    if (function == nullptr) continue;
    uint64_t size = 0;
    for (const Instruction& instruction : instructions(*function)) {
      ++size;
      const auto* call = dyn_cast<CallBase>(&instruction);
      if (call == nullptr) continue;
      // Callees come first, unless they are part of a cycle.
      const auto callee = inlinedSizes.find(&calleeOf(*call));
      if (callee == inlinedSizes.end())
        fail(CL_BUILD_PROGRAM_FAILURE, "the function '{}' is recursive, which OpenCL forbids", sourceName(*function));
      size += callee->second;
    }
    if (size > inlinedInstructionLimit)
      fail(CL_BUILD_PROGRAM_FAILURE, "'{}' would have more than {} instructions once its calls are inlined",
           sourceName(*function), inlinedInstructionLimit);
    inlinedSizes[function] = size;
  }
}

void checkProgram(Module& module) {
  checkDefinitions(module);
  checkCalls(module);
  if (const std::optional<std::string> name = findUnsupportedBuiltin(module))
    fail(CL_BUILD_PROGRAM_FAILURE, "the builtin '{}' is not supported", *name);
}

}  // namespace tuff

#include "compiler/builtins/lower_builtins.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <algorithm>

#include "compiler/builtins/builtin_call.hpp"
#include "support/error.hpp"

namespace tuff {
namespace {

using builtins::BuiltinCall;
using builtins::BuiltinName;
using builtins::Library;
using builtins::Lowering;

constexpr Lowering libraryCall{"", [](BuiltinCall& call) { return call.forwardToLibrary(); }};

const Lowering* findLowering(std::string_view operation) {
  using namespace builtins;
  for (const auto family : {workItemLowerings(), arithmeticLowerings(), memoryLowerings(), conversionLowerings(),
                            atomicLowerings(), collectiveLowerings(), imageLowerings()}) {
    const auto found = std::ranges::find(family, operation, &Lowering::operation);
    if (found != family.end()) return &*found;
  }
  return Library::has(operation) ? &libraryCall : nullptr;
}

std::optional<BuiltinName> builtinDeclaredBy(const llvm::Function& function) {
  const auto name = function.isDeclaration() ? BuiltinName::parse(function.getName()) : std::nullopt;
  return name && name->operation != "printf" ? name : std::nullopt;
}

/// The builtin that does the work of an instruction which no processor has.
std::optional<BuiltinName> builtinFor(const llvm::Instruction& instruction) {
  if (instruction.getOpcode() == llvm::Instruction::FRem) return BuiltinName{"fmod"};
  const auto* cast = llvm::dyn_cast<llvm::FPTruncInst>(&instruction);
  if (cast != nullptr && cast->getSrcTy()->getScalarSizeInBits() == 64 && cast->getType()->getScalarSizeInBits() == 16)
    return BuiltinName{"FConvert"};
  return {};
}

void replace(llvm::Instruction& instruction, const BuiltinName& name, Library& library) {
  const Lowering* lowering = findLowering(name.operation);
  require(lowering != nullptr, CL_BUILD_PROGRAM_FAILURE, "the builtin {} is not supported", name.operation.str());
  BuiltinCall call(instruction, name, library);
  llvm::Value* result = lowering->lower(call);
  if (!instruction.getType()->isVoidTy()) instruction.replaceAllUsesWith(result);
  instruction.eraseFromParent();
}

}  // namespace

void lowerBuiltins(llvm::Module& module, const BuiltinTraits& traits) {
  Library library(module, traits);
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function)))
      if (const auto name = builtinFor(instruction)) replace(instruction, *name, library);

    if (const auto name = builtinDeclaredBy(function)) {
      while (!function.use_empty()) replace(*llvm::cast<llvm::CallInst>(function.user_back()), *name, library);
      function.eraseFromParent();
    }
  }
  library.link();
}

std::optional<std::string> findUnsupportedBuiltin(const llvm::Module& module) {
  for (const llvm::Function& function : module) {
    const auto name = builtinDeclaredBy(function);
    if (name && !function.use_empty() && findLowering(name->operation) == nullptr) return name->operation.str();
  }
  return {};
}

}  // namespace tuff

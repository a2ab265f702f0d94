#include "compiler/passes/hidden_arguments.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/passes/instructions.hpp"
#include "compiler/passes/prepared_kernel.hpp"

namespace tuff {
namespace {

using namespace llvm;

StringRef placeholderName(ArgumentKind kind) {
  if (kind == ArgumentKind::EnqueueArea) return "tuff.enqueue_area";
  return kind == ArgumentKind::PrintfBuffer ? "tuff.printf_buffer" : "tuff.program_variables";
}

}  // namespace

Value* hiddenArgument(IRBuilderBase& builder, ArgumentKind kind) {
  Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(module.getOrInsertFunction(placeholderName(kind), builder.getPtrTy(address_space::Global)));
}

std::optional<ArgumentKind> hiddenArgumentOf(const Function& function) {
  for (const ArgumentKind kind :
       {ArgumentKind::PrintfBuffer, ArgumentKind::ProgramVariables, ArgumentKind::EnqueueArea})
    if (function.getName() == placeholderName(kind)) return kind;
  return std::nullopt;
}

void bindHiddenArguments(Function& kernel, const KernelInfo& info) {
  for (size_t index = info.declaredArgumentCount; index < info.arguments.size(); ++index) {
    Function* placeholder = kernel.getParent()->getFunction(placeholderName(info.arguments[index].kind));
    if (placeholder == nullptr) continue;
    for (User* user : make_early_inc_range(placeholder->users())) {
      auto* call = cast<CallInst>(user);
      if (call->getFunction() == &kernel) replaceAndErase(call, kernel.getArg(index));
    }
  }
}

}  // namespace tuff

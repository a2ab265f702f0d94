#pragma once

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/passes/instructions.hpp"

namespace tuff {

/// Calls a builtin as SPIR-V-friendly IR would, for lowerBuiltins to replace.
inline llvm::CallInst* callBuiltin(llvm::IRBuilderBase& builder, llvm::StringRef operation, llvm::Type* result,
                                   llvm::ArrayRef<llvm::Value*> arguments) {
  const std::string name = "__spirv_" + operation.str();
  auto* type =
      llvm::FunctionType::get(result, llvm::map_to_vector(arguments, std::mem_fn(&llvm::Value::getType)), false);
  auto* builtin =
      llvm::Function::Create(type, llvm::GlobalValue::ExternalLinkage, "_Z" + llvm::Twine(name.size()) + name + "v",
                             builder.GetInsertBlock()->getModule());
  return builder.CreateCall(builtin, arguments);
}

/// Replaces each call of a declared function whose name contains `part` with what `lower` builds in its place.
inline void replaceCalls(llvm::Module& module, llvm::StringRef part,
                         llvm::function_ref<llvm::Value*(llvm::IRBuilderBase&, llvm::CallInst&)> lower) {
  llvm::SmallVector<llvm::Function*> matching;
  for (llvm::Function& function : module)
    if (function.isDeclaration() && function.getName().contains(part)) matching.push_back(&function);
  for (llvm::Function* function : matching) {
    while (!function->use_empty()) {
      auto* call = llvm::cast<llvm::CallInst>(function->user_back());
      llvm::IRBuilder<> builder(call);
      replaceAndErase(call, lower(builder, *call));
    }
    function->eraseFromParent();
  }
}

}  // namespace tuff

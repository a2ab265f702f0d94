#include "compiler/passes/run_constructors.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Evaluator.h>

#include "support/error.hpp"

namespace tuff {

using namespace llvm;

void runConstructors(Module& module) {
  GlobalVariable* list = module.getNamedGlobal("llvm.global_ctors");
  if (list == nullptr || !list->hasInitializer()) return;
  // LLVM evaluates only what no other module could replace, and there is no other.
  for (GlobalValue& value : module.global_values())
    if (value.hasLinkOnceLinkage()) value.setLinkage(GlobalValue::InternalLinkage);

  for (Value* entry : list->getInitializer()->operand_values()) {
    auto* constructor = dyn_cast<Function>(cast<Constant>(entry)->getAggregateElement(1)->stripPointerCasts());
    Evaluator evaluator(module.getDataLayout(), nullptr);
    Constant* result = nullptr;
    const bool succeeded = constructor != nullptr && !constructor->isDeclaration() && constructor->arg_empty() &&
                           evaluator.EvaluateFunction(constructor, result, SmallVector<Constant*, 0>());
    require(succeeded, CL_BUILD_PROGRAM_FAILURE,
            "the constructor of a program-scope variable may neither loop nor call a builtin");
    for (const auto& [variable, value] : evaluator.getMutatedInitializers()) variable->setInitializer(value);
    constructor->setCallingConv(CallingConv::SPIR_FUNC);
  }
  list->eraseFromParent();
}

}  // namespace tuff

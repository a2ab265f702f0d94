#include "compiler/passes/run_constructors.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Evaluator.h>

#include "compiler/client/reflection.hpp"
#include "support/error.hpp"

namespace tuff {
namespace {

using namespace llvm;

constexpr const char* listName = "llvm.global_ctors";

/// LLVM gives up at a loop, a builtin, and much else.
bool evaluate(Function& constructor) {
  Evaluator evaluator(constructor.getDataLayout(), nullptr);
  Constant* result = nullptr;
  if (!evaluator.EvaluateFunction(&constructor, result, SmallVector<Constant*, 0>())) return false;
  for (const auto& [variable, value] : evaluator.getMutatedInitializers()) variable->setInitializer(value);
  return true;
}

void leaveToDevice(Module& module, ArrayRef<Function*> constructors) {
  IRBuilder<> builder(module.getContext());
  Function* kernel = Function::Create(FunctionType::get(builder.getVoidTy(), false), GlobalValue::ExternalLinkage,
                                      constructorsKernelName, module);
  kernel->setCallingConv(CallingConv::SPIR_KERNEL);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", kernel));
  for (Function* constructor : constructors) builder.CreateCall(constructor)->setCallingConv(CallingConv::SPIR_FUNC);
  builder.CreateRetVoid();
}

SmallVector<Function*> constructorsOf(Module& module) {
  GlobalVariable* list = module.getNamedGlobal(listName);
  if (list == nullptr || !list->hasInitializer()) return {};
  return map_to_vector(list->getInitializer()->operand_values(), [](Value* entry) {
    auto* constructor = dyn_cast<Function>(cast<Constant>(entry)->getAggregateElement(1)->stripPointerCasts());
    require(constructor != nullptr && !constructor->isDeclaration() && constructor->arg_empty(),
            CL_BUILD_PROGRAM_FAILURE, "the constructor of a program-scope variable is not defined");
    return constructor;
  });
}

}  // namespace

void hideConstructors(Module& unit) {
  for (Function* constructor : constructorsOf(unit)) {
    constructor->setLinkage(GlobalValue::InternalLinkage);
    constructor->setCallingConv(CallingConv::SPIR_FUNC);
  }
}

void runConstructors(Module& module) {
  const SmallVector<Function*> constructors = constructorsOf(module);
  if (constructors.empty()) return;
  // LLVM evaluates only what no other module could replace, and there is no other.
  for (GlobalValue& value : module.global_values())
    if (value.hasLinkOnceLinkage()) value.setLinkage(GlobalValue::InternalLinkage);

  SmallVector<Function*> remaining;
  for (Function* constructor : constructors)
    if (!remaining.empty() || !evaluate(*constructor)) remaining.push_back(constructor);
  if (!remaining.empty()) leaveToDevice(module, remaining);
  module.getNamedGlobal(listName)->eraseFromParent();
}

}  // namespace tuff

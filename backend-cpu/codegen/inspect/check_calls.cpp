#include "backend-cpu/codegen/inspect/check_calls.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace tuff::cpu {

Value* callRoutine(IRBuilderBase& builder, CheckRoutine routine, ArrayRef<Value*> arguments) {
  auto* type = FunctionType::get(builder.getInt64Ty(),
                                 map_to_vector(arguments, [](Value* argument) { return argument->getType(); }), false);
  Module& module = *builder.GetInsertBlock()->getModule();
  auto* callee =
      cast<Function>(module.getOrInsertFunction(checkRoutineNames[static_cast<size_t>(routine)], type).getCallee());
  callee->setDoesNotThrow();
  callee->setWillReturn();
  if (routine == CheckRoutine::Extent) {
    callee->setDoesNotAccessMemory();
    callee->setSpeculatable();
  }
  return builder.CreateCall(callee, arguments);
}

Constant* createText(IRBuilderBase& builder, const Twine& text) {
  GlobalVariable* string = builder.CreateGlobalString(text.str());
  string->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  return string;
}

}  // namespace tuff::cpu

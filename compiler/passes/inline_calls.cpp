#include "compiler/passes/inline_calls.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/references.hpp"
#include "compiler/passes/simplifier.hpp"
#include "support/error.hpp"

namespace tuff {
namespace {

using namespace llvm;

/// LLVM would carry `restrict` into the caller as alias scopes. They hold for one work-item, and so neither across a
/// barrier nor between the work-items that a back end runs together.
void dropRestrict(CallBase& call) {
  for (Argument& parameter : call.getCalledFunction()->args()) {
    parameter.removeAttr(Attribute::NoAlias);
    call.removeParamAttr(parameter.getArgNo(), Attribute::NoAlias);
  }
}

}  // namespace

void flatten(Function& function) {
  // Later calls go first: inlining moves the rest of the call's block, which is then short.
  SmallVector<CallBase*> calls;
  for (Instruction& instruction : instructions(function))
    if (auto* call = dyn_cast<CallBase>(&instruction)) calls.push_back(call);
  while (!calls.empty()) {
    CallBase* call = calls.pop_back_val();
    const Function* callee = call->getCalledFunction();
    // Only the library's functions can be cold: SPIR-V has no such attribute.
    if (callee == nullptr || callee->isDeclaration() || callee->hasFnAttribute(Attribute::Cold)) continue;
    dropRestrict(*call);
    InlineFunctionInfo inlined;
    const InlineResult result = InlineFunction(*call, inlined, false, nullptr, /*InsertLifetime=*/false);
    if (!result.isSuccess())
      fail(CL_BUILD_PROGRAM_FAILURE, "'{}' cannot be inlined: {}", callee->getName().str(), result.getFailureReason());
    append_range(calls, inlined.InlinedCallSites);
  }
}

void inlineCalls(Function& kernel, Simplifier& simplifier) {
  SmallVector<Function*> shared;
  for (GlobalValue* value : References().reachedFrom({&kernel}))
    if (isa<Function>(value) && !value->isDeclaration() && value->hasNUsesOrMore(2))
      shared.push_back(cast<Function>(value));
  for (Function* function : shared) {
    flatten(*function);
    simplifier.simplify(*function);
  }
  flatten(kernel);
}

}  // namespace tuff

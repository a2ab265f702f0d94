#include "compiler/passes/prepare_kernel.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/passes/extract_kernel.hpp"
#include "compiler/passes/guard_division.hpp"
#include "compiler/passes/hidden_arguments.hpp"
#include "compiler/passes/inline_calls.hpp"
#include "compiler/passes/narrow_stores.hpp"
#include "compiler/passes/references.hpp"
#include "compiler/passes/relax_math.hpp"
#include "compiler/passes/resolve_generic_pointers.hpp"
#include "compiler/passes/simplifier.hpp"

namespace tuff {
namespace {

using namespace llvm;

/// A generic pointer that is kept in a variable is seen only once the one to that variable has been resolved.
constexpr int inferenceRounds = 3;

bool synchronizes(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return instruction.isAtomic() || (call != nullptr && !isa<IntrinsicInst>(call) && call->mayWriteToMemory());
}

/// To LLVM, noalias means that not even a barrier changes what the pointer points to. To OpenCL, restrict does not.
void limitRestrict(Function& kernel) {
  if (none_of(instructions(kernel), synchronizes)) return;
  for (Argument& parameter : kernel.args())
    if (!parameter.hasByValAttr()) parameter.removeAttr(Attribute::NoAlias);
}

/// The passes that follow have no use for these hints, and would each have to step round them.
void removeHints(Function& function) {
  const unsigned decorations = function.getContext().getMDKindID("spirv.Decorations");
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    instruction.setMetadata(decorations, nullptr);
    auto* hint = dyn_cast<IntrinsicInst>(&instruction);
    if (hint == nullptr) continue;
    if (is_contained({Intrinsic::expect, Intrinsic::ptr_annotation}, hint->getIntrinsicID()))
      hint->replaceAllUsesWith(hint->getArgOperand(0));
    else if (!hint->isLifetimeStartOrEnd() && !isa<AssumeInst, NoAliasScopeDeclInst>(hint))
      continue;
    hint->eraseFromParent();
  }
}

/// If `copy` reads a private variable that has only one other use, a store to it, returns that store.
StoreInst* soleStoreFor(const MemCpyInst& copy) {
  auto* variable = dyn_cast<AllocaInst>(copy.getSource());
  if (variable == nullptr || !variable->hasNUses(2)) return nullptr;
  for (const Value* link = copy.getRawSource(); link != variable; link = cast<User>(link)->getOperand(0))
    if (!isa<CastInst, GetElementPtrInst>(link) || !link->hasOneUse()) return nullptr;
  for (User* user : variable->users())
    if (auto* store = dyn_cast<StoreInst>(user); store != nullptr && store->getPointerOperand() == variable)
      return store;
  return nullptr;
}

/// SPIR-V has no memset, so the translator copies from an array of equal bytes, and overstates its alignment. The
/// array is a constant or, from newer translators, a private variable.
void restoreMemsets(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* copy = dyn_cast<MemCpyInst>(&instruction);
    if (copy == nullptr) continue;
    StoreInst* store = soleStoreFor(*copy);
    Constant* content = store != nullptr ? dyn_cast<Constant>(store->getValueOperand()) : nullptr;
    if (auto* source = dyn_cast<GlobalVariable>(copy->getSource()); source != nullptr && source->isConstant())
      content = source->getInitializer();
    Value* byte = content != nullptr ? isBytewiseValue(content, function.getDataLayout()) : nullptr;
    if (byte == nullptr) continue;
    if (store != nullptr) store->setOperand(0, byte);  // It is dead now, and SROA would take the array apart first.
    IRBuilder<>(copy).CreateMemSet(copy->getRawDest(), byte, copy->getLength(), copy->getDestAlign(),
                                   copy->isVolatile());
    copy->eraseFromParent();
  }
}

}  // namespace

PreparedKernel prepareKernel(Function& kernel, const KernelInfo& info, References& references,
                             const BuiltinTraits& traits) {
  PreparedKernel prepared = extractKernel(kernel, info, references);
  Module& module = *prepared.module;
  Function& function = *prepared.function;
  Simplifier simplifier(!traits.staysAsWritten);

  lowerBuiltins(module, traits);
  for (Function& each : module) {
    removeHints(each);
    restoreMemsets(each);
    narrowStores(each);
    guardDivision(each);  // Before anything can take a division by zero for unreachable code.
  }
  // Inlining would fold a read at a fixed place in a constant, even past its end.
  for (GlobalVariable& variable : module.globals()) variable.setExternallyInitialized(traits.staysAsWritten);
  inlineCalls(function, simplifier);  // Before simplifying: SPIR-V does not say which functions hold barriers.
  narrowStores(function);             // Again, now that it is known where generic parameters point.
  bindHiddenArguments(function, info);
  limitRestrict(function);

  simplifier.simplify(function);
  for (int round = 0; round < inferenceRounds && resolveGenericPointers(function, simplifier); ++round)
    simplifier.simplify(function);
  contractProducts(function);  // After SROA, so that it sees through variables.
  removeHints(function);       // Simplifying leaves new assumptions.
  removeUnreached(module, {&function});
  return prepared;
}

}  // namespace tuff

#include "compiler/passes/references.hpp"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace tuff {

using namespace llvm;

bool isKernel(const Function& function) {
  return function.getCallingConv() == CallingConv::SPIR_KERNEL && !function.isDeclaration();
}

ArrayRef<GlobalValue*> References::from(GlobalValue& user) {
  const auto [entry, isNew] = known_.try_emplace(&user);
  if (!isNew) return entry->second;

  SmallPtrSet<Constant*, 16> seen;
  SmallVector<User*> pending{&user};
  if (auto* function = dyn_cast<Function>(&user))
    for (Instruction& instruction : instructions(*function)) pending.push_back(&instruction);
  while (!pending.empty())
    for (Value* operand : pending.pop_back_val()->operand_values()) {
      auto* constant = dyn_cast_or_null<Constant>(operand);
      if (constant == nullptr || isa<ConstantData>(constant) || !seen.insert(constant).second) continue;
      if (auto* global = dyn_cast<GlobalValue>(constant))
        entry->second.push_back(global);
      else
        pending.push_back(constant);
    }
  return entry->second;
}

std::vector<GlobalValue*> References::reachedFrom(ArrayRef<GlobalValue*> roots) {
  struct Visit {
    GlobalValue* value;
    ArrayRef<GlobalValue*> pending;
  };
  std::vector<GlobalValue*> reached;
  DenseSet<GlobalValue*> seen;
  SmallVector<Visit> path{{nullptr, roots}};
  while (path.size() > 1 || !path.back().pending.empty()) {
    Visit& visit = path.back();
    if (visit.pending.empty()) {
      reached.push_back(path.pop_back_val().value);
      continue;
    }
    GlobalValue* next = visit.pending.front();
    visit.pending = visit.pending.drop_front();
    if (seen.insert(next).second) path.push_back({next, from(*next)});
  }
  return reached;
}

void removeUnreached(Module& module, ArrayRef<GlobalValue*> roots) {
  const std::vector<GlobalValue*> reached = References().reachedFrom(roots);
  const DenseSet<GlobalValue*> kept(reached.begin(), reached.end());

  SmallVector<GlobalValue*> unreached;
  for (GlobalValue& value : module.global_values())
    if (!kept.contains(&value)) unreached.push_back(&value);
  for (GlobalValue* value : unreached) {
    value->replaceAllUsesWith(PoisonValue::get(value->getType()));
    value->eraseFromParent();
  }
}

void removeUnreached(Module& module) {
  SmallVector<GlobalValue*> roots;
  for (Function& function : module)
    if (isKernel(function)) roots.push_back(&function);
  if (GlobalValue* constructors = module.getNamedValue("llvm.global_ctors")) roots.push_back(constructors);
  removeUnreached(module, roots);
}

}  // namespace tuff

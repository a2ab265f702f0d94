#include "backend-vulkan/codegen/variable_groups.hpp"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "backend-vulkan/codegen/shader_ir.hpp"
#include "compiler/builtins/address_space.hpp"

namespace tuff::vulkan {

using namespace llvm;

namespace {

using Variables = SetVector<Value*>;
using Classes = EquivalenceClasses<const Value*>;

/// Stands for whatever a pointer of unknown origin may reach.
constexpr const Value* unknown = nullptr;

Variables variablesIn(Function& function, unsigned space) {
  Variables variables;
  const auto consider = [&](Value& value) {
    if (value.getType()->isPointerTy() && spaceOf(&value) == space && !value.use_empty()) variables.insert(&value);
  };
  for (GlobalVariable& variable : function.getParent()->globals()) consider(variable);
  for (AllocaInst* variable : instructionsOf<AllocaInst>(function)) consider(*variable);
  for (Argument& argument : function.args()) consider(argument);
  return variables;
}

bool escapes(const Value& variable) {
  bool found = false;
  forEachFinalUser(variable, [&](const User& user) {
    found |= !isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst, ICmpInst, LifetimeIntrinsic>(user);
  });
  return found;
}

/// Unites all that the pointer may reach, and returns one of them.
const Value* uniteOrigins(const Value* pointer, const Variables& variables, Classes& classes) {
  SmallVector<const Value*> origins;
  getUnderlyingObjects(pointer, origins, nullptr, 0);
  erase_if(origins, [&](const Value* origin) {
    return isa<ConstantData>(origin) || !is_contained({spaceOf(pointer), address_space::Generic}, spaceOf(origin));
  });
  for (const Value*& origin : origins) {
    if (!variables.contains(const_cast<Value*>(origin))) origin = unknown;
    classes.unionSets(origins.front(), origin);
  }
  return origins.empty() ? unknown : origins.front();
}

void uniteArgumentsIfAnyIsShared(const Variables& variables, Classes& classes) {
  const SmallVector<Value*> arguments(make_filter_range(variables, IsaPred<Argument>));
  const auto isShared = [&](const Value* argument) {
    return any_of(variables,
                  [&](const Value* other) { return other != argument && classes.isEquivalent(other, argument); });
  };
  if (any_of(arguments, isShared))
    for (const Value* argument : arguments) classes.unionSets(arguments.front(), argument);
}

}  // namespace

std::vector<VariableGroup> groupVariables(Function& function, unsigned addressSpace) {
  const Variables variables = variablesIn(function, addressSpace);
  Classes classes;
  std::vector<std::pair<Instruction*, const Value*>> accesses;
  for (Instruction& instruction : instructions(function))
    if (const Use* pointer = pointerUseOf(instruction); pointer && spaceOf(*pointer) == addressSpace)
      accesses.emplace_back(&instruction, uniteOrigins(*pointer, variables, classes));

  if (classes.findLeader(unknown) != classes.member_end())
    for (const Value* variable : variables)
      if (escapes(*variable)) classes.unionSets(unknown, variable);
  uniteArgumentsIfAnyIsShared(variables, classes);

  MapVector<const Value*, VariableGroup> groups;
  for (Value* variable : variables) groups[classes.getOrInsertLeaderValue(variable)].variables.push_back(variable);
  for (const auto [access, origin] : accesses)
    groups[classes.getOrInsertLeaderValue(origin)].accesses.push_back(access);
  const auto found = make_second_range(groups);
  return {found.begin(), found.end()};
}

}  // namespace tuff::vulkan

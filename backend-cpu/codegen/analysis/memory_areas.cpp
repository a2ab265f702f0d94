#include "backend-cpu/codegen/analysis/memory_areas.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>

#include "compiler/passes/instructions.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

/// Keeps the lists of alias scopes, which every alias query reads, short.
constexpr size_t maxAreas = 48;

}  // namespace

unsigned memorySpaceOf(const Value* pointer) {
  const unsigned space = spaceOf(pointer);
  return space == address_space::Constant ? address_space::Global : space;
}

Areas::Areas(Function& kernel, uint64_t distinctArguments) {
  for (const unsigned space : {address_space::Private, address_space::Global, address_space::Local})
    restOf_[space] = allOf_[space] = Set{1} << count_++;
  for (const Argument& parameter : kernel.args()) {
    if (!parameter.getType()->isPointerTy()) continue;
    const bool isDistinct = parameter.getArgNo() < 64 && (distinctArguments >> parameter.getArgNo() & 1) != 0;
    const unsigned space = memorySpaceOf(&parameter);
    if (space == address_space::Local || (space == address_space::Global && (isDistinct || parameter.hasNoAliasAttr())))
      add(parameter);
  }
  for (const GlobalVariable& variable : kernel.getParent()->globals())
    if (memorySpaceOf(&variable) == address_space::Local) add(variable);
}

Areas::Set Areas::reachedBy(const Value* pointer) const {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  Set areas = 0;
  for (const Value* object : objects) {
    const unsigned space = memorySpaceOf(memorySpaceOf(object) == address_space::Generic ? pointer : object);
    if (space > address_space::Local) return ~Set{0};
    if (const Set own = own_.lookup(object); own != 0)
      areas |= own;
    else
      areas |= isa<Argument, GlobalVariable>(object) ? restOf_[space] : allOf_[space];
  }
  return areas;
}

void Areas::add(const Value& object) {
  if (count_ < maxAreas) allOf_[memorySpaceOf(&object)] |= own_[&object] = Set{1} << count_++;
}

}  // namespace tuff::cpu

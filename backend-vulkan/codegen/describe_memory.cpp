#include <llvm/IR/Module.h>

#include "backend-vulkan/codegen/passes.hpp"
#include "compiler/builtins/address_space.hpp"
#include "compiler/client/reflection.hpp"

namespace tuff::vulkan {

using namespace llvm;

namespace {

/// Whether the pointer serves only to load.
bool isOnlyRead(const Argument& argument) {
  bool onlyRead = true;
  forEachFinalUser(argument, [&](const User& user) {
    onlyRead &= isa<ICmpInst>(user) || (isa<LoadInst>(user) && cast<LoadInst>(user).isSimple());
  });
  return onlyRead;
}

}  // namespace

void describeMemory(Function& function, const KernelInfo& kernel, const Variant& variant) {
  const bool hasBarrier = any_of(instructions(function), isBarrier);
  for (auto [argument, info] : zip(function.args(), kernel.arguments)) {
    const bool isBuffer = info.kind == ArgumentKind::GlobalPointer || info.kind == ArgumentKind::ConstantPointer;
    if (!isBuffer && info.kind != ArgumentKind::LocalPointer) continue;
    if (!isBuffer || variant.hasAlignedArguments) {
      argument.removeAttr(Attribute::Alignment);
      argument.addAttr(Attribute::getWithAlignment(function.getContext(), Align(bufferAlignment)));
    }
    if (!isBuffer || variant.hasDistinctArguments) argument.addAttr(Attribute::NoAlias);

    // To LLVM, noalias also means that no call can touch the memory; but other work-items do, during a barrier.
    if (isBuffer && isOnlyRead(argument)) {
      if (!argument.hasAttribute(Attribute::ReadNone)) argument.addAttr(Attribute::ReadOnly);
    } else if (hasBarrier) {
      argument.removeAttr(Attribute::NoAlias);
    }
  }

  // Padding between local variables could take a kernel past the device's limit.
  for (GlobalVariable& variable : function.getParent()->globals())
    if (variable.getAddressSpace() != address_space::Local ||
        function.getDataLayout().getTypeAllocSize(variable.getValueType()) % widestAccess == 0)
      variable.setAlignment(std::max(variable.getAlign().valueOrOne(), Align(widestAccess)));
}

}  // namespace tuff::vulkan

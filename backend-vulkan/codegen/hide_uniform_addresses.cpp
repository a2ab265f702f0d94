#include <cstddef>

#include "backend-vulkan/codegen/passes.hpp"
#include "compiler/builtins/address_space.hpp"

namespace tuff::vulkan {

using namespace llvm;

void hideUniformAddresses(Function& function) {
  IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().getFirstInsertionPt());
  Value* id = builder.CreateZExtOrTrunc(readBuiltIn(builder, spv::BuiltIn::LocalInvocationId, 0), builder.getInt64Ty());
  Value* zero = builder.CreateAnd(id, readInput(builder, builder.getInt64Ty(), offsetof(DispatchInputs, zero)));
  for (LoadInst* load : instructionsOf<LoadInst>(function)) {
    const unsigned space = load->getPointerAddressSpace();
    if (load->getParent()->isEntryBlock() || (space != address_space::Global && space != address_space::Constant))
      continue;
    builder.SetInsertPoint(load);
    load->setOperand(0, builder.CreatePtrAdd(load->getPointerOperand(), zero));
  }
}

}  // namespace tuff::vulkan

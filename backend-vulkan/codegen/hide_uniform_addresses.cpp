#include <cstddef>

#include "backend-vulkan/codegen/passes.hpp"
#include "compiler/builtins/address_space.hpp"

namespace tuff::vulkan {

using namespace llvm;

void hideUniformAddresses(Function& function) {
  IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().getFirstInsertionPt());
  // A local id would not do: the driver knows it to be zero where the local size is 1.
  Value* lane = readBuiltIn(builder, spv::BuiltIn::SubgroupLocalInvocationId, 0);
  Value* id = builder.CreateZExtOrTrunc(lane, builder.getInt64Ty());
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

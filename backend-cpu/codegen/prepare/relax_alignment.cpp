#include "backend-cpu/codegen/prepare/relax_alignment.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/builtins/address_space.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

Align relaxed(MaybeAlign stated, unsigned space) {
  const bool mayBeBuffer = space != address_space::Private && space != address_space::Local;
  return mayBeBuffer ? std::min(stated.valueOrOne(), Align::Of<uint64_t>()) : stated.valueOrOne();
}

}  // namespace

void relaxBufferAlignment(Function& kernel) {
  for (Instruction& instruction : instructions(kernel)) {
    if (auto* load = dyn_cast<LoadInst>(&instruction))
      load->setAlignment(relaxed(load->getAlign(), load->getPointerAddressSpace()));
    if (auto* store = dyn_cast<StoreInst>(&instruction))
      store->setAlignment(relaxed(store->getAlign(), store->getPointerAddressSpace()));
    if (auto* move = dyn_cast<MemIntrinsic>(&instruction))
      move->setDestAlignment(relaxed(move->getDestAlign(), move->getDestAddressSpace()));
    if (auto* copy = dyn_cast<MemTransferInst>(&instruction))
      copy->setSourceAlignment(relaxed(copy->getSourceAlign(), copy->getSourceAddressSpace()));
  }
}

}  // namespace tuff::cpu

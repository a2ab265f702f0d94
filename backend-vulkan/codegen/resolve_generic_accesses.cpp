#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "backend-vulkan/codegen/passes.hpp"
#include "compiler/builtins/address_space.hpp"
#include "support/llvm-releases/ir.hpp"

namespace tuff::vulkan {

using namespace llvm;

namespace {

Value* pointsInto(IRBuilderBase& builder, Value* pointer, unsigned space) {
  Value* address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
  const uint64_t window = space == address_space::Local ? localWindow : privateWindow;
  return builder.CreateICmpEQ(builder.CreateTrunc(builder.CreateLShr(address, 32), builder.getInt32Ty()),
                              builder.getInt32(window >> 32));
}

/// Whether the address of local or private memory is ever made generic, or an integer that could be.
bool becomesGeneric(Function& function, unsigned space) {
  return any_of(instructions(function), [&](const Instruction& instruction) {
    return isa<AddrSpaceCastInst, PtrToIntInst>(instruction) && spaceOf(instruction.getOperand(0)) == space;
  });
}

void castPointer(Instruction& access, unsigned space) {
  IRBuilder<> builder(&access);
  Use& pointer = *pointerUseOf(access);
  pointer.set(builder.CreateAddrSpaceCast(pointer, builder.getPtrTy(space)));
}

/// Gives `space` a copy of the access, and leaves the original to serve the other spaces.
void branchOff(Instruction& access, unsigned space) {
  IRBuilder<> builder(&access);
  Instruction* inside = nullptr;
  Instruction* outside = nullptr;
  SplitBlockAndInsertIfThenElse(pointsInto(builder, *pointerUseOf(access), space), access.getIterator(), &inside,
                                &outside);
  Instruction* copy = access.clone();
  copy->insertBefore(inside->getIterator());
  castPointer(*copy, space);
  if (!access.getType()->isVoidTy()) {
    builder.SetInsertPoint(&access);
    PHINode* result = builder.CreatePHI(access.getType(), 2);
    access.replaceAllUsesWith(result);
    result->addIncoming(copy, inside->getParent());
    result->addIncoming(&access, outside->getParent());
  }
  access.moveBefore(portable::before(outside));
}

void answerAddressSpace(CallInst& query) {
  IRBuilder<> builder(&query);
  Value* answer = builder.getInt32(address_space::Global);
  for (const unsigned space : {address_space::Local, address_space::Private})
    answer = builder.CreateSelect(pointsInto(builder, query.getArgOperand(0), space), builder.getInt32(space), answer);
  replaceAndErase(&query, answer);
}

}  // namespace

void resolveGenericAccesses(Function& function) {
  SmallVector<unsigned> spaces;
  for (const unsigned space : {address_space::Local, address_space::Private})
    if (becomesGeneric(function, space)) spaces.push_back(space);

  for (Instruction* instruction : instructionsOf(function)) {
    const Use* pointer = pointerUseOf(*instruction);
    if (pointer && spaceOf(*pointer) == address_space::Generic) {
      for (const unsigned space : spaces) branchOff(*instruction, space);
      castPointer(*instruction, address_space::Global);
    } else if (calleeName(instruction) == "__tuff_address_space_of") {
      answerAddressSpace(*cast<CallInst>(instruction));
    }
  }
}

}  // namespace tuff::vulkan

#include <cstddef>
#include <map>

#include "backend-vulkan/codegen/passes.hpp"
#include "compiler/builtins/address_space.hpp"

namespace tuff::vulkan {

using namespace llvm;

namespace {

/// The size and source of an input. The widest come first, which keeps all slots aligned.
struct Key {
  uint32_t size;
  uint32_t source;
  bool operator<(const Key& other) const { return std::tie(other.size, source) < std::tie(size, other.source); }
};

InputSlot nextSlot(const std::vector<InputSlot>& slots, Key key) {
  return {.source = key.source, .target = roomFor(slots), .size = key.size};
}

void loadFromOverflow(CallInst& input, uint32_t offset) {
  IRBuilder<> builder(&input);
  Value* address = readInput(builder, builder.getInt64Ty(), offsetof(DispatchInputs, overflowAddress));
  Value* pointer = builder.CreateIntToPtr(address, builder.getPtrTy(address_space::Constant));
  replaceAndErase(&input,
                  builder.CreateAlignedLoad(input.getType(), builder.CreatePtrAdd(pointer, builder.getInt64(offset)),
                                            Align(input.getType()->getIntegerBitWidth() / 8)));
}

}  // namespace

void placeInputs(Function& function, const Target& target, Shader& shader) {
  std::map<Key, SmallVector<CallInst*>> inputs;
  for (CallInst* call : instructionsOf<CallInst>(function))
    if (operationOf(call) == Operation::Input)
      inputs[{call->getType()->getIntegerBitWidth() / 8, uint32_t(constantOperand(call, 0))}].push_back(call);

  uint32_t total = 0;
  for (const Key key : make_first_range(inputs)) total += roomFor(InputSlot{.size = key.size});
  if (total > target.pushConstantSize)
    shader.pushed.push_back({.source = offsetof(DispatchInputs, overflowAddress), .size = 8});

  for (const auto& [key, calls] : inputs) {
    const InputSlot slot = nextSlot(shader.pushed, key);
    if (slot.target + roomFor(slot) <= target.pushConstantSize) {
      shader.pushed.push_back(slot);
    } else {
      shader.overflow.push_back(nextSlot(shader.overflow, key));
      for (CallInst* call : calls) loadFromOverflow(*call, shader.overflow.back().target);
    }
  }
}

}  // namespace tuff::vulkan

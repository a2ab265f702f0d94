// Gives local and private variables their places in the scratch memory, as ScratchLayout describes it.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "backend-cpu/abi/variant.hpp"

namespace tuff::cpu {

/// Replaces the local variables by offsets from LocalMemory. Returns their total size.
uint64_t placeLocalVariables(llvm::Function& kernel);

/// Replaces a call of AddressSpaceOf, given the bytes in which all private variables lie.
void answerAddressSpaceQuery(llvm::CallInst& query, llvm::Value* privateStart, llvm::Value* privateSize);

/// Private memory is a series of arrays, each with an element for every slot.
class Slots {
 public:
  /// A local size of 0 is unknown.
  Slots(const Gang& gang, const Extent& localSize, bool spanGroup)
      : gang_(gang), localSize_(localSize), spanGroup_(spanGroup) {}

  [[nodiscard]] const Gang& gang() const { return gang_; }
  [[nodiscard]] uint64_t bytesPerSlot() const { return bytesPerSlot_; }

  /// Makes room in every slot, and returns its offset there.
  uint64_t reserve(uint64_t size, llvm::Align alignment);

  /// The running work-item's element of the array at `offset`. In the dimensions that `fromGangOrigin` names, that of
  /// the gang's first work-item.
  llvm::Value* address(llvm::IRBuilderBase& builder, llvm::Value* offset, uint64_t elementSize,
                       std::array<bool, 3> fromGangOrigin = {}) const;
  llvm::Value* count(llvm::IRBuilderBase& builder) const;

 private:
  llvm::Value* extent(llvm::IRBuilderBase& builder, unsigned dimension) const;

  Gang gang_;
  Extent localSize_;
  bool spanGroup_;
  uint64_t bytesPerSlot_ = 0;
};

/// Moves all private variables into slots, and answers AddressSpaceOf. An array is interleaved, so that the lanes'
/// elements of one index lie side by side, unless its address escapes or an access is misaligned.
void placePrivateVariables(llvm::Function& kernel, Slots& slots);

}  // namespace tuff::cpu

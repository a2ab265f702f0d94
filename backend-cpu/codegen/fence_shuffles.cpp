#include "backend-cpu/codegen/fence_shuffles.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace tuff::cpu {
namespace {

/// Narrower processors take several instructions for such a shuffle, which the search does shorten.
constexpr unsigned leastVectorBytes = 64;

bool mixesRegisters(const Value* value, unsigned vectorBytes) {
  const auto* shuffle = dyn_cast<ShuffleVectorInst>(value);
  return shuffle != nullptr && !isa<Constant>(shuffle->getOperand(1)) && !shuffle->isSelect() &&
         shuffle->getType()->getPrimitiveSizeInBits() == 8 * vectorBytes &&
         shuffle->getType()->getScalarSizeInBits() >= 32;
}

}  // namespace

void fenceShuffles(Function& function, unsigned vectorBytes) {
  if (vectorBytes < leastVectorBytes) return;
  const auto mixes = [&](const Value* value) { return mixesRegisters(value, vectorBytes); };
  for (Instruction& shuffle : make_early_inc_range(instructions(function))) {
    if (!mixes(&shuffle) || none_of(shuffle.users(), mixes)) continue;
    IRBuilder<> builder(shuffle.getNextNode());
    Type* reals = FixedVectorType::get(builder.getFloatTy(), vectorBytes / sizeof(float));
    Value* fenced = builder.CreateBitCast(builder.CreateArithmeticFence(builder.CreateBitCast(&shuffle, reals), reals),
                                          shuffle.getType());
    shuffle.replaceUsesWithIf(fenced, [&](const Use& use) { return mixes(use.getUser()); });
  }
}

}  // namespace tuff::cpu

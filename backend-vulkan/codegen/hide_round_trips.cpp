#include <cstddef>

#include "backend-vulkan/codegen/passes.hpp"

namespace tuff::vulkan {

using namespace llvm;

namespace {

bool mayBeUndone(const CastInst& conversion) {
  if (isa<FPTruncInst>(conversion)) return conversion.getType()->isHalfTy();
  return isa<UIToFPInst, SIToFPInst>(conversion) && any_of(conversion.users(), IsaPred<FPToUIInst, FPToSIInst>);
}

}  // namespace

void hideRoundTrips(Function& function) {
  for (CastInst* conversion : instructionsOf<CastInst>(function)) {
    if (!mayBeUndone(*conversion)) continue;
    IRBuilder<> builder(conversion->getNextNode());
    Value* bits = builder.CreateBitCast(conversion, builder.getIntNTy(conversion->getType()->getScalarSizeInBits()));
    Value* hidden = builder.CreateOr(bits, readInput(builder, bits->getType(), offsetof(DispatchInputs, zero)));
    conversion->replaceUsesWithIf(builder.CreateBitCast(hidden, conversion->getType()),
                                  [&](Use& use) { return use.getUser() != bits; });
  }
}

}  // namespace tuff::vulkan

#include <llvm/IR/PatternMatch.h>

#include <cstddef>

#include "backend-vulkan/codegen/passes.hpp"

namespace tuff::vulkan {

using namespace llvm;

namespace {

bool mayBeUndone(const CastInst& conversion) {
  if (isa<FPTruncInst>(conversion)) return conversion.getType()->isHalfTy();
  return isa<UIToFPInst, SIToFPInst>(conversion) && any_of(conversion.users(), IsaPred<FPToUIInst, FPToSIInst>);
}

/// Adding zero turns -0 into +0, which lavapipe 25 ignores; it also loses a sign that it sees being copied.
bool hasMisleadingConstant(const BinaryOperator& operation) {
  using namespace PatternMatch;
  return match(&operation, m_FAdd(m_Value(), m_PosZeroFP())) || match(&operation, m_And(m_Value(), m_SignMask()));
}

/// The same value, computed just before `place`.
Value* hide(Value* value, Instruction* place) {
  IRBuilder<> builder(place);
  Type* integer = builder.getIntNTy(value->getType()->getScalarSizeInBits());
  Value* zero = readInput(builder, integer, offsetof(DispatchInputs, zero));
  return builder.CreateBitCast(builder.CreateOr(builder.CreateBitCast(value, integer), zero), value->getType());
}

}  // namespace

void hideIdentities(Function& function) {
  for (BinaryOperator* operation : instructionsOf<BinaryOperator>(function))
    if (hasMisleadingConstant(*operation)) operation->setOperand(1, hide(operation->getOperand(1), operation));
  for (CastInst* conversion : instructionsOf<CastInst>(function)) {
    if (!mayBeUndone(*conversion)) continue;
    Instruction* copy = conversion->clone();
    copy->insertBefore(conversion->getIterator());
    replace(*conversion, hide(copy, conversion));
  }
}

}  // namespace tuff::vulkan

#include <llvm/IR/PatternMatch.h>

#include <cstddef>

#include "backend-vulkan/codegen/passes.hpp"

namespace tuff::vulkan {

using namespace llvm;

namespace {

bool mayBeUndone(const CastInst& conversion) {
  if (isa<FPTruncInst>(conversion))
    return conversion.getType()->isHalfTy() || any_of(conversion.users(), IsaPred<FPExtInst>);
  return isa<UIToFPInst, SIToFPInst>(conversion) && any_of(conversion.users(), IsaPred<FPToUIInst, FPToSIInst>);
}

/// Lavapipe 25 simplifies `x + 0`, `0 - x` and `0 / x` whatever the special values, and loses a sign that it sees being
/// copied. NVIDIA's driver seems to get a swap of two bytes wrong. Returns the operand that misleads them.
std::optional<unsigned> misleadingConstant(const Instruction& operation) {
  using namespace PatternMatch;
  if (match(&operation, m_FAdd(m_Value(), m_PosZeroFP())) || match(&operation, m_And(m_Value(), m_SignMask())))
    return 1;
  if (operation.getType()->isIntegerTy(16) && match(&operation, m_LShr(m_Value(), m_SpecificInt(8)))) return 1;
  if (match(&operation, m_Intrinsic<Intrinsic::fmuladd>(m_Value(), m_Value(), m_PosZeroFP()))) return 2;
  if (match(&operation, m_FSub(m_PosZeroFP(), m_Value())) || match(&operation, m_FDiv(m_AnyZeroFP(), m_Value())))
    return 0;
  return std::nullopt;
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
  for (Instruction* operation : instructionsOf(function))
    if (const std::optional<unsigned> index = misleadingConstant(*operation))
      operation->setOperand(*index, hide(operation->getOperand(*index), operation));
  for (CastInst* conversion : instructionsOf<CastInst>(function)) {
    if (!mayBeUndone(*conversion)) continue;
    Instruction* copy = conversion->clone();
    copy->insertBefore(conversion->getIterator());
    replaceAndErase(conversion, hide(copy, conversion));
  }
}

}  // namespace tuff::vulkan

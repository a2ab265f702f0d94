#include <llvm/IR/IntrinsicInst.h>

#include "backend-vulkan/codegen/passes.hpp"

namespace tuff::vulkan {

using namespace llvm;

namespace {

/// From here on, every double is an integer.
constexpr double leastIntegral = 0x1p52;

Value* rounded(IntrinsicInst& call) {
  IRBuilder<> builder(&call);
  const auto constant = [&](double value) { return ConstantFP::get(call.getType(), value); };
  Value* x = call.getArgOperand(0);
  Value* magnitude = builder.CreateUnaryIntrinsic(Intrinsic::fabs, x);
  Value* nearest = builder.CreateFSub(builder.CreateFAdd(magnitude, constant(leastIntegral)), constant(leastIntegral));
  const auto moved = [&](CmpInst::Predicate overshoots, double step) {
    Value* other = builder.CreateFAdd(nearest, constant(step));
    return builder.CreateSelect(builder.CreateFCmp(overshoots, nearest, magnitude), other, nearest);
  };

  const Intrinsic::ID kind = call.getIntrinsicID();
  Value* result = nearest;
  if (is_contained({Intrinsic::trunc, Intrinsic::floor, Intrinsic::ceil}, kind)) result = moved(CmpInst::FCMP_OGT, -1);
  if (is_contained({Intrinsic::floor, Intrinsic::ceil}, kind)) {
    Value* larger = moved(CmpInst::FCMP_OLT, 1);
    const auto awayFromZero = kind == Intrinsic::floor ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT;
    result = builder.CreateSelect(builder.CreateFCmp(awayFromZero, x, constant(0)), larger, result);
  }

  Value* sign = builder.CreateAnd(builder.CreateBitCast(x, builder.getInt64Ty()), APInt::getSignMask(64));
  result = builder.CreateBitCast(builder.CreateOr(builder.CreateBitCast(result, sign->getType()), sign), x->getType());
  return builder.CreateSelect(builder.CreateFCmpOLT(magnitude, constant(leastIntegral)), result, x);
}

}  // namespace

void expandRoundingOfDoubles(Function& function) {
  constexpr std::array roundings{Intrinsic::trunc, Intrinsic::floor,     Intrinsic::ceil,
                                 Intrinsic::rint,  Intrinsic::nearbyint, Intrinsic::roundeven};
  for (IntrinsicInst* call : instructionsOf<IntrinsicInst>(function))
    if (call->getType()->isDoubleTy() && is_contained(roundings, call->getIntrinsicID()))
      replaceAndErase(call, rounded(*call));
}

}  // namespace tuff::vulkan

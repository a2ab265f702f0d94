#include "backend-cpu/codegen/widen/widen_region.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

#include "backend-cpu/codegen/analysis/divergence.hpp"
#include "backend-cpu/codegen/prepare/canonicalize_control_flow.hpp"
#include "backend-cpu/codegen/primitives.hpp"
#include "backend-cpu/codegen/widen/linearize.hpp"
#include "backend-cpu/codegen/widen/prologue.hpp"
#include "backend-cpu/codegen/widen/widen.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

void skipLanesPastGroup(Function& region, unsigned dimension) {
  BasicBlock* body = &region.getEntryBlock();
  IRBuilder<> builder(BasicBlock::Create(region.getContext(), "lanes", &region, body));
  BasicBlock* outside = BasicBlock::Create(region.getContext(), "outside", &region);
  ReturnInst::Create(region.getContext(), outside);
  const auto ask = [&](Primitive query) {
    return builder.CreateTrunc(createQuery(builder, query, dimension), builder.getInt32Ty());
  };
  Value* id = ask(Primitive::LocalId);
  builder.CreateCondBr(builder.CreateICmpULT(id, ask(Primitive::LocalSize)), body, outside);
  canonicalizeControlFlow(region);
}

}  // namespace

WidenedRegion widenRegion(Function& region, const Gang& gang, const Extent& localSize, bool wantsTypical,
                          Toolchain& toolchain) {
  const auto divides = [&](unsigned dimension, uint64_t size) {
    return size == 1 || (localSize[dimension] != 0 && localSize[dimension] % size == 0);
  };
  const auto widenFor = [&](Function& function, const Gang& runner, unsigned leastPermutedElement) {
    linearize(function, runner);
    return widen(function, runner, toolchain.analyses(), leastPermutedElement);
  };
  WidenedRegion widened;
  if (wantsTypical) {
    ValueToValueMapTy copies;
    Function& typical = *CloneFunction(&region, copies);
    const bool mayTurnBack = !gang.isWholeGroup && gang.size() > 1 && assumeTypicalGang(typical, gang);
    widened.typical = widenFor(typical, gang, toolchain.leastPermutedElement());
    toolchain.forget();
    typical.eraseFromParent();
    if (!mayTurnBack && divides(gang.laneDimension, gang.width()) && divides(gang.rowDimension, gang.rows))
      return widened;
  }
  if (!divides(gang.laneDimension, gang.lanes)) skipLanesPastGroup(region, gang.laneDimension);
  widened.general = widenFor(region, gang.singleVector(), UINT_MAX);
  return widened;
}

}  // namespace tuff::cpu

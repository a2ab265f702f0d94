#include "backend-cpu/codegen/prepare/widen_counters.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/builtins/address_space.hpp"
#include "support/llvm-releases/evolution.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

/// With a step this short, a wrap would put two successive accesses almost 2^32 elements apart.
constexpr int64_t maxStep = 64;

/// The element of a buffer that an access reaches by an index, or null.
GetElementPtrInst* indexedElement(Instruction& access) {
  if (!isa<LoadInst, StoreInst>(access)) return nullptr;
  Value* address = getLoadStorePointerOperand(&access);
  while (isa<GetElementPtrInst>(address) && cast<GetElementPtrInst>(address)->hasAllConstantIndices())
    address = cast<GetElementPtrInst>(address)->getPointerOperand();
  auto* element = dyn_cast<GetElementPtrInst>(address);
  if (element == nullptr || !isa<Argument>(getUnderlyingObject(element)) ||
      !is_contained({address_space::Global, address_space::Constant}, element->getAddressSpace()))
    return nullptr;
  return element->getOperand(1)->getType()->isIntegerTy(64) ? element : nullptr;
}

}  // namespace

bool widenCounters(Function& kernel, FunctionAnalysisManager& analyses) {
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(kernel);
  const DominatorTree& dominators = analyses.getResult<DominatorTreeAnalysis>(kernel);
  ScalarEvolution& evolution = analyses.getResult<ScalarEvolutionAnalysis>(kernel);
  SCEVExpander expander = portable::expanderFor(evolution, "counter");
  bool changed = false;
  for (Instruction* access : to_vector(make_pointer_range(instructions(kernel)))) {
    GetElementPtrInst* element = indexedElement(*access);
    const Loop* loop = loops.getLoopFor(access->getParent());
    if (element == nullptr || loop == nullptr || !loop->isLoopSimplifyForm() ||
        element->getParent() != access->getParent() || !loop->isLoopInvariant(element->getPointerOperand()) ||
        !dominators.dominates(access->getParent(), loop->getLoopLatch()))
      continue;
    const SCEV* wideIndex = evolution.getSCEV(element->getOperand(1));
    if (isa<SCEVAddRecExpr>(wideIndex) || !evolution.getUnsignedRangeMax(wideIndex).isIntN(32)) continue;
    const auto* index =
        dyn_cast<SCEVAddRecExpr>(evolution.getTruncateExpr(wideIndex, Type::getInt32Ty(kernel.getContext())));
    const auto* step =
        index != nullptr && index->getLoop() == loop ? dyn_cast<SCEVConstant>(index->getOperand(1)) : nullptr;
    if (step == nullptr || !index->isAffine() || step->getAPInt().abs().ugt(maxStep) ||
        !expander.isSafeToExpand(index->getStart()))
      continue;

    Type* wide = element->getOperand(1)->getType();
    IRBuilder<> builder(loop->getLoopPreheader()->getTerminator());
    Value* start =
        builder.CreateZExt(expander.expandCodeFor(index->getStart(), nullptr, builder.GetInsertPoint()), wide);
    const SCEV* distance = evolution.getAddRecExpr(evolution.getZero(wide), evolution.getSignExtendExpr(step, wide),
                                                   loop, SCEV::FlagAnyWrap);
    builder.SetInsertPoint(element);
    element->setOperand(1, builder.CreateAdd(start, expander.expandCodeFor(distance, wide, element->getIterator())));
    evolution.forgetValue(element);
    changed = true;
  }
  return changed;
}

}  // namespace tuff::cpu

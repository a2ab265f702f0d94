#include "backend-cpu/codegen/groups/split_barriers.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "backend-cpu/codegen/analysis/divergence.hpp"
#include "backend-cpu/codegen/analysis/waiting.hpp"
#include "backend-cpu/codegen/groups/live_values.hpp"
#include "backend-cpu/codegen/primitives.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

/// With fewer barriers, the regions cannot overlap by much.
constexpr size_t manyBarriers = 8;

Lattice groupLattice(Function& kernel, const Extent& localSize) {
  Lattice lattice = Lattice::ofGroup(localSize);
  lattice.takesTurns = waitsForOthers(kernel);
  return lattice;
}

/// A region extends past every barrier that may be skipped, so a series of those makes regions of quadratic total size.
/// Another barrier where the paths rejoin ends them there.
void separateRegions(Function& kernel, const Extent& localSize) {
  if (callsOf(kernel, Primitive::Barrier).size() <= manyBarriers || !hasUniformBarriers(kernel, localSize)) return;
  const Divergence divergence(kernel, groupLattice(kernel, localSize));
  std::optional<unsigned> lastBarrier;
  for (const Divergence::Node* node : divergence.preorder()) {
    if (node->isCertain && node->maskOwner == nullptr && node->block->hasNPredecessorsOrMore(2) &&
        lastBarrier > node->parent->index) {
      IRBuilder<> builder(node->block, node->block->getFirstInsertionPt());
      createPrimitive(builder, Primitive::Barrier);
    }
    if (any_of(*node->block, isBarrier)) lastBarrier = node->index;
  }
}

/// Gives each barrier a block of its own that ends a region, followed by one that starts the next.
SmallVector<BasicBlock*> isolateBarriers(Function& kernel) {
  SmallVector<BasicBlock*> blocks;
  for (CallInst* barrier : callsOf(kernel, Primitive::Barrier)) {
    BasicBlock* block = barrier->getParent()->splitBasicBlock(barrier, "barrier");
    BasicBlock* resume = block->splitBasicBlock(barrier->getNextNode(), "resume");
    resume->splitBasicBlock(resume->begin(), "region");
    barrier->eraseFromParent();
    blocks.push_back(block);
  }
  return blocks;
}

Region copyRegion(BasicBlock* start, ArrayRef<BasicBlock*> barriers) {
  Function& kernel = *start->getParent();
  Region region{Function::Create(kernel.getFunctionType(), Function::InternalLinkage, "region", kernel.getParent())};
  region.function->addFnAttrs(AttrBuilder(kernel.getContext(), kernel.getAttributes().getFnAttrs()));
  ValueToValueMapTy copies;
  for (Argument& parameter : kernel.args()) copies[&parameter] = region.function->getArg(parameter.getArgNo());

  SetVector<BasicBlock*> originals;
  originals.insert(start);
  SmallVector<BasicBlock*> blocks;
  for (size_t next = 0; next < originals.size(); ++next) {
    BasicBlock* original = originals[next];
    BasicBlock* copy = blocks.emplace_back(CloneBasicBlock(original, copies, "", region.function));
    copies[original] = copy;
    region.mayReturn |= succ_empty(original);
    const auto* barrier = find(barriers, original);
    if (barrier == barriers.end()) {
      originals.insert(succ_begin(original), succ_end(original));
      continue;
    }
    region.successors.push_back(barrier - barriers.begin() + 1);
    copy->getTerminator()->eraseFromParent();
    IRBuilder<> builder(copy);
    builder.CreateStore(builder.getInt32(region.successors.back()), createPrimitive(builder, Primitive::NextState));
    builder.CreateRetVoid();
  }
  for (BasicBlock* block : blocks)
    for (PHINode& phi : block->phis())
      phi.removeIncomingValueIf([&](unsigned index) { return !originals.contains(phi.getIncomingBlock(index)); },
                                false);
  remapInstructionsInBlocks(blocks, copies);
  return region;
}

/// Each work-item notes in its slot whether it has reached a barrier, and enters a later region only if so.
void trackSurvivors(Function& kernel, ArrayRef<BasicBlock*> barriers, Slots& slots) {
  IRBuilder<> builder(kernel.getContext());
  Value* offset = builder.getInt64(slots.reserve(sizeof(uint32_t), Align(sizeof(uint32_t))));
  const auto note = [&](BasicBlock* block, bool isAlive) {
    builder.SetInsertPoint(block->getTerminator());
    builder.CreateStore(builder.getInt32(isAlive ? 1 : 0), slots.address(builder, offset, sizeof(uint32_t)));
  };
  for (BasicBlock& block : kernel)
    if (succ_empty(&block)) note(&block, false);
  BasicBlock* gone = BasicBlock::Create(kernel.getContext(), "gone", &kernel);
  ReturnInst::Create(kernel.getContext(), gone);
  for (BasicBlock* barrier : barriers) {
    note(barrier, true);
    BasicBlock* resume = barrier->getSingleSuccessor();
    builder.SetInsertPoint(resume->getTerminator());
    Value* isAlive = builder.CreateIsNotNull(
        builder.CreateLoad(builder.getInt32Ty(), slots.address(builder, offset, sizeof(uint32_t))));
    ReplaceInstWithInst(resume->getTerminator(), BranchInst::Create(resume->getSingleSuccessor(), gone, isAlive));
  }
}

}  // namespace

bool hasUniformBarriers(Function& kernel, const Extent& localSize) {
  const Divergence divergence(kernel, groupLattice(kernel, localSize));
  return all_of(callsOf(kernel, Primitive::Barrier),
                [&](const CallInst* barrier) { return divergence.node(barrier->getParent()).maskOwner == nullptr; });
}

SplitKernel splitAtBarriers(Function& kernel, const Extent& localSize, Slots& slots) {
  SplitKernel split;
  separateRegions(kernel, localSize);
  const SmallVector<BasicBlock*> barriers = isolateBarriers(kernel);
  const Divergence divergence(kernel, groupLattice(kernel, localSize));
  const bool allSurvive =
      all_of(barriers, [&](const BasicBlock* block) { return divergence.node(block).maskOwner == nullptr; });
  carryLiveValues(barriers, divergence.shapes(), allSurvive, slots, split.stateSize);
  if (!allSurvive) trackSurvivors(kernel, barriers, slots);

  split.regions.push_back(copyRegion(&kernel.getEntryBlock(), barriers));
  for (BasicBlock* barrier : barriers) split.regions.push_back(copyRegion(barrier->getSingleSuccessor(), barriers));
  return split;
}

}  // namespace tuff::cpu

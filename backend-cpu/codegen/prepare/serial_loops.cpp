#include "backend-cpu/codegen/prepare/serial_loops.hpp"

#include <llvm/Analysis/LoopInfo.h>

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <llvm/Transforms/Utils/CodeExtractor.h>

#include "backend-cpu/codegen/analysis/divergence.hpp"
#include "backend-cpu/codegen/analysis/waiting.hpp"
#include "backend-cpu/codegen/primitives.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

void outline(Function& function, const LoopInfo& loops, function_ref<bool(const Loop&)> isWanted) {
  const auto needsGang = [](const Instruction& instruction) { return primitiveOf(&instruction).has_value(); };
  for (SmallVector<const Loop*> pending(loops.begin(), loops.end()); !pending.empty();) {
    const Loop& loop = *pending.pop_back_val();
    if (!isWanted(loop) || anyInstruction(loop, needsGang)) {
      append_range(pending, loop.getSubLoops());
      continue;
    }
    CodeExtractor(loop.getBlocks()).extractCodeRegion(CodeExtractorAnalysisCache(function));
  }
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (instruction.isLifetimeStartOrEnd()) instruction.eraseFromParent();
}

}  // namespace

void outlineRetryLoops(Function& function) {
  if (none_of(instructions(function),
              [](const Instruction& instruction) { return isa<AtomicCmpXchgInst>(instruction); }))
    return;
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  outline(function, loops,
          [&](const Loop& loop) { return isRetryLoop(loop, dominators) && loop.getUniqueExitBlock() != nullptr; });
}

void outlineDivergentLoops(Function& function, const Gang& gang) {
  const Divergence divergence(function, Lattice::ofGang(gang));
  outline(function, divergence.loops(), [&](const Loop& loop) { return divergence.node(loop.getHeader()).hasOwnMask; });
}

}  // namespace tuff::cpu

#include "backend-cpu/codegen/analysis/racing_loads.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

#include "backend-cpu/codegen/analysis/memory_areas.hpp"
#include "backend-cpu/codegen/primitives.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

constexpr StringLiteral racingKind = "tuff.racing";

/// A release lets other work-items write anything.
Areas::Set writtenBy(Instruction& instruction, const Areas& areas) {
  if (!instruction.mayWriteToMemory() || isa<LoadInst>(instruction) || primitiveOf(&instruction)) return 0;
  const Use* pointer = pointerUseOf(instruction);
  if (pointer == nullptr || isReleaseOrStronger(orderingOf(instruction))) return ~Areas::Set{0};
  return areas.reachedBy(*pointer);
}

}  // namespace

void markRacingLoads(Function& kernel, uint64_t distinctArguments) {
  const Areas areas(kernel, distinctArguments);
  DenseMap<const BasicBlock*, Areas::Set> writtenFrom;  // From the block's start up to a barrier.
  for (bool changed = true; std::exchange(changed, false);)
    for (BasicBlock* block : post_order(&kernel)) {
      Areas::Set written = 0;
      for (const BasicBlock* next : successors(block)) written |= writtenFrom.lookup(next);
      for (Instruction& instruction : reverse(*block)) {
        written = isBarrier(instruction) ? 0 : written | writtenBy(instruction, areas);
        if (isa<LoadInst>(instruction) && written != 0 && (areas.reachedBy(instruction.getOperand(0)) & written) != 0)
          instruction.setMetadata(racingKind, MDNode::get(kernel.getContext(), {}));
      }
      changed |= std::exchange(writtenFrom[block], written) != written;
    }
}

bool mayRace(const Instruction& load) { return load.hasMetadata(racingKind); }

}  // namespace tuff::cpu

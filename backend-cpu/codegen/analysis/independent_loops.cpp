#include "backend-cpu/codegen/analysis/independent_loops.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Instructions.h>

#include "backend-cpu/codegen/primitives.hpp"
#include "compiler/builtins/address_space.hpp"
#include "support/llvm-releases/evolution.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

/// Each store is compared with every other access.
constexpr size_t maxAccesses = 256;

/// Unlike the other alias analyses, the scopes also hold between different turns.
bool haveDisjointScopes(const Instruction& first, const Instruction& second) {
  const MDNode* reached = first.getMetadata(LLVMContext::MD_alias_scope);
  const MDNode* avoided = second.getMetadata(LLVMContext::MD_noalias);
  return reached != nullptr && avoided != nullptr && all_of(reached->operands(), [&](const MDOperand& scope) {
           return is_contained(avoided->operands(), scope.get());
         });
}

/// Widening treats local memory as the group's, and ids as those of the lanes.
bool suitsLanes(const Instruction& instruction) {
  if (!isa<LoadInst, StoreInst>(instruction))
    return !instruction.mayReadOrWriteMemory() && !primitiveOf(&instruction) && !isa<AllocaInst>(instruction);
  return !instruction.isAtomic() && !instruction.isVolatile() &&
         spaceOf(getLoadStorePointerOperand(&instruction)) != address_space::Local;
}

class Judge {
 public:
  Judge(Loop& loop, ScalarEvolution& evolution) : loop_(loop), evolution_(evolution) {}

  bool isIndependent() {
    SmallVector<Instruction*> accesses;
    for (BasicBlock* block : loop_.blocks())
      for (Instruction& instruction : *block) {
        if (!suitsLanes(instruction) || leavesLoop(instruction)) return false;
        if (instruction.mayReadOrWriteMemory()) accesses.push_back(&instruction);
      }
    if (accesses.size() > maxAccesses || !isCounted()) return false;
    return all_of(make_filter_range(accesses, IsaPred<StoreInst>), [&](Instruction* store) {
      return all_of(accesses, [&](Instruction* other) {
        return (other != store && haveDisjointScopes(*store, *other)) || meetOnlyWithinTurn(*store, *other);
      });
    });
  }

 private:
  [[nodiscard]] bool leavesLoop(const Instruction& instruction) const {
    return any_of(instruction.users(), [&](const User* user) { return !loop_.contains(cast<Instruction>(user)); });
  }

  /// What each turn adds to a value, or null.
  const SCEV* stepOf(Value* value) {
    if (!evolution_.isSCEVable(value->getType())) return nullptr;
    const auto* series = dyn_cast<SCEVAddRecExpr>(evolution_.getSCEV(value));
    return series != nullptr && series->getLoop() == &loop_ && series->isAffine() ? series->getOperand(1) : nullptr;
  }

  /// Whether every turn runs to its end, and all that a turn needs can be worked out before the loop.
  bool isCounted() {
    const BasicBlock* exiting = loop_.getExitingBlock();
    const BasicBlock* latch = loop_.getLoopLatch();
    if (exiting == nullptr || !loop_.isLoopSimplifyForm() ||
        (exiting != latch && (latch->size() != 1 || latch->getSinglePredecessor() != exiting)))
      return false;
    const SCEVExpander expander = portable::expanderFor(evolution_, "turn");
    const auto isKnown = [&](const SCEV* amount) {
      return amount != nullptr && !isa<SCEVCouldNotCompute>(amount) &&
             evolution_.getTypeSizeInBits(amount->getType()) <= 64 &&
             expander.isSafeToExpandAt(amount, loop_.getLoopPreheader()->getTerminator());
    };
    return isKnown(evolution_.getBackedgeTakenCount(&loop_)) &&
           all_of(loop_.getHeader()->phis(), [&](PHINode& phi) { return isKnown(stepOf(&phi)); });
  }

  /// Whether both accesses lie in one record, of which each turn has its own.
  bool meetOnlyWithinTurn(Instruction& store, Instruction& other) {
    Value* address = getLoadStorePointerOperand(&store);
    Value* otherAddress = getLoadStorePointerOperand(&other);
    const SCEV* step = stepOf(address);
    if (step == nullptr || address->getType() != otherAddress->getType()) return false;
    const auto* distance =
        dyn_cast<SCEVConstant>(evolution_.getMinusSCEV(evolution_.getSCEV(otherAddress), evolution_.getSCEV(address)));
    if (distance == nullptr || !distance->getAPInt().isSignedIntN(32)) return false;
    const auto sizeOf = [](Instruction& access) {
      return static_cast<int64_t>(access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)));
    };
    const int64_t offset = distance->getAPInt().getSExtValue();
    const int64_t record = std::max(sizeOf(store), offset + sizeOf(other)) - std::min<int64_t>(0, offset);
    return evolution_.getSignedRangeMin(step).sge(record) || evolution_.getSignedRangeMax(step).sle(-record);
  }

  Loop& loop_;
  ScalarEvolution& evolution_;
};

}  // namespace

SmallVector<Loop*> independentLoops(Function& function, FunctionAnalysisManager& analyses) {
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(function);
  SmallVector<Loop*> found;
  for (SmallVector<Loop*> pending(loops.begin(), loops.end()); !pending.empty();) {
    Loop* loop = pending.pop_back_val();
    if (Judge(*loop, analyses.getResult<ScalarEvolutionAnalysis>(function)).isIndependent())
      found.push_back(loop);
    else
      append_range(pending, loop->getSubLoops());
  }
  return found;
}

}  // namespace tuff::cpu

#include "compiler/spirv/adapt_loop_exits.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace tuff {
namespace {

using namespace llvm;

using Functions = SmallSetVector<Function*, 8>;

bool seesActiveWorkItems(const Function& function) {
  const StringRef name = function.getName();
  return function.isDeclaration() &&
         any_of(std::array{"sub_group_non_uniform_", "sub_group_clustered_", "sub_group_elect", "sub_group_ballot",
                           "sub_group_broadcast_first"},
                [&](const char* family) { return name.contains(family); });
}

/// Those builtins, and the functions that reach them.
Functions functionsThatSeeActiveWorkItems(Module& module) {
  Functions functions;
  for (Function& function : make_filter_range(module, seesActiveWorkItems)) functions.insert(&function);
  for (size_t index = 0; index < functions.size(); ++index)
    for (User* user : functions[index]->users())
      if (auto* call = dyn_cast<CallInst>(user)) functions.insert(call->getFunction());
  return functions;
}

/// The header of the innermost loop that the source has round `block`, and LLVM has not.
BasicBlock* loopLeftBy(BasicBlock& block, const SmallPtrSetImpl<BasicBlock*>& earlier, const LoopInfo& loops,
                       const DominatorTree& dominators) {
  for (BasicBlock* later = &block; later != nullptr; later = later->getNextNode())
    for (BasicBlock* header : successors(later))
      if (earlier.contains(header) && loops.isLoopHeader(header) && loops.getLoopFor(header)->contains(later) &&
          !loops.getLoopFor(header)->contains(&block) && dominators.dominates(header, &block))
        return header;
  return nullptr;
}

/// Follows `call` with a branch to `header` that is never taken, which no optimiser can know.
void pretendToContinue(CallInst& call, BasicBlock& header) {
  BasicBlock* block = call.getParent();
  BasicBlock* rest = block->splitBasicBlock(call.getNextNode());
  IRBuilder<> builder(block->getTerminator());
  FunctionCallee vote = call.getModule()->getOrInsertFunction("_Z25sub_group_non_uniform_anyi", builder.getInt32Ty(),
                                                              builder.getInt32Ty());
  cast<Function>(vote.getCallee())->setCallingConv(CallingConv::SPIR_FUNC);
  CallInst* never = builder.CreateCall(vote, builder.getInt32(0));
  never->setCallingConv(CallingConv::SPIR_FUNC);
  ReplaceInstWithInst(block->getTerminator(), BranchInst::Create(&header, rest, builder.CreateIsNotNull(never)));
}

void adapt(Function& function, const Functions& sensitive) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  SmallVector<std::pair<CallInst*, BasicBlock*>> exits;
  SmallPtrSet<BasicBlock*, 16> earlier;
  for (BasicBlock& block : function) {
    earlier.insert(&block);
    const auto last = find_if(reverse(block), [&](Instruction& instruction) {
      const auto* call = dyn_cast<CallInst>(&instruction);
      return call != nullptr && sensitive.contains(call->getCalledFunction());
    });
    if (last == block.rend() || !dominators.isReachableFromEntry(&block)) continue;
    BasicBlock* header = loopLeftBy(block, earlier, loops, dominators);
    if (header != nullptr && header->phis().empty()) exits.emplace_back(cast<CallInst>(&*last), header);
  }
  for (const auto [call, header] : exits) pretendToContinue(*call, *header);
}

}  // namespace

void adaptLoopExits(Module& module) {
  const Functions sensitive = functionsThatSeeActiveWorkItems(module);
  for (Function* function : sensitive)
    if (!function->isDeclaration()) adapt(*function, sensitive);
}

}  // namespace tuff

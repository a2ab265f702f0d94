// Walks the dominator tree. A block with one predecessor is placed right where that branches to it. A join is placed
// after all that comes before it under its immediate dominator, and behind a flag if a path that is bound elsewhere
// passes there too. Phis and flags live in variables until the new blocks stand. A function that would nest too deeply
// is flat instead: every block is a join of its loop's header, or of the entry.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "backend-vulkan/codegen/passes.hpp"

namespace tuff::vulkan {

using namespace llvm;

namespace {

/// The blocks that paths arriving at some point are still bound for.
using Destinations = SmallPtrSet<BasicBlock*, 4>;

struct Node {
  Value* condition = nullptr;
  SmallVector<BasicBlock*, 2> successors;
  SmallVector<BasicBlock*, 2> joins;  ///< Those that it immediately dominates, in topological order.
  SmallVector<AllocaInst*, 2> phis;
  AllocaInst* isBound = nullptr;  ///< Joins only.
  bool onlyReturns = false;
  BasicBlock* loopExit = nullptr;  ///< Loop headers only.
};

/// The loop being built, if any.
struct Scope {
  const Loop* loop = nullptr;
  BasicBlock* merge = nullptr;
};

/// Vulkan allows more, but lavapipe goes wrong from 80 levels on. An unrolled search has one for each element.
bool nestsTooDeeply(Function& function, const DominatorTree& dominators) {
  constexpr unsigned maxDepth = 64;
  const PostDominatorTree postDominators(function);
  const ReversePostOrderTraversal<Function*> order(&function);
  DenseMap<const BasicBlock*, unsigned> depths;
  for (const BasicBlock* block : drop_begin(order)) {
    const BasicBlock* parent = dominators[block]->getIDom()->getBlock();
    const unsigned depth = depths.lookup(parent) + (postDominators.dominates(block, parent) ? 0 : 1);
    if (depth > maxDepth) return true;
    depths[block] = depth;
  }
  return false;
}

class Structurizer {
 public:
  explicit Structurizer(Function& function)
      : function_(function),
        dominators_(function),
        loops_(dominators_),
        isFlat_(nestsTooDeeply(function, dominators_)),
        builder_(function.getContext()) {}

  Constructs run() {
    dismantle();
    builder_.SetInsertPoint(&function_.getEntryBlock());
    placeCode(&function_.getEntryBlock(), {});
    for (BasicBlock& block : make_early_inc_range(function_))
      if (block.empty()) block.eraseFromParent();
    dominators_.recalculate(function_);
    for (Instruction* value : isFlat_ ? instructionsOf(function_) : std::vector<Instruction*>())
      if (any_of(value->uses(), [&](const Use& use) { return !dominators_.dominates(value, use); }))
        DemoteRegToStack(*value);
    PromoteMemToReg(instructionsOf<AllocaInst>(function_), dominators_);
    return std::move(constructs_);
  }

 private:
  /// The block after whose branch `block` is placed as a join, or null if it is none.
  BasicBlock* ownerOfJoin(BasicBlock* block) {
    const Loop* loop = loops_.getLoopFor(block);
    const bool isHeader = loops_.isLoopHeader(block);
    if (isFlat_ && !block->isEntryBlock()) {
      const Loop* scope = isHeader ? loop->getParentLoop() : loop;
      return scope ? scope->getHeader() : &function_.getEntryBlock();
    }
    if (isHeader || !block->hasNPredecessorsOrMore(2) || nodes_[block].onlyReturns) return nullptr;
    BasicBlock* dominator = dominators_[block]->getIDom()->getBlock();
    return loops_.getLoopFor(dominator) == loop ? dominator : nullptr;
  }

  void dismantle() {
    const ReversePostOrderTraversal<Function*> order(&function_);
    for (BasicBlock* block : order) nodes_.try_emplace(block);
    for (BasicBlock* block : order) {
      Node& node = nodes_[block];
      node.onlyReturns = !isFlat_ && block->size() == 1 && succ_empty(block);
      while (auto* phi = dyn_cast<PHINode>(&block->front()))
        if (AllocaInst* variable = DemotePHIToStack(phi)) node.phis.push_back(variable);

      const Loop* loop = loops_.getLoopFor(block);
      if (loops_.isLoopHeader(block)) {
        node.loopExit = loop->getUniqueExitBlock();
        if (!node.loopExit && !loop->hasNoExitBlocks()) unsupported(*block->getTerminator());
      }
      if (BasicBlock* owner = ownerOfJoin(block)) {
        nodes_[owner].joins.push_back(block);
        node.isBound = new AllocaInst(builder_.getInt1Ty(), 0, "", function_.getEntryBlock().begin());
      }
    }
    for (BasicBlock* block : order) {
      Node& node = nodes_[block];
      node.successors.assign(succ_begin(block), succ_end(block));
      if (node.successors.size() == 2) node.condition = block->getTerminator()->getOperand(0);
      block->getTerminator()->eraseFromParent();
    }
  }

  BasicBlock* newBlock(const char* name) { return BasicBlock::Create(function_.getContext(), name, &function_); }
  [[nodiscard]] bool isReachable() const { return !builder_.GetInsertBlock()->getTerminator(); }

  /// Ends the current block with a branch to `block`, unless it has ended.
  void branchTo(BasicBlock* block) {
    if (isReachable()) builder_.CreateBr(block);
  }

  /// Makes `block` the next in the function, and the current one.
  void continueIn(BasicBlock* block) {
    branchTo(block);
    block->moveAfter(builder_.GetInsertBlock());
    builder_.SetInsertPoint(block);
    if (pred_empty(block)) builder_.CreateUnreachable();
  }

  void placeSelection(Value* condition, function_ref<void()> ifTrue, function_ref<void()> ifFalse) {
    BasicBlock* merge = newBlock("merge");
    const std::array arms{ifTrue ? newBlock("then") : merge, ifFalse ? newBlock("else") : merge};
    constructs_[builder_.GetInsertBlock()] = {.merge = merge};
    builder_.CreateCondBr(condition, arms[0], arms[1]);
    for (const auto [block, placeArm] : zip(arms, std::array{ifTrue, ifFalse})) {
      if (!placeArm) continue;
      continueIn(block);
      placeArm();
      branchTo(merge);
    }
    continueIn(merge);
  }

  /// Whether going there is a `return` or a `break`.
  bool leaves(BasicBlock* target, Scope scope) {
    return scope.loop ? !scope.loop->contains(target) : nodes_[target].onlyReturns;
  }

  Destinations follow(BasicBlock* target, Scope scope) {
    if (scope.loop && target == scope.loop->getHeader()) return {target};
    if (scope.loop && leaves(target, scope)) {
      builder_.CreateBr(scope.merge);
      return {};
    }
    if (nodes_[target].onlyReturns) {
      builder_.CreateRetVoid();
      return {};
    }
    if (nodes_[target].isBound) {
      builder_.CreateStore(builder_.getTrue(), nodes_[target].isBound);
      return {target};
    }
    return place(target, scope);
  }

  Destinations place(BasicBlock* block, Scope scope) {
    return loops_.isLoopHeader(block) ? placeLoop(block, scope) : placeBlock(block, scope);
  }

  Destinations placeLoop(BasicBlock* header, Scope outer) {
    BasicBlock* start = newBlock("loop");
    const Construct construct{.merge = newBlock("break"), .continueTarget = newBlock("continue")};
    constructs_[start] = construct;
    continueIn(start);
    placeBlock(header, {loops_.getLoopFor(header), construct.merge});
    continueIn(construct.continueTarget);
    builder_.CreateBr(start);
    continueIn(construct.merge);
    return nodes_[header].loopExit ? follow(nodes_[header].loopExit, outer) : Destinations();
  }

  Destinations placeBlock(BasicBlock* block, Scope scope) {
    continueIn(block);
    return placeCode(block, scope);
  }

  Destinations placeCode(BasicBlock* block, Scope scope) {
    const Node& node = nodes_[block];
    resetVariables(block);
    Destinations pending = placeBranch(node, scope);
    for (BasicBlock* join : node.joins) {
      const auto placeJoin = [&] {
        const Destinations further = place(join, scope);
        pending.insert(further.begin(), further.end());
      };
      pending.erase(join);
      if (pending.empty())
        placeJoin();
      else
        placeSelection(builder_.CreateLoad(builder_.getInt1Ty(), nodes_[join].isBound), placeJoin, nullptr);
    }
    return pending;
  }

  /// Otherwise a path that passes a join by would seem to carry its phis over from the previous iteration.
  void resetVariables(BasicBlock* block) {
    IRBuilder<> builder(block, block->getFirstNonPHIOrDbgOrAlloca());
    for (BasicBlock* join : nodes_[block].joins) {
      builder.CreateStore(builder.getFalse(), nodes_[join].isBound);
      for (AllocaInst* phi : nodes_[join].phis) builder.CreateStore(UndefValue::get(phi->getAllocatedType()), phi);
    }
  }

  Destinations placeBranch(const Node& node, Scope scope) {
    if (node.successors.empty()) {
      builder_.CreateRetVoid();
      return {};
    }
    if (!node.condition) return follow(node.successors[0], scope);

    Destinations pending;
    const auto take = [&](BasicBlock* target) {
      const Destinations further = follow(target, scope);
      pending.insert(further.begin(), further.end());
    };
    const auto ifTrue = [&] { take(node.successors[0]); };
    const auto ifFalse = [&] { take(node.successors[1]); };
    if (leaves(node.successors[0], scope)) {
      placeSelection(node.condition, ifTrue, nullptr);
      ifFalse();
    } else if (leaves(node.successors[1], scope)) {
      placeSelection(node.condition, nullptr, ifFalse);
      ifTrue();
    } else {
      placeSelection(node.condition, ifTrue, ifFalse);
    }
    return pending;
  }

  Function& function_;
  DominatorTree dominators_;
  LoopInfo loops_;
  bool isFlat_;
  IRBuilder<> builder_;
  DenseMap<BasicBlock*, Node> nodes_;
  Constructs constructs_;
};

}  // namespace

Constructs structurize(Function& function) { return Structurizer(function).run(); }

}  // namespace tuff::vulkan

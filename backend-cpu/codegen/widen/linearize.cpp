#include "backend-cpu/codegen/widen/linearize.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "backend-cpu/codegen/analysis/divergence.hpp"
#include "backend-cpu/codegen/primitives.hpp"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace tuff::cpu {
namespace {

using Node = Divergence::Node;

/// Up to this many instructions cost less to run than to test for.
constexpr unsigned maxUntestedInstructions = 12;

/// The edges into a meeting point only note who is coming, and with which values for its phis. The gang then goes on
/// to the gate of the next meeting point in preorder, which lets it in if anyone is waiting there.
class Linearizer {
 public:
  Linearizer(Function& function, const Gang& gang)
      : function_(function), divergence_(function, Lattice::ofGang(gang)), builder_(function.getContext()) {}

  void run() {
    states_.resize(divergence_.preorder().size());
    if (none_of(divergence_.preorder(), [](const Node* node) { return node->isMeetingPoint; })) return;
    createGates();
    for (const Node* node : divergence_.preorder()) {
      enter(*node);
      leave(*node);
    }
    for (const auto& [phi, variable] : phiVariables_) {
      builder_.SetInsertPoint(node(phi->getParent()).gate->getTerminator());
      replaceAndErase(phi, builder_.CreateLoad(phi->getType(), variable));
    }
    promoteVariables();
  }

 private:
  struct State {
    BasicBlock* gate = nullptr;
    BasicBlock* afterBlock = nullptr;    ///< Where the gang goes when the block has sent nobody on directly.
    BasicBlock* afterSubtree = nullptr;  ///< Where it goes when it skips the block.
    AllocaInst* arrivals = nullptr;
    Value* mask = nullptr;
    bool branchDiverges = false;
  };

  State& state(const Node& node) { return states_[node.index]; }
  State& node(const BasicBlock* block) { return state(divergence_.node(block)); }

  BasicBlock* createBlock(const Twine& name, BasicBlock* before) {
    return BasicBlock::Create(function_.getContext(), name, &function_, before);
  }

  /// A variable that is reset whenever the gang enters `scope`.
  AllocaInst* createVariable(Value* initial, BasicBlock* scope, const Twine& name) {
    builder_.SetInsertPoint(function_.getEntryBlock().begin());
    AllocaInst* variable = builder_.CreateAlloca(initial->getType(), nullptr, name);
    builder_.SetInsertPoint(scope->getTerminator());
    builder_.CreateStore(initial, variable);
    variables_.push_back(variable);
    return variable;
  }

  void createGates() {
    // Reached only if all work-items are lost in endless loops.
    states_.front().afterSubtree = createBlock("nobody.left", nullptr);
    ReturnInst::Create(function_.getContext(), states_.front().afterSubtree);
    for (const Node* parent : divergence_.preorder()) {
      state(*parent).branchDiverges = divergence_.hasDivergentBranch(parent->block);
      BasicBlock* next = state(*parent).afterSubtree;
      for (const Node* child : reverse(parent->children)) {
        state(*child).afterSubtree = next;
        if (!child->isMeetingPoint) continue;
        next = state(*child).gate = createBlock(child->block->getName() + ".gate", child->block);
        if (child->hasOwnMask) state(*child).arrivals = createVariable(builder_.getFalse(), parent->block, "arrivals");
        for (PHINode& phi : child->block->phis())
          phiVariables_[&phi] = createVariable(PoisonValue::get(phi.getType()), parent->block, phi.getName());
      }
      state(*parent).afterBlock = next;
    }
  }

  [[nodiscard]] bool isHarmless(const Node& node) const {
    const BasicBlock* target = node.block->getSingleSuccessor();
    if (!node.children.empty() || target == nullptr || !divergence_.node(target).isMeetingPoint) return false;
    const auto body = make_range(node.block->getFirstNonPHIIt(), node.block->getTerminator()->getIterator());
    return hasNItemsOrLess(body, maxUntestedInstructions) && all_of(body, [](const Instruction& instruction) {
             return isSafeToSpeculativelyExecute(&instruction) && !instruction.mayReadFromMemory() &&
                    !instruction.isIntDivRem() && instruction.getOpcode() != Instruction::FDiv;
           });
  }

  void enter(const Node& node) {
    State& own = state(node);
    own.mask = node.parent != nullptr ? state(*node.parent).mask : builder_.getTrue();
    if (own.gate != nullptr) {
      builder_.SetInsertPoint(own.gate);
      if (node.hasOwnMask) own.mask = builder_.CreateLoad(builder_.getInt1Ty(), own.arrivals);
      if (node.hasOwnMask && !isHarmless(node))
        builder_.CreateCondBr(createPrimitive(builder_, Primitive::Any, own.mask), node.block, own.afterSubtree);
      else
        builder_.CreateBr(node.block);
    } else if (node.hasOwnMask) {
      own.arrivals = createVariable(own.mask, node.parent->block, "looping");
      builder_.SetInsertPoint(node.block->getFirstInsertionPt());
      own.mask = builder_.CreateLoad(builder_.getInt1Ty(), own.arrivals);
    }
    if (node.maskOwner == nullptr) return;
    builder_.SetInsertPoint(node.block->getFirstInsertionPt());
    if (own.gate == nullptr && node.hasOwnMask) builder_.SetInsertPoint(cast<Instruction>(own.mask)->getNextNode());
    createPrimitive(builder_, Primitive::Mask, own.mask);
  }

  void leave(const Node& source) {
    auto* branch = dyn_cast<BranchInst>(source.block->getTerminator());
    if (branch == nullptr) return;
    const State& own = state(source);
    if (own.branchDiverges) {
      builder_.SetInsertPoint(branch);
      noteArrival(source, branch->getSuccessor(0), branch->getCondition());
      noteArrival(source, branch->getSuccessor(1), builder_.CreateNot(branch->getCondition()));
      ReplaceInstWithInst(branch, BranchInst::Create(own.afterBlock));
      return;
    }
    for (unsigned side = 0; side < branch->getNumSuccessors(); ++side) {
      BasicBlock* target = branch->getSuccessor(side);
      const Node& targetNode = divergence_.node(target);
      builder_.SetInsertPoint(branch);
      if (targetNode.index <= source.index && targetNode.hasOwnMask)
        builder_.CreateStore(own.mask, node(target).arrivals);
      if (!targetNode.isMeetingPoint) continue;
      branch->setSuccessor(side, own.afterBlock);
      if (branch->isConditional()) {
        branch->setSuccessor(side, createBlock("edge", source.block->getNextNode()));
        builder_.SetInsertPoint(BranchInst::Create(own.afterBlock, branch->getSuccessor(side)));
      }
      noteArrival(source, target, nullptr);
    }
  }

  /// `condition` picks the work-items that take the edge; null stands for all.
  void noteArrival(const Node& source, BasicBlock* target, Value* condition) {
    Value* mask = state(source).mask;
    if (AllocaInst* arrivals = node(target).arrivals) {
      Value* taking = condition != nullptr ? builder_.CreateLogicalAnd(mask, condition) : mask;
      builder_.CreateStore(builder_.CreateOr(builder_.CreateLoad(builder_.getInt1Ty(), arrivals), taking), arrivals);
    }
    // The block's mask serves for phis: a work-item that comes by a later edge has its value set again.
    const bool othersMayWait = source.maskOwner != divergence_.node(target).parent->maskOwner;
    for (PHINode& phi : target->phis()) {
      AllocaInst* variable = phiVariables_[&phi];
      Value* value = phi.getIncomingValueForBlock(source.block);
      if (othersMayWait) value = builder_.CreateSelect(mask, value, builder_.CreateLoad(phi.getType(), variable));
      builder_.CreateStore(value, variable);
    }
  }

  void promoteVariables() {
    EliminateUnreachableBlocks(function_);
    // Each variable lives in a small part of the function, whereas PromoteMemToReg would search all that follows it.
    for (AllocaInst* variable : variables_) {
      const SmallVector<Instruction*> accesses(
          map_range(variable->users(), [](User* user) { return cast<Instruction>(user); }));
      SSAUpdater updater;
      LoadAndStorePromoter(accesses, updater, variable->getName()).run(accesses);
      variable->eraseFromParent();
    }
    for (Instruction& instruction : make_early_inc_range(instructions(function_))) {
      Value* kept = nullptr;
      if (match(&instruction, m_Select(m_Value(), m_Value(kept), m_Poison())) ||
          match(&instruction, m_Select(m_One(), m_Value(kept), m_Value())) ||
          match(&instruction, m_Or(m_Zero(), m_Value(kept))))
        replaceAndErase(&instruction, kept);
    }
  }

  Function& function_;
  const Divergence divergence_;
  IRBuilder<> builder_;
  std::vector<State> states_;
  SmallVector<AllocaInst*> variables_;
  MapVector<PHINode*, AllocaInst*> phiVariables_;
};

}  // namespace

void linearize(Function& function, const Gang& gang) { Linearizer(function, gang).run(); }

}  // namespace tuff::cpu

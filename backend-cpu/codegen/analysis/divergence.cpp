#include "backend-cpu/codegen/analysis/divergence.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace tuff::cpu {

Divergence::Divergence(Function& function, const Lattice& lattice)
    : dominators_(function), loops_(dominators_), shapes_(lattice) {
  buildTree(function);
  findCertainNodes();
  for (bool changed = true; changed;) {
    changed = false;
    for (Node* node : preorder_) {
      changed |= updateMask(*node);
      for (const Instruction& instruction : *node->block) changed |= shapes_.update(instruction, node->isMeetingPoint);
    }
  }
}

void Divergence::buildTree(Function& function) {
  nodes_.reserve(function.size());
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
    Node& node = nodes_.emplace_back(Node{.block = block});
    nodeOf_[block] = &node;
    if (block->isEntryBlock()) continue;
    BasicBlock* parent = dominators_[block]->getIDom()->getBlock();
    for (const Loop* loop = loops_[parent]; loop != nullptr && !loop->contains(block); loop = loop->getParentLoop())
      parent = loop->getLoopPreheader();
    node.parent = nodeOf_[parent];
    node.parent->children.push_back(&node);
  }
  for (SmallVector<Node*> stack{&nodes_.front()}; !stack.empty();) {
    Node* node = stack.pop_back_val();
    node->index = preorder_.size();
    preorder_.push_back(node);
    append_range(stack, reverse(node->children));
  }
}

/// A child is certain if no edge from the parent, or from under an earlier child, leads past it.
void Divergence::findCertainNodes() {
  std::vector<unsigned> furthestTarget(preorder_.size());
  for (const Node* parent : reverse(preorder_)) {
    unsigned furthest = succ_empty(parent->block) ? UINT_MAX : 0;
    for (const BasicBlock* target : successors(parent->block)) furthest = std::max(furthest, node(target).index);
    for (Node* child : parent->children) {
      child->isCertain = furthest <= child->index;
      furthest = std::max(furthest, furthestTarget[child->index]);
    }
    furthestTarget[parent->index] = furthest;
  }
}

bool Divergence::hasDivergentBranch(const BasicBlock* block) const {
  const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
  return branch != nullptr && branch->isConditional() && !shapes_.exact(branch->getCondition()).isUniform();
}

/// Whether an edge from `source` is taken by all the work-items that are at `ancestor`, or by none.
bool Divergence::leavesTogether(const BasicBlock* source, const Node& ancestor) const {
  return node(source).maskOwner == ancestor.maskOwner && !hasDivergentBranch(source);
}

bool Divergence::updateMask(Node& node) {
  if (node.parent == nullptr) return false;
  const std::tuple before{node.isMeetingPoint, node.maskOwner};
  if (loops_.isLoopHeader(node.block)) {
    SmallVector<BasicBlock*> exiting;
    loops_[node.block]->getExitingBlocks(exiting);
    // The body's masks are those of the previous round, so they are compared with the header's of that round.
    node.hasOwnMask |= any_of(exiting, [&](const BasicBlock* source) { return !leavesTogether(source, node); });
  } else {
    node.isMeetingPoint |= any_of(predecessors(node.block),
                                  [&](const BasicBlock* source) { return !leavesTogether(source, *node.parent); });
    node.hasOwnMask = node.isMeetingPoint && !node.isCertain;
  }
  node.maskOwner = node.hasOwnMask ? &node : node.parent->maskOwner;
  return before != std::tuple{node.isMeetingPoint, node.maskOwner};
}

}  // namespace tuff::cpu

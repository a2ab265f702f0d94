#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <vector>

#include "backend-cpu/codegen/analysis/shapes.hpp"

namespace tuff::cpu {

/// Where work-items part and meet again, and the shapes that follow from that.
///
/// Blocks form a tree: the dominator tree, except that a loop's exits hang under its preheader. With children in
/// topological order, its preorder is an order in which a gang can visit all blocks, and a subtree is what it can skip.
class Divergence {
 public:
  struct Node {
    llvm::BasicBlock* block = nullptr;
    Node* parent = nullptr;
    llvm::SmallVector<Node*, 2> children;
    unsigned index = 0;  ///< In preorder.
    /// Every work-item that enters the parent comes here.
    bool isCertain = false;
    /// Work-items may arrive by several edges, or in several iterations of a loop, and must wait for each other.
    bool isMeetingPoint = false;
    /// Only some of the parent's work-items may be here: a meeting point that is not certain, or the header of a loop
    /// that work-items leave at different times.
    bool hasOwnMask = false;
    const Node* maskOwner = nullptr;  ///< The nearest node with its own mask, from here up; null if none.
  };

  Divergence(llvm::Function& function, const Lattice& lattice);

  [[nodiscard]] const Shapes& shapes() const { return shapes_; }
  [[nodiscard]] const llvm::LoopInfo& loops() const { return loops_; }
  [[nodiscard]] llvm::ArrayRef<Node*> preorder() const { return preorder_; }
  [[nodiscard]] const Node& node(const llvm::BasicBlock* block) const { return *nodeOf_.lookup(block); }
  [[nodiscard]] bool hasDivergentBranch(const llvm::BasicBlock* block) const;

 private:
  void buildTree(llvm::Function& function);
  void findCertainNodes();
  bool updateMask(Node& node);
  [[nodiscard]] bool leavesTogether(const llvm::BasicBlock* source, const Node& ancestor) const;

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  Shapes shapes_;
  std::vector<Node> nodes_;
  std::vector<Node*> preorder_;
  llvm::DenseMap<const llvm::BasicBlock*, Node*> nodeOf_;
};

}  // namespace tuff::cpu

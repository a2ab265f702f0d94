#include "backend-cpu/codegen/prepare/widen_indices.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

#include "backend-cpu/codegen/analysis/divergence.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

constexpr unsigned maxDepth = 24;

bool keepsValueWhenExtended(const BinaryOperator& operation, bool isSigned) {
  if (const auto* sum = dyn_cast<PossiblyDisjointInst>(&operation)) return sum->isDisjoint();
  if (!isa<OverflowingBinaryOperator>(operation)) return false;
  if (operation.getOpcode() == Instruction::Shl && !isa<Constant>(operation.getOperand(1))) return false;
  return isSigned ? operation.hasNoSignedWrap() : operation.hasNoUnsignedWrap();
}

class IndexWidener {
 public:
  IndexWidener(Function& function, const Shapes& shapes)
      : function_(function), shapes_(shapes), builder_(function.getContext()) {}

  /// The extension of `value`, placed right after it so that all its users can share it.
  Value* extend(Value* value, bool isSigned, unsigned depth = 0) {
    if (Value* known = extended_.lookup({value, isSigned})) return known;
    auto* operation = dyn_cast<BinaryOperator>(value);
    const bool distributes = operation != nullptr && depth < maxDepth && !shapes_.exact(value).isUniform() &&
                             keepsValueWhenExtended(*operation, isSigned);
    Value* result = nullptr;
    if (distributes) {
      Value* left = extend(operation->getOperand(0), isSigned, depth + 1);
      Value* right = extend(operation->getOperand(1), isSigned, depth + 1);
      moveAfter(value);
      result = builder_.CreateBinOp(
          operation->getOpcode() == Instruction::Or ? Instruction::Add : operation->getOpcode(), left, right);
    } else {
      moveAfter(value);
      result = untruncated(value, isSigned);
      if (result == nullptr) result = builder_.CreateIntCast(value, builder_.getInt64Ty(), isSigned);
    }
    return extended_[{value, isSigned}] = result;
  }

 private:
  void moveAfter(Value* value) {
    auto* instruction = dyn_cast<Instruction>(value);
    builder_.SetInsertPoint(instruction != nullptr ? *instruction->getInsertionPointAfterDef()
                                                   : function_.getEntryBlock().begin());
  }

  Value* untruncated(Value* value, bool isSigned) const {
    const auto* truncation = dyn_cast<TruncInst>(value);
    if (truncation == nullptr || !truncation->getSrcTy()->isIntegerTy(64)) return nullptr;
    Value* source = truncation->getOperand(0);
    const unsigned bits = isSigned ? ComputeMaxSignificantBits(source, function_.getDataLayout())
                                   : computeKnownBits(source, function_.getDataLayout()).countMaxActiveBits();
    return bits <= value->getType()->getIntegerBitWidth() ? source : nullptr;
  }

  Function& function_;
  const Shapes& shapes_;
  IRBuilder<> builder_;
  DenseMap<std::pair<Value*, unsigned>, Value*> extended_;
};

}  // namespace

void widenIndices(Function& function, const Gang& gang) {
  const Divergence divergence(function, Lattice::ofGang(gang));
  SmallVector<Instruction*> extensions;
  for (Instruction& instruction : instructions(function)) {
    if (!isa<SExtInst, ZExtInst>(instruction) || !instruction.getType()->isIntegerTy(64)) continue;
    const Shape shape = divergence.shapes().likely(instruction.getOperand(0));
    if ((shape[Lanes] && !shape.isUniform()) || shape[Rows].value_or(0) != 0) extensions.push_back(&instruction);
  }
  IndexWidener widener(function, divergence.shapes());
  SmallVector<WeakTrackingVH> targets;
  for (Instruction* extension : extensions)
    targets.emplace_back(widener.extend(extension->getOperand(0), isa<SExtInst>(extension) || extension->hasNonNeg()));
  for (const auto [extension, target] : zip_equal(extensions, targets)) extension->replaceAllUsesWith(target);
  SmallVector<WeakTrackingVH> unused(extensions.begin(), extensions.end());
  RecursivelyDeleteTriviallyDeadInstructions(unused);
}

}  // namespace tuff::cpu

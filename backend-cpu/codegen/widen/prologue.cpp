#include "backend-cpu/codegen/widen/prologue.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "backend-cpu/codegen/analysis/divergence.hpp"
#include "backend-cpu/codegen/primitives.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

class Prologue {
 public:
  Prologue(Function& function, const Gang& gang) : gang_(gang), divergence_(function, Lattice::ofGang(gang)) {
    for (Instruction& instruction : function.getEntryBlock()) {
      // Until the assumptions have been tested, they could send a load that differs between work-items anywhere.
      const bool mustWait = instruction.mayReadFromMemory() && !divergence_.shapes().exact(&instruction).isUniform();
      const bool isLast = instruction.mayHaveSideEffects() || instruction.isTerminator();
      if (end_ == nullptr && (isLast || mustWait)) end_ = &instruction;
      if (isLast) break;
      if (!mustWait) early_.insert(&instruction);
    }
  }

  bool run() {
    SmallVector<Instruction*> assumed;
    for (const Divergence::Node* node : divergence_.preorder())
      for (Instruction& instruction : *node->block) {
        if (!isAvailable(instruction)) continue;
        available_.insert(&instruction);
        if (rangesWidely(instruction)) wideRanging_.insert(&instruction);
        if (!isWorthAssuming(instruction)) continue;
        markAssumed(instruction);
        assumed.push_back(&instruction);
      }
    if (assumed.empty()) return false;
    for (Instruction* instruction : assumed) hoist(instruction);
    IRBuilder<> builder(end_);
    createPrimitive(builder, Primitive::Commit);
    return true;
  }

 private:
  [[nodiscard]] bool isInPrologue(const Instruction& instruction) const {
    return instruction.getParent() == end_->getParent() && instruction.comesBefore(end_);
  }

  [[nodiscard]] bool isAvailable(const Instruction& instruction) const {
    if (isInPrologue(instruction)) return true;
    // The widener makes any division safe that is not uniform.
    const bool isSafe = isSafeToSpeculativelyExecute(&instruction) || primitiveOf(&instruction) ||
                        (instruction.isIntDivRem() && divergence_.shapes().guess(&instruction));
    return (early_.contains(&instruction) || (isSafe && !instruction.mayReadOrWriteMemory())) &&
           all_of(instruction.operand_values(),
                  [&](const Value* operand) { return !isa<Instruction>(operand) || available_.contains(operand); });
  }

  /// Whether a value takes so many values over a launch that few gangs straddle any one of them.
  [[nodiscard]] bool rangesWidely(const Instruction& instruction) const {
    if (isPrimitive(&instruction, Primitive::GlobalId) || isPrimitive(&instruction, Primitive::GroupId)) return true;
    if (is_contained({Instruction::And, Instruction::URem, Instruction::SRem}, instruction.getOpcode()))
      if (const auto* limit = dyn_cast<ConstantInt>(instruction.getOperand(1)))
        if (limit->getValue().ult(4 * gang_.width() - 1)) return false;
    return any_of(instruction.operand_values(), [&](const Value* operand) { return wideRanging_.contains(operand); });
  }

  /// Whether a value is uniform within a vector, and steps evenly from one vector or row to the next.
  [[nodiscard]] bool stepsBetweenParts(const Value* value) const {
    const Shape shape = divergence_.shapes().likely(value);
    return shape.isUniform(Lanes) && shape[Vectors] && shape[Rows];
  }

  [[nodiscard]] bool isWorthAssuming(const Instruction& instruction) const {
    const Shapes& shapes = divergence_.shapes();
    const std::optional<Guess> guess = shapes.guess(&instruction);
    if (!guess) {
      const auto isStepping = [&](const Value* operand) { return !shapes.likely(operand).isUniform(); };
      return isa<ICmpInst>(instruction) &&
             all_of(instruction.operand_values(),
                    [&](const Value* operand) {
                      return stepsBetweenParts(operand) && (!isStepping(operand) || wideRanging_.contains(operand));
                    }) &&
             any_of(instruction.operand_values(), isStepping);
    }
    if (const auto* select = dyn_cast<SelectInst>(&instruction))
      return shapes.isConditional(select->getCondition()) && wideRanging_.contains(select->getCondition());
    const bool hasKnownPeriod = isa<BinaryOperator>(instruction) && isa<Constant>(instruction.getOperand(1));
    return isa<CastInst>(instruction) || hasKnownPeriod ||
           wideRanging_.contains(instruction.getOperand(guess->operand));
  }

  void hoist(Value* value) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr || isInPrologue(*instruction)) return;
    for (Value* operand : instruction->operand_values()) hoist(operand);
    instruction->moveBefore(*end_->getParent(), end_->getIterator());
  }

  const Gang gang_;
  const Divergence divergence_;
  Instruction* end_ = nullptr;
  SmallPtrSet<const Value*, 8> early_;  ///< Run by every work-item before it has any effect.
  SmallPtrSet<const Value*, 32> available_;
  SmallPtrSet<const Value*, 32> wideRanging_;
};

}  // namespace

bool assumeTypicalGang(Function& function, const Gang& gang) { return Prologue(function, gang).run(); }

}  // namespace tuff::cpu

#include "backend-cpu/codegen/widen/widen.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include <numeric>

#include "backend-cpu/codegen/primitives.hpp"
#include "backend-cpu/codegen/widen/guess_checks.hpp"
#include "backend-cpu/codegen/widen/memory.hpp"
#include "backend-cpu/codegen/widen/per_lane.hpp"
#include "backend-cpu/codegen/widen/sub_groups.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

class Widener {
 public:
  Widener(Function& source, const Gang& gang, FunctionAnalysisManager& analyses, unsigned leastPermutedElement)
      : source_(source),
        shapes_(source, Lattice::ofGang(gang)),
        groups_(source, shapes_, analyses),
        target_(analyses.getResult<TargetIRAnalysis>(source)),
        builder_(source.getContext()),
        values_(gang, shapes_, builder_, target_.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector) / 8),
        lookups_(values_, analyses, leastPermutedElement) {}

  Function* run() {
    auto* type = FunctionType::get(builder_.getInt1Ty(), source_.getFunctionType()->params(), false);
    Function* result =
        Function::Create(type, Function::InternalLinkage, source_.getName() + ".gang", source_.getParent());
    for (Argument& parameter : source_.args()) values_.setScalar(&parameter, {}, result->getArg(parameter.getArgNo()));

    const ReversePostOrderTraversal<Function*> order(&source_);
    for (BasicBlock* block : order) {
      blocks_[block] = BasicBlock::Create(source_.getContext(), block->getName(), result);
      builder_.SetInsertPoint(blocks_[block]);
      for (PHINode& phi : block->phis()) createPhis(phi);
    }
    for (BasicBlock* block : order) {
      builder_.SetInsertPoint(blocks_[block]);
      values_.beginBlock(nullptr);
      for (Instruction& instruction : make_range(block->getFirstNonPHIIt(), block->end())) visit(instruction);
    }
    return result;
  }

 private:
  /// Calls `visit` with each form that a phi has, and a way to get the same form of an incoming value.
  void forEachForm(PHINode& phi,
                   function_ref<void(Type*, function_ref<Value*(Value*)>, function_ref<void(Value*)>)> visit) {
    if (shapes_.likely(&phi)[Lanes])
      for (const Part part : values_.independentParts(shapes_.likely(&phi)))
        visit(
            phi.getType(), [&](Value* incoming) { return values_.scalar(incoming, part); },
            [&](Value* form) { values_.setScalar(&phi, part, form); });
    if (!shapes_.exact(&phi)[Lanes])
      for (const Part part : values_.packedParts(phi))
        visit(
            values_.vectorType(phi.getType(), part.packedRows),
            [&](Value* incoming) { return values_.vector(incoming, part); },
            [&](Value* form) { values_.setVector(&phi, part, form); });
    if (shapes_.isConditional(&phi))
      visit(
          builder_.getInt1Ty(), [&](Value* incoming) { return values_.flag(incoming); },
          [&](Value* form) { values_.setFlag(&phi, form); });
  }

  void createPhis(PHINode& phi) {
    forEachForm(phi, [&](Type* type, auto /*formOf*/, auto define) {
      define(phis_[phi.getParent()].emplace_back(builder_.CreatePHI(type, phi.getNumIncomingValues(), phi.getName())));
    });
  }

  void visitTerminator(Instruction& terminator) {
    auto* branch = dyn_cast<BranchInst>(&terminator);
    if (branch == nullptr) {
      builder_.CreateRet(builder_.getTrue());
      return;
    }
    SmallVector<std::pair<PHINode*, Value*>> incomings;
    for (BasicBlock* target : successors(branch)) {
      auto* next = phis_[target].begin();
      for (PHINode& phi : target->phis())
        forEachForm(phi, [&](Type* /*type*/, auto formOf, auto /*define*/) {
          incomings.emplace_back(*next++, formOf(phi.getIncomingValueForBlock(branch->getParent())));
        });
    }
    for (const auto& [phi, value] : incomings) phi->addIncoming(value, builder_.GetInsertBlock());
    if (branch->isUnconditional())
      builder_.CreateBr(blocks_[branch->getSuccessor(0)]);
    else
      builder_.CreateCondBr(values_.scalar(branch->getCondition(), {}), blocks_[branch->getSuccessor(0)],
                            blocks_[branch->getSuccessor(1)], branch->getMetadata(LLVMContext::MD_prof));
  }

  void visit(Instruction& instruction) {
    builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
    if (instruction.isTerminator()) return visitTerminator(instruction);
    if (const std::optional<Primitive> primitive = primitiveOf(&instruction)) {
      if (primitive == Primitive::Mask) return values_.beginBlock(instruction.getOperand(0));
      if (primitive == Primitive::Any) return values_.setScalar(&instruction, {}, any(instruction.getOperand(0)));
      if (primitive == Primitive::Commit) return commit();
      if (primitive == Primitive::Barrier || primitive == Primitive::SubGroupBarrier) return;
      if (primitive >= Primitive::SubGroupBallot && primitive <= Primitive::SubGroupCombine)
        return widenSubGroupCall(values_, cast<CallInst>(instruction));
      return visitPure(instruction);
    }
    if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction))
      if (intrinsic->isAssumeLikeIntrinsic() && intrinsic->use_empty()) return;
    if (isa<LoadInst, StoreInst>(instruction) && canWidenAccess(shapes_, instruction)) return visitAccess(instruction);
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction); update != nullptr && combineAtomics(values_, *update))
      return;
    if (isa<FenceInst>(instruction))
      builder_.Insert(instruction.clone());
    else if (instruction.mayReadOrWriteMemory())
      runPerLane(values_, instruction);
    else
      visitPure(instruction);
  }

  void visitAccess(Instruction& access) {
    const AccessGroup* group = groups_.find(access);
    if (group == nullptr)
      widenAccess(values_, AccessGroup(access), target_, lookups_);
    else if (group->anchor == &access)
      widenAccess(values_, *group, target_, lookups_);
  }

  void visitPure(Instruction& instruction) {
    const Shape likely = shapes_.likely(&instruction);
    if (likely[Lanes]) {
      for (const Part part : values_.independentParts(likely))
        values_.setScalar(&instruction, part,
                          values_.createScalar(instruction, values_.scalarOperands(instruction, part)));
      noteChecks(instruction);
      return;
    }
    for (const Part part : values_.packedParts(instruction)) {
      Value* vector = values_.createVector(instruction, part);
      if (vector == nullptr) return runPerLane(values_, instruction);
      values_.setVector(&instruction, part, vector);
    }
  }

  void noteChecks(Instruction& instruction) {
    const std::optional<Guess> guess = shapes_.guess(&instruction);
    if (!shapes_.isConditional(&instruction)) {
      if (guess && isAssumed(instruction)) assumptions_.push_back(createGuessCheck(values_, instruction, *guess));
      return;
    }
    Values checks;
    if (guess) checks.push_back(builder_.CreateFreeze(createGuessCheck(values_, instruction, *guess)));
    for (Value* operand : instruction.operand_values())
      if (shapes_.isConditional(operand)) checks.push_back(values_.flag(operand));
    values_.setFlag(&instruction, builder_.CreateAnd(checks));
  }

  Value* any(Value* condition) {
    const Shape shape = shapes_.exact(condition);
    Values forms;
    for (const Part part : values_.distinctParts(shape))
      forms.push_back(shape[Lanes] ? values_.scalar(condition, part) : values_.vector(condition, part));
    return shape[Lanes] ? builder_.CreateOr(forms) : builder_.CreateOrReduce(builder_.CreateOr(forms));
  }

  void commit() {
    if (assumptions_.empty()) return;
    for (Value*& assumption : assumptions_) assumption = builder_.CreateFreeze(assumption);
    BasicBlock* declined = values_.createBlock("declined");
    BasicBlock* committed = values_.createBlock("committed");
    builder_.CreateCondBr(builder_.CreateAnd(assumptions_), committed, declined,
                          MDBuilder(source_.getContext()).createBranchWeights(20, 1));
    ReturnInst::Create(source_.getContext(), builder_.getFalse(), declined);
    builder_.SetInsertPoint(committed);
  }

  Function& source_;
  const Shapes shapes_;
  const AccessGroups groups_;
  const TargetTransformInfo& target_;
  IRBuilder<> builder_;
  GangValues values_;
  Lookups lookups_;
  DenseMap<const BasicBlock*, BasicBlock*> blocks_;
  DenseMap<const BasicBlock*, SmallVector<PHINode*>> phis_;
  Values assumptions_;
};

/// Reading part of an argument or a constant, such as a component of a vector, is the same for all lanes.
bool readsConstantPart(const Instruction& instruction) {
  return isa<ExtractElementInst, ExtractValueInst>(instruction) &&
         none_of(instruction.operand_values(), [](const Value* operand) { return isa<Instruction>(operand); });
}

bool fitsInLanes(const Instruction& instruction) {
  const auto isElement = [](Type* type) { return VectorType::isValidElementType(type); };
  if (readsConstantPart(instruction) && isElement(instruction.getType())) return true;
  Type* type = instruction.getType();
  const bool isResultPair =
      isa<AtomicCmpXchgInst, CallInst>(instruction) && type->isStructTy() && all_of(type->subtypes(), isElement) &&
      all_of(instruction.users(), [&](const User* user) {
        return isa<ExtractValueInst>(user) && cast<Instruction>(user)->getParent() == instruction.getParent();
      });
  if (!type->isVoidTy() && !isElement(type) && !isResultPair) return false;
  return none_of(instruction.operand_values(), [&](const Value* operand) {
    return operand->getType()->isVectorTy() ||
           (operand->getType()->isAggregateType() && !isa<ExtractValueInst>(instruction));
  });
}

}  // namespace

bool fitsInLanes(Function& function) {
  return all_of(instructions(function), [](const Instruction& instruction) { return fitsInLanes(instruction); });
}

unsigned packedRows(const Gang& gang, unsigned vectorBytes) {
  return gang.lanes == 1 ? 1 : std::gcd(gang.rows, std::max<unsigned>(1, vectorBytes / sizeof(float) / gang.lanes));
}

Function* widen(Function& function, const Gang& gang, FunctionAnalysisManager& analyses,
                unsigned leastPermutedElement) {
  analyses.invalidate(function, PreservedAnalyses::none());
  return Widener(function, gang, analyses, leastPermutedElement).run();
}

}  // namespace tuff::cpu

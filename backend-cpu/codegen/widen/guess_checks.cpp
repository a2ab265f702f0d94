#include "backend-cpu/codegen/widen/guess_checks.hpp"

#include <llvm/IR/IntrinsicInst.h>

#include "backend-cpu/codegen/analysis/shape_rules.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

bool readsAsSigned(const Instruction& instruction) {
  if (const auto* comparison = dyn_cast<ICmpInst>(&instruction)) return comparison->isSigned();
  if (const auto* extremum = dyn_cast<MinMaxIntrinsic>(&instruction)) return extremum->isSigned();
  return is_contained<unsigned>({Instruction::SExt, Instruction::AShr, Instruction::SDiv, Instruction::SRem},
                                instruction.getOpcode());
}

/// The strided operand runs from `least` to `greatest`, and the test looks at those two ends alone.
class SpanCheck {
 public:
  SpanCheck(GangValues& values, Instruction& instruction, const Guess& guess, Part part)
      : values_(values),
        builder_(values.builder),
        instruction_(instruction),
        guess_(guess),
        source_(values.shapes.likely(instruction.getOperand(guess.operand))),
        span_(spanOf(source_, values.shapes.lattice(), guess.spansVectors)),
        operands_(values.scalarOperands(instruction, part)) {
    Value* first = operands_[guess.operand];
    least_ = span_.least == 0 ? first : builder_.CreateAdd(first, constant(span_.least));
    greatest_ = span_.greatest == 0 ? first : builder_.CreateAdd(first, constant(span_.greatest));
  }

  Value* create() {
    if (instruction_.isBitwiseLogicOp()) return changingBitsAgree();
    if (const auto* comparison = dyn_cast<ICmpInst>(&instruction_); comparison != nullptr && comparison->isEquality())
      return builder_.CreateICmpUGT(builder_.CreateSub(other(), least_), constant(span_.length()));
    Value* isOrdered =
        builder_.CreateICmp(readsAsSigned(instruction_) ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE, least_, greatest_);
    return isa<CastInst>(instruction_) ? isOrdered : builder_.CreateAnd(isOrdered, endsAgree());
  }

 private:
  Value* constant(int64_t value) { return ConstantInt::getSigned(operands_[guess_.operand]->getType(), value); }
  Value* other() { return operands_[1 - guess_.operand]; }
  [[nodiscard]] int64_t resultLength() const {
    return spanOf(guess_.shape, values_.shapes.lattice(), guess_.spansVectors).length();
  }

  Value* resultAt(Value* end) {
    Values operands = operands_;
    operands[guess_.operand] = end;
    return values_.createScalar(instruction_, operands);
  }

  /// For an operation whose departure from the guess only grows along an ordered span.
  Value* endsAgree() {
    if (const auto* extremum = dyn_cast<MinMaxIntrinsic>(&instruction_)) {
      const CmpInst::Predicate wins = CmpInst::getNonStrictPredicate(extremum->getPredicate());
      return builder_.CreateICmp(wins, ICmpInst::isLE(wins) ? greatest_ : least_, other());
    }
    Value* atLeast = resultAt(least_);
    Value* difference = builder_.CreateSub(resultAt(greatest_), atLeast);
    return builder_.CreateICmpEQ(difference, ConstantInt::get(instruction_.getType(), resultLength()));
  }

  /// The bits that may change are those from the strides' lowest up to the highest in which the ends differ.
  Value* changingBitsAgree() {
    const uint64_t strides = *source_[Lanes] | (guess_.spansVectors ? *source_[Vectors] : 0);
    Value* differing = builder_.CreateOr(builder_.CreateXor(least_, greatest_), 1);
    Value* steadyTop = builder_.CreateBinaryIntrinsic(Intrinsic::ctlz, differing, builder_.getTrue());
    Value* changing = builder_.CreateAnd(builder_.CreateLShr(constant(-1), steadyTop), constant(strides | -strides));
    const bool mustKeep = instruction_.getOpcode() == Instruction::And && resultLength() != 0;
    return builder_.CreateIsNull(builder_.CreateAnd(changing, mustKeep ? builder_.CreateNot(other()) : other()));
  }

  GangValues& values_;
  IRBuilder<>& builder_;
  Instruction& instruction_;
  const Guess& guess_;
  const Shape source_;
  const Span span_;
  const Values operands_;
  Value* least_ = nullptr;
  Value* greatest_ = nullptr;
};

}  // namespace

Value* createGuessCheck(GangValues& values, Instruction& instruction, const Guess& guess) {
  IRBuilder<>& builder = values.builder;
  Values checks;
  if (auto* select = dyn_cast<SelectInst>(&instruction)) {
    for (const Part part : values.distinctParts(values.shapes.likely(select->getCondition())))
      checks.push_back(
          builder.CreateICmpEQ(values.scalar(select->getCondition(), part), builder.getInt1(guess.operand == 1)));
    return builder.CreateAnd(checks);
  }

  Shape tested;
  for (const Value* operand : instruction.operand_values())
    for (const Axis axis : {Vectors, Rows})
      if (!values.shapes.likely(operand).isUniform(axis)) tested[axis] = varying;
  if (guess.spansVectors) tested[Vectors] = 0;
  const bool hasSpan =
      guess.spansVectors || !values.shapes.likely(instruction.getOperand(guess.operand)).isUniform(Lanes);
  for (const Part part : values.distinctParts(tested)) {
    if (hasSpan) checks.push_back(SpanCheck(values, instruction, guess, part).create());
    if (isa<ICmpInst>(instruction) && guess.shape.isUniform() && (part.vector != 0 || part.row != 0)) {
      Value* outcome = values.createScalar(instruction, values.scalarOperands(instruction, part));
      checks.push_back(builder.CreateICmpEQ(outcome, values.scalar(&instruction, {})));
    }
  }
  return checks.empty() ? builder.getTrue() : builder.CreateAnd(checks);
}

}  // namespace tuff::cpu

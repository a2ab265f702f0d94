#include "backend-cpu/codegen/analysis/shape_rules.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "backend-cpu/codegen/analysis/racing_loads.hpp"
#include "backend-cpu/codegen/primitives.hpp"
#include "builtins/include/collective.h"
#include "support/llvm-releases/ir.hpp"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace tuff::cpu {
namespace {

/// Guesses are made only for strides whose spans are far from overflowing.
constexpr int64_t maxGuessedStride = int64_t{1} << 48;

Stride add(Stride left, Stride right) {
  return left && right ? Stride(static_cast<uint64_t>(*left) + static_cast<uint64_t>(*right)) : varying;
}

Stride scale(Stride stride, uint64_t factor) { return stride ? Stride(*stride * factor) : varying; }

const APInt* constantOperand(const Instruction& instruction, unsigned index) {
  const auto* constant = dyn_cast<ConstantInt>(instruction.getOperand(index));
  return constant != nullptr && constant->getBitWidth() <= 64 ? &constant->getValue() : nullptr;
}

Stride addressStride(const GetElementPtrInst& address, ArrayRef<Shape> operands, Axis axis) {
  Stride stride = operands[0][axis];
  unsigned operand = 1;
  for (auto index = gep_type_begin(address); index != gep_type_end(address); ++index, ++operand) {
    if (operands[operand].isUniform(axis)) continue;
    if (!index.getOperand()->getType()->isIntegerTy(64)) return varying;
    stride = add(stride, scale(operands[operand][axis], index.getSequentialElementStride(address.getDataLayout())));
  }
  return stride;
}

Stride deriveStride(const Instruction& instruction, ArrayRef<Shape> operands, Axis axis) {
  if (all_of(operands, [&](const Shape& shape) { return shape.isUniform(axis); })) return 0;
  const Stride first = operands[0][axis];
  switch (instruction.getOpcode()) {
    case Instruction::Add: return add(first, operands[1][axis]);
    case Instruction::Sub: return add(first, scale(operands[1][axis], -1));
    case Instruction::Or:
      return cast<PossiblyDisjointInst>(instruction).isDisjoint() ? add(first, operands[1][axis]) : varying;
    case Instruction::Xor: return match(instruction.getOperand(1), m_AllOnes()) ? scale(first, -1) : varying;
    case Instruction::Mul: {
      const APInt* factor = constantOperand(instruction, 1);
      return factor != nullptr ? scale(first, factor->getZExtValue()) : varying;
    }
    case Instruction::Shl: {
      const APInt* shift = constantOperand(instruction, 1);
      return shift != nullptr && shift->ult(64) ? scale(first, uint64_t{1} << shift->getZExtValue()) : varying;
    }
    case Instruction::IntToPtr:      return instruction.getOperand(0)->getType()->isIntegerTy(64) ? first : varying;
    case Instruction::Trunc:
    case Instruction::PtrToInt:
    case Instruction::AddrSpaceCast:
    case Instruction::Freeze:        return first;
    case Instruction::GetElementPtr: return addressStride(cast<GetElementPtrInst>(instruction), operands, axis);
    case Instruction::Select:        return first == 0 && operands[1][axis] == operands[2][axis] ? operands[1][axis] : varying;
    default:                         return varying;
  }
}

std::optional<Shape> shapeOfPrimitive(Primitive primitive, const Instruction& call, ArrayRef<Shape> operands,
                                      const Lattice& lattice) {
  const auto inGang = [&](const Shape& shape) { return lattice.isGang ? shape : allVarying; };
  const auto perSubGroup = [&](bool isShared) { return inGang({{isShared ? Stride(0) : varying, varying, varying}}); };
  switch (primitive) {
    case Primitive::GlobalId:
    case Primitive::LocalId:         return lattice.idShapes[dimensionOf(&call)];
    case Primitive::Any:             return Shape{};
    case Primitive::GangOrigin:      return inGang({});
    case Primitive::SubGroupId:      return inGang({{0, 1, 0}});
    case Primitive::SubGroupLocalId: return inGang({{1, 0, 0}});
    case Primitive::SubGroupBallot:  return perSubGroup(true);
    case Primitive::SubGroupShuffle: return perSubGroup(operands[1].isUniform(Lanes));
    case Primitive::SubGroupCombine:
      return perSubGroup(match(call.getOperand(3), m_SpecificInt(static_cast<unsigned>(CombinationKind::Reduce))) &&
                         match(call.getOperand(4), m_Zero()));
    default: return std::nullopt;
  }
}

/// Along a row, a guessed result either keeps its operand's stride, divided by `divisor`, or is uniform.
struct Expectation {
  bool staysStrided = true;
  int64_t divisor = 1;
  uint64_t period = UINT64_MAX;  ///< The guess fails at least once in this many consecutive values.
};

uint64_t lowestBit(const APInt& value) { return value.isZero() ? UINT64_MAX : uint64_t{1} << value.countr_zero(); }

bool looksLikeLowMask(const Value* mask) {
  const Value* source = nullptr;
  if (match(mask, m_ZExtOrSExt(m_Value(source)))) mask = source;
  return match(mask, m_Add(m_Value(), m_AllOnes())) || match(mask, m_Not(m_Shl(m_Value(), m_Value())));
}

Expectation expectOfAnd(const Value* mask, int64_t stride) {
  const auto* constant = dyn_cast<ConstantInt>(mask);
  if (constant == nullptr) return {.staysStrided = looksLikeLowMask(mask)};
  // Bits below the stride's lowest never change, so the mask may have any of them.
  const APInt steady = APInt::getLowBitsSet(constant->getBitWidth(), countr_zero(static_cast<uint64_t>(stride)));
  const uint64_t keptBelow = lowestBit(~(constant->getValue() | steady));
  const uint64_t droppedBelow = lowestBit(constant->getValue() & ~steady);
  return {.staysStrided = keptBelow > droppedBelow, .period = std::max(keptBelow, droppedBelow)};
}

/// `stride` is that of operand `strided` between neighbouring work-items.
std::optional<Expectation> expect(const Instruction& instruction, unsigned strided, int64_t stride) {
  if (isa<SExtInst, ZExtInst, MinMaxIntrinsic>(instruction)) return Expectation{};
  if (isa<ICmpInst>(instruction)) return Expectation{.staysStrided = false};
  if (!isa<BinaryOperator>(instruction) || (strided != 0 && !instruction.isCommutative())) return std::nullopt;
  const APInt* constant = constantOperand(instruction, 1 - strided);
  switch (instruction.getOpcode()) {
    case Instruction::And:  return expectOfAnd(instruction.getOperand(1 - strided), stride);
    case Instruction::Or:
    case Instruction::Xor:  return Expectation{.period = constant != nullptr ? lowestBit(*constant) : UINT64_MAX};
    case Instruction::LShr:
    case Instruction::AShr: {
      if (constant == nullptr) return Expectation{.staysStrided = false};
      const int64_t divisor = int64_t{1} << constant->getLimitedValue(62);
      if (stride % divisor == 0) return Expectation{.divisor = divisor};
      return Expectation{.staysStrided = false, .period = static_cast<uint64_t>(divisor)};
    }
    case Instruction::UDiv:
    case Instruction::SDiv:
    case Instruction::URem:
    case Instruction::SRem:
      return Expectation{.staysStrided = is_contained({Instruction::URem, Instruction::SRem}, instruction.getOpcode()),
                         .period = constant != nullptr ? constant->abs().getZExtValue() : UINT64_MAX};
    default: return std::nullopt;
  }
}

/// Whether a span is short enough to stay within a period most of the time. Gangs start at multiples of their width,
/// which suits a period that is a multiple of a power of two.
bool fitsPeriod(uint64_t length, uint64_t period) { return period % NextPowerOf2(length) == 0 || period / 4 > length; }

/// A select with a uniform condition, between a strided and a uniform value, is a clamp: the strided side wins.
std::optional<Guess> guessSelect(const Instruction& select, ArrayRef<Shape> operands, const Lattice& lattice) {
  const unsigned strided = operands[1].isUniform(Lanes) ? 2 : 1;
  if (!operands[0].isUniform(Lanes) || !operands[strided][Lanes] || !operands[3 - strided].isUniform(Lanes))
    return std::nullopt;
  Guess guess{deriveShape(select, operands, lattice), strided, true};
  guess.shape[Lanes] = operands[strided][Lanes];
  guess.shape[Vectors] = operands[strided][Vectors];
  return guess;
}

std::optional<Guess> guessAlongRow(const Instruction& instruction, ArrayRef<Shape> operands, const Lattice& lattice) {
  const Axis finest = lattice.extents[Lanes] > 1 ? Lanes : Vectors;
  const unsigned strided = operands[0].isUniform(finest) && operands.size() > 1 ? 1 : 0;
  const Shape& source = operands[strided];
  const Shape other = operands.size() > 1 ? operands[1 - strided] : Shape{};
  const Type* type = instruction.getOperand(strided)->getType();
  const auto isModest = [](Stride stride) {
    return stride && *stride > -maxGuessedStride && *stride < maxGuessedStride;
  };
  if (!type->isIntegerTy() || type->getIntegerBitWidth() > 64 || !isModest(source[finest]) ||
      source.isUniform(finest) || !other.isUniform(finest))
    return std::nullopt;
  const std::optional<Expectation> expected = expect(instruction, strided, *source[finest]);
  if (!expected) return std::nullopt;

  const auto fits = [&](bool spansVectors) {
    const uint64_t length = spanOf(source, lattice, spansVectors).length();
    return length < maxUIntN(type->getIntegerBitWidth()) / 2 && fitsPeriod(length, expected->period);
  };
  const bool spansVectors =
      isModest(source[Vectors]) && *source[Vectors] % expected->divisor == 0 && other.isUniform(Vectors) && fits(true);
  if (!spansVectors && (finest == Vectors || !fits(false))) return std::nullopt;

  Guess guess{deriveShape(instruction, operands, lattice), strided, spansVectors};
  guess.shape[Lanes] = expected->staysStrided ? *source[Lanes] / expected->divisor : 0;
  if (spansVectors) guess.shape[Vectors] = expected->staysStrided ? *source[Vectors] / expected->divisor : 0;
  return guess;
}

}  // namespace

bool hasVectorForm(const CallInst& call, ArrayRef<Shape> operands) {
  const Intrinsic::ID intrinsic = call.getIntrinsicID();
  if (intrinsic == Intrinsic::not_intrinsic)
    return call.getCalledOperand()->getName().starts_with("__tuff_elementwise_");
  for (unsigned index = 0; index < call.arg_size(); ++index)
    if (portable::staysScalar(intrinsic, index) && !operands[index].isUniform()) return false;
  return isTriviallyVectorizable(intrinsic) || isa<WithOverflowInst>(call);
}

Shape deriveShape(const Instruction& instruction, ArrayRef<Shape> operands, const Lattice& lattice) {
  if (const std::optional<Primitive> primitive = primitiveOf(&instruction))
    if (const std::optional<Shape> shape = shapeOfPrimitive(*primitive, instruction, operands, lattice)) return *shape;
  if (lattice.ignoresWrapping && isa<SExtInst, ZExtInst>(instruction)) return operands[0];
  // A variable is seen only before it is given its slots, which will mostly put neighbouring lanes side by side.
  if (isa<AllocaInst>(instruction)) return {{sizeof(float), varying, varying}};
  if (instruction.mayWriteToMemory() && !isa<LoadInst>(instruction)) return allVarying;
  // A gang loads once for all its work-items, but the gangs of a group load at different times.
  if (const auto* load = dyn_cast<LoadInst>(&instruction);
      load != nullptr && !lattice.isGang && (lattice.takesTurns || !load->isSimple() || mayRace(*load)))
    return allVarying;

  Shape shape;
  for (const Axis axis : allAxes) shape[axis] = deriveStride(instruction, operands, axis);
  return shape;
}

std::optional<Guess> guessShape(const Instruction& instruction, ArrayRef<Shape> operands, const Lattice& lattice,
                                bool assumed) {
  if (operands.empty()) return std::nullopt;
  if (isa<SelectInst>(instruction)) return guessSelect(instruction, operands, lattice);
  std::optional<Guess> guess = guessAlongRow(instruction, operands, lattice);
  if (!assumed || !isa<ICmpInst>(instruction)) return guess;
  if (guess) return Guess{{}, guess->operand, guess->spansVectors};
  const bool isUniformInVector = operands[0].isUniform(Lanes) && operands[1].isUniform(Lanes);
  return isUniformInVector ? std::optional(Guess{}) : std::nullopt;
}

Span spanOf(const Shape& shape, const Lattice& lattice, bool spansVectors) {
  Span span;
  for (const Axis axis : {Lanes, Vectors}) {
    if (axis == Vectors && !spansVectors) break;
    const int64_t reach = *shape[axis] * static_cast<int64_t>(lattice.extents[axis] - 1);
    (reach < 0 ? span.least : span.greatest) += reach;
  }
  return span;
}

}  // namespace tuff::cpu

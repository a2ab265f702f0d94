#include "backend-vulkan/codegen/emit/emit_arithmetic.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <spirv/unified1/GLSL.std.450.h>

#include "backend-vulkan/codegen/shader_ir.hpp"
#include "support/llvm-releases/ir.hpp"

namespace tuff::vulkan {

using namespace llvm;
using spv::Op;

namespace {

/// For the instructions that take the same operands in both languages.
std::optional<Op> counterpartOf(const Instruction& instruction) {
  const bool isLogic = instruction.getType()->isIntegerTy(1);
  switch (instruction.getOpcode()) {
    case Instruction::Add:    return Op::OpIAdd;
    case Instruction::Sub:    return Op::OpISub;
    case Instruction::Mul:    return Op::OpIMul;
    case Instruction::UDiv:   return Op::OpUDiv;
    case Instruction::SDiv:   return Op::OpSDiv;
    case Instruction::URem:   return Op::OpUMod;
    case Instruction::Shl:    return Op::OpShiftLeftLogical;
    case Instruction::LShr:   return Op::OpShiftRightLogical;
    case Instruction::AShr:   return Op::OpShiftRightArithmetic;
    case Instruction::And:    return isLogic ? Op::OpLogicalAnd : Op::OpBitwiseAnd;
    case Instruction::Or:     return isLogic ? Op::OpLogicalOr : Op::OpBitwiseOr;
    case Instruction::Xor:    return isLogic ? Op::OpLogicalNotEqual : Op::OpBitwiseXor;
    case Instruction::FNeg:   return Op::OpFNegate;
    case Instruction::FAdd:   return Op::OpFAdd;
    case Instruction::FSub:   return Op::OpFSub;
    case Instruction::FMul:   return Op::OpFMul;
    case Instruction::FDiv:   return Op::OpFDiv;
    case Instruction::Select: return Op::OpSelect;
    default:                  return std::nullopt;
  }
}

Op conversionFor(const CastInst& conversion) {
  switch (conversion.getOpcode()) {
    case Instruction::SExt:    return Op::OpSConvert;
    case Instruction::FPExt:
    case Instruction::FPTrunc: return Op::OpFConvert;
    case Instruction::FPToUI:  return Op::OpConvertFToU;
    case Instruction::FPToSI:  return Op::OpConvertFToS;
    case Instruction::UIToFP:  return Op::OpConvertUToF;
    case Instruction::SIToFP:  return Op::OpConvertSToF;
    case Instruction::BitCast: return Op::OpBitcast;
    default:                   return Op::OpUConvert;
  }
}

/// For floating point it takes only the predicates that drivers agree on: the ordered ones, and "not equal".
Op comparisonFor(CmpInst::Predicate predicate) {
  switch (predicate) {
    case CmpInst::ICMP_EQ:  return Op::OpIEqual;
    case CmpInst::ICMP_NE:  return Op::OpINotEqual;
    case CmpInst::ICMP_UGT: return Op::OpUGreaterThan;
    case CmpInst::ICMP_UGE: return Op::OpUGreaterThanEqual;
    case CmpInst::ICMP_ULT: return Op::OpULessThan;
    case CmpInst::ICMP_ULE: return Op::OpULessThanEqual;
    case CmpInst::ICMP_SGT: return Op::OpSGreaterThan;
    case CmpInst::ICMP_SGE: return Op::OpSGreaterThanEqual;
    case CmpInst::ICMP_SLT: return Op::OpSLessThan;
    case CmpInst::ICMP_SLE: return Op::OpSLessThanEqual;
    case CmpInst::FCMP_OEQ: return Op::OpFOrdEqual;
    case CmpInst::FCMP_OGT: return Op::OpFOrdGreaterThan;
    case CmpInst::FCMP_OGE: return Op::OpFOrdGreaterThanEqual;
    case CmpInst::FCMP_OLT: return Op::OpFOrdLessThan;
    case CmpInst::FCMP_OLE: return Op::OpFOrdLessThanEqual;
    default:                return Op::OpFUnordNotEqual;
  }
}

/// The instruction of GLSL.std.450 that takes the same operands.
GLSLstd450 extendedCounterpartOf(Intrinsic::ID intrinsic) {
  switch (intrinsic) {
    case Intrinsic::smin:      return GLSLstd450SMin;
    case Intrinsic::smax:      return GLSLstd450SMax;
    case Intrinsic::umin:      return GLSLstd450UMin;
    case Intrinsic::umax:      return GLSLstd450UMax;
    case Intrinsic::minnum:    return GLSLstd450NMin;
    case Intrinsic::maxnum:    return GLSLstd450NMax;
    case Intrinsic::fabs:      return GLSLstd450FAbs;
    case Intrinsic::floor:     return GLSLstd450Floor;
    case Intrinsic::ceil:      return GLSLstd450Ceil;
    case Intrinsic::trunc:     return GLSLstd450Trunc;
    case Intrinsic::nearbyint:
    case Intrinsic::rint:
    case Intrinsic::roundeven: return GLSLstd450RoundEven;
    case Intrinsic::sqrt:      return GLSLstd450Sqrt;
    case Intrinsic::fma:
    case Intrinsic::fmuladd:   return GLSLstd450Fma;
    case Intrinsic::exp:       return GLSLstd450Exp;
    case Intrinsic::exp2:      return GLSLstd450Exp2;
    case Intrinsic::log:       return GLSLstd450Log;
    case Intrinsic::log2:      return GLSLstd450Log2;
    case Intrinsic::sin:       return GLSLstd450Sin;
    case Intrinsic::cos:       return GLSLstd450Cos;
    default:                   return GLSLstd450Bad;
  }
}

class Emitter {
 public:
  Emitter(const Instruction& instruction, SpirvWriter& writer, ValueTable& values, const Target& target)
      : instruction_(instruction),
        writer_(writer),
        values_(values),
        target_(target),
        type_(values.typeOf(instruction.getType())) {}

  Id emit() {
    using namespace PatternMatch;
    if (Value* square = nullptr; match(&instruction_, m_FDiv(m_FPOne(), m_Sqrt(m_Value(square)))) &&
                                 instruction_.hasApproxFunc() && instruction_.getType()->isFloatTy())
      return computeExtended(GLSLstd450InverseSqrt, {values_.idOf(square)});
    if (const std::optional<Op> operation = counterpartOf(instruction_))
      return keepAsWritten(compute(*operation, operands(instruction_.getNumOperands())));
    if (const auto* conversion = dyn_cast<CastInst>(&instruction_)) return convert(*conversion);
    if (const auto* comparison = dyn_cast<CmpInst>(&instruction_)) return compare(comparison->getPredicate());
    if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction_)) return call(*intrinsic);
    switch (instruction_.getOpcode()) {
      case Instruction::Freeze:         return operand(0);
      case Instruction::GetElementPtr:  return address(cast<GEPOperator>(instruction_));
      case Instruction::ExtractElement: return compute(Op::OpCompositeExtract, {operand(0), lane(1)});
      case Instruction::InsertElement:  return compute(Op::OpCompositeInsert, {operand(1), operand(0), lane(2)});
      case Instruction::SRem:  // Vulkan leaves OpSRem undefined for negative operands.
        return compute(Op::OpISub, {operand(0), compute(Op::OpIMul, {compute(Op::OpSDiv, operands(2)), operand(1)})});
      default: unsupported(instruction_);
    }
  }

 private:
  Id operand(unsigned index) { return values_.idOf(instruction_.getOperand(index)); }
  uint64_t lane(unsigned index) { return cast<ConstantInt>(instruction_.getOperand(index))->getZExtValue(); }
  Id compute(Op operation, Operands operands) { return writer_.compute(operation, type_, operands); }
  Id computeExtended(GLSLstd450 operation, Operands operands) {
    return writer_.computeExtended(operation, type_, operands);
  }

  SmallVector<Word, 3> operands(unsigned count) {
    SmallVector<Word, 3> ids;
    for (unsigned index = 0; index < count; ++index) ids.push_back(operand(index));
    return ids;
  }

  /// Drivers otherwise reassociate and fuse as they please.
  Id keepAsWritten(Id result) {
    if (isa<FPMathOperator>(instruction_) && !isa<SelectInst>(instruction_) && !instruction_.hasAllowReassoc())
      writer_.decorate(result, spv::Decoration::NoContraction);
    return result;
  }

  Id convert(const CastInst& conversion) {
    Type* source = conversion.getSrcTy();
    Type* type = conversion.getType();
    if (values_.typeOf(source) == type_) return operand(0);
    if (source->isIntegerTy(1)) {
      const int one = isa<SExtInst, SIToFPInst>(conversion) ? -1 : 1;
      const Constant* ifTrue =
          type->isFloatingPointTy() ? ConstantFP::get(type, one) : ConstantInt::getSigned(type, one);
      return compute(Op::OpSelect, {operand(0), values_.idOf(ifTrue), values_.idOf(Constant::getNullValue(type))});
    }
    if (!type->isIntegerTy(1)) return compute(conversionFor(conversion), operands(1));
    const Id zero = values_.idOf(Constant::getNullValue(source));
    if (source->isFloatingPointTy()) {
      const Id whole = writer_.computeExtended(GLSLstd450Trunc, values_.typeOf(source), operands(1));
      return compute(Op::OpFUnordNotEqual, {whole, zero});
    }
    const Id one = values_.integer(1, conversion.getDataLayout().getTypeSizeInBits(source));
    return compute(Op::OpINotEqual,
                   {writer_.compute(Op::OpBitwiseAnd, values_.typeOf(source), {operand(0), one}), zero});
  }

  Id compare(CmpInst::Predicate predicate) {
    switch (predicate) {
      case CmpInst::FCMP_FALSE: return writer_.constant(Op::OpConstantFalse, type_);
      case CmpInst::FCMP_UNO:
        return compute(Op::OpLogicalOr, {compute(Op::OpIsNan, {operand(0)}), compute(Op::OpIsNan, {operand(1)})});
      case CmpInst::FCMP_ONE:  return compute(Op::OpLogicalOr, {compare(CmpInst::FCMP_OLT), compare(CmpInst::FCMP_OGT)});
      case CmpInst::FCMP_TRUE:
      case CmpInst::FCMP_ORD:
      case CmpInst::FCMP_UEQ:
      case CmpInst::FCMP_UGT:
      case CmpInst::FCMP_UGE:
      case CmpInst::FCMP_ULT:
      case CmpInst::FCMP_ULE:  return compute(Op::OpLogicalNot, {compare(CmpInst::getInversePredicate(predicate))});
      default:                 return compute(comparisonFor(predicate), operands(2));
    }
  }

  Id call(const IntrinsicInst& call) {
    const Intrinsic::ID intrinsic = call.getIntrinsicID();
    if (intrinsic == Intrinsic::fmuladd && !target_.fusedMultiplyAdd)
      return keepAsWritten(compute(Op::OpFAdd, {keepAsWritten(compute(Op::OpFMul, operands(2))), operand(2)}));
    switch (intrinsic) {
      case Intrinsic::abs:        return computeExtended(GLSLstd450SAbs, operands(1));
      case Intrinsic::ctpop:      return compute(Op::OpBitCount, operands(1));
      case Intrinsic::bitreverse: return compute(Op::OpBitReverse, operands(1));
      // Both searches give -1 for zero.
      case Intrinsic::ctlz:
        return compute(Op::OpISub, {values_.integer(31), computeExtended(GLSLstd450FindUMsb, operands(1))});
      case Intrinsic::cttz:
        return computeExtended(GLSLstd450UMin, {computeExtended(GLSLstd450FindILsb, operands(1)), values_.integer(32)});
      default: break;
    }
    if (extendedCounterpartOf(intrinsic) == GLSLstd450Bad) unsupported(call);
    return keepAsWritten(computeExtended(extendedCounterpartOf(intrinsic), operands(call.arg_size())));
  }

  Id address(const GEPOperator& step) {
    portable::ScaledIndices indices;
    APInt offset(64, 0);
    step.collectOffset(instruction_.getDataLayout(), 64, indices, offset);
    Id sum = operand(0);
    for (const auto& [index, scale] : indices) {
      Id term = values_.idOf(index);
      if (!index->getType()->isIntegerTy(64)) term = compute(Op::OpSConvert, {term});
      if (!scale.isOne()) term = compute(Op::OpIMul, {term, values_.integer(scale.getZExtValue(), 64)});
      sum = compute(Op::OpIAdd, {sum, term});
    }
    return offset.isZero() ? sum : compute(Op::OpIAdd, {sum, values_.integer(offset.getZExtValue(), 64)});
  }

  const Instruction& instruction_;
  SpirvWriter& writer_;
  ValueTable& values_;
  const Target& target_;
  Id type_;
};

}  // namespace

Id emitArithmetic(const Instruction& instruction, SpirvWriter& writer, ValueTable& values, const Target& target) {
  return Emitter(instruction, writer, values, target).emit();
}

}  // namespace tuff::vulkan

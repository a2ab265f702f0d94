#include "compiler/spirv/fold_constants.hpp"

#include <llvm/IR/ConstantFold.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstrTypes.h>

#include <map>
#include <unordered_map>

#include "compiler/client/spirv_words.hpp"

namespace tuff {
namespace {

using namespace llvm;
using enum spv::Op;

const std::map<spv::Op, Instruction::BinaryOps> arithmetic{{OpIAdd, Instruction::Add},
                                                           {OpISub, Instruction::Sub},
                                                           {OpIMul, Instruction::Mul},
                                                           {OpUDiv, Instruction::UDiv},
                                                           {OpSDiv, Instruction::SDiv},
                                                           {OpUMod, Instruction::URem},
                                                           {OpSRem, Instruction::SRem},
                                                           {OpFAdd, Instruction::FAdd},
                                                           {OpFSub, Instruction::FSub},
                                                           {OpFMul, Instruction::FMul},
                                                           {OpFDiv, Instruction::FDiv},
                                                           {OpFRem, Instruction::FRem},
                                                           {OpBitwiseAnd, Instruction::And},
                                                           {OpBitwiseOr, Instruction::Or},
                                                           {OpBitwiseXor, Instruction::Xor},
                                                           {OpLogicalAnd, Instruction::And},
                                                           {OpLogicalOr, Instruction::Or},
                                                           {OpShiftLeftLogical, Instruction::Shl},
                                                           {OpShiftRightLogical, Instruction::LShr},
                                                           {OpShiftRightArithmetic, Instruction::AShr}};

const std::map<spv::Op, CmpInst::Predicate> comparisons{{OpIEqual, CmpInst::ICMP_EQ},
                                                        {OpINotEqual, CmpInst::ICMP_NE},
                                                        {OpLogicalEqual, CmpInst::ICMP_EQ},
                                                        {OpLogicalNotEqual, CmpInst::ICMP_NE},
                                                        {OpULessThan, CmpInst::ICMP_ULT},
                                                        {OpSLessThan, CmpInst::ICMP_SLT},
                                                        {OpUGreaterThan, CmpInst::ICMP_UGT},
                                                        {OpSGreaterThan, CmpInst::ICMP_SGT},
                                                        {OpULessThanEqual, CmpInst::ICMP_ULE},
                                                        {OpSLessThanEqual, CmpInst::ICMP_SLE},
                                                        {OpUGreaterThanEqual, CmpInst::ICMP_UGE},
                                                        {OpSGreaterThanEqual, CmpInst::ICMP_SGE}};

Constant* convert(Constant* value, Type* type, bool isSigned) {
  return ConstantFoldCastInstruction(CastInst::getCastOpcode(value, isSigned, type, isSigned), value, type);
}

Constant* reinterpret(Constant* value, Type* type) {
  return CastInst::isBitCastable(value->getType(), type) ? ConstantExpr::getBitCast(value, type) : nullptr;
}

bool isNegative(const Constant* value) {
  const auto* integer = dyn_cast<ConstantInt>(value);
  return integer != nullptr ? integer->isNegative() : isa<ConstantFP>(value) && cast<ConstantFP>(value)->isNegative();
}

/// The remainder that has the sign of the divisor.
Constant* modulo(Constant* dividend, Constant* divisor) {
  const bool isFloat = dividend->getType()->isFloatingPointTy();
  Constant* rest = ConstantFoldBinaryInstruction(isFloat ? Instruction::FRem : Instruction::SRem, dividend, divisor);
  if (rest->isZeroValue() || isNegative(rest) == isNegative(divisor)) return rest;
  return ConstantFoldBinaryInstruction(isFloat ? Instruction::FAdd : Instruction::Add, rest, divisor);
}

Constant* evaluateUnary(spv::Op operation, Type* type, Constant* value) {
  switch (operation) {
    case OpSConvert:
    case OpFConvert:
    case OpConvertFToS:
    case OpConvertSToF: return convert(value, type, true);
    case OpUConvert:
    case OpConvertFToU:
    case OpConvertUToF: return convert(value, type, false);
    case OpBitcast:     return reinterpret(value, type);
    case OpSNegate:     return ConstantExpr::getNeg(value);
    case OpNot:
    case OpLogicalNot:  return ConstantExpr::getNot(value);
    case OpFNegate:     return ConstantFoldUnaryInstruction(Instruction::FNeg, value);
    default:            return nullptr;
  }
}

Constant* evaluateBinary(spv::Op operation, Constant* left, Constant* right) {
  right = convert(right, left->getType(), false);  // The count of a shift may have another width.
  if (arithmetic.contains(operation)) return ConstantFoldBinaryInstruction(arithmetic.at(operation), left, right);
  if (comparisons.contains(operation)) return ConstantFoldCompareInstruction(comparisons.at(operation), left, right);
  return operation == OpSMod || operation == OpFMod ? modulo(left, right) : nullptr;
}

class Folder {
 public:
  Folder(const ProgramUnit& unit, LLVMContext& context) : unit_(unit), context_(context) {}

  /// Notes what the instruction defines. Returns its value if it is an operation, and the value is known.
  Constant* visit(const SpirvInstruction& instruction) {
    const auto operand = [&](size_t index) { return instruction.operand(index); };
    switch (instruction.opcode()) {
      case OpDecorate:
        if (operand(1) == static_cast<uint32_t>(spv::Decoration::SpecId)) specialize(operand(0), operand(2));
        break;
      case OpTypeBool: types_[operand(0)] = Type::getInt1Ty(context_); break;
      case OpTypeInt:
        if (operand(1) >= 8 && operand(1) <= 64) types_[operand(0)] = Type::getIntNTy(context_, operand(1));
        break;
      case OpTypeFloat:             types_[operand(0)] = floatType(operand(1)); break;
      case OpConstantTrue:
      case OpSpecConstantTrue:      define(instruction, 1); break;
      case OpConstantFalse:
      case OpSpecConstantFalse:
      case OpConstantNull:
      case OpConstant:
      case OpSpecConstant:          define(instruction, uint64_t{operand(3)} << 32 | operand(2)); break;
      case OpConstantComposite:
      case OpSpecConstantComposite: composites_[operand(1)] = instruction; break;
      case OpSpecConstantOp:        return values_[operand(1)] = evaluate(instruction);
      default:                      break;
    }
    return nullptr;
  }

 private:
  Type* floatType(uint32_t width) {
    return width == 16   ? Type::getHalfTy(context_)
           : width == 32 ? Type::getFloatTy(context_)
                         : Type::getDoubleTy(context_);
  }

  void specialize(uint32_t id, uint32_t specializationId) {
    const auto given = std::ranges::find(unit_.constants, specializationId, &SpecializationConstant::id);
    if (given != unit_.constants.end()) given_[id] = given->value;
  }

  void define(const SpirvInstruction& instruction, uint64_t bits) {
    Type* type = types_[instruction.operand(0)];
    if (type == nullptr) return;
    const uint32_t id = instruction.operand(1);
    if (given_.contains(id)) bits = given_[id];
    if (type->isIntegerTy(1)) bits = bits != 0;
    values_[id] = reinterpret(ConstantInt::get(context_, APInt(64, bits).trunc(type->getScalarSizeInBits())), type);
  }

  Constant* extract(const SpirvInstruction& instruction) {
    uint32_t id = instruction.operand(3);
    for (size_t index = 5; index < instruction.words.size(); ++index)
      id = composites_[id].operand(2 + size_t{instruction.words[index]});
    return values_[id];
  }

  Constant* evaluate(const SpirvInstruction& instruction) {
    const auto operation = static_cast<spv::Op>(instruction.operand(2));
    Type* type = types_[instruction.operand(0)];
    if (type == nullptr) return nullptr;
    if (operation == OpCompositeExtract) return extract(instruction);
    SmallVector<Constant*> operands;
    for (size_t index = 4; index < instruction.words.size(); ++index)
      operands.push_back(values_[instruction.words[index]]);
    if (is_contained(operands, nullptr)) return nullptr;
    if (operands.size() == 1) return evaluateUnary(operation, type, operands[0]);
    if (operands.size() == 2) return evaluateBinary(operation, operands[0], operands[1]);
    return operands.size() == 3 && operation == OpSelect ? operands[operands[0]->isOneValue() ? 1 : 2] : nullptr;
  }

  const ProgramUnit& unit_;
  LLVMContext& context_;
  // By id. What is not a scalar, or not known, is null or empty.
  std::unordered_map<uint32_t, Type*> types_;
  std::unordered_map<uint32_t, Constant*> values_;
  std::unordered_map<uint32_t, SpirvInstruction> composites_;
  std::unordered_map<uint32_t, uint64_t> given_;
};

/// What the specification leaves undefined, such as a quotient by zero, becomes zero.
void appendConstant(std::vector<uint32_t>& module, uint32_t type, uint32_t id, Constant* value) {
  const unsigned width = value->getType()->getScalarSizeInBits();
  const auto* integer = dyn_cast<ConstantInt>(reinterpret(value, Type::getIntNTy(value->getContext(), width)));
  const uint64_t bits = integer != nullptr ? integer->getZExtValue() : 0;
  if (width == 1) return appendSpirv(module, bits != 0 ? OpConstantTrue : OpConstantFalse, std::array{type, id});
  const std::array operands{type, id, static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)};
  appendSpirv(module, OpConstant, std::span(operands).first(width > 32 ? 4 : 3));
}

}  // namespace

Bytes withConstantsFolded(const ProgramUnit& unit, LLVMContext& context) {
  const std::vector<uint32_t> words = spirvWords(unit.spirv);
  const std::vector<SpirvInstruction> instructions = spirvInstructions(words);
  if (!std::ranges::contains(instructions, OpSpecConstantOp, &SpirvInstruction::opcode)) return unit.spirv;
  std::vector<uint32_t> folded(words.begin(), words.begin() + spirvHeaderWords);
  Folder folder(unit, context);
  for (const SpirvInstruction& instruction : instructions) {
    if (Constant* value = folder.visit(instruction))
      appendConstant(folded, instruction.operand(0), instruction.operand(1), value);
    else
      folded.insert(folded.end(), instruction.words.begin(), instruction.words.end());
  }
  return copyOf(std::as_bytes(std::span(folded)));
}

}  // namespace tuff

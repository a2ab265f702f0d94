#include "backend-cpu/codegen/prepare/specialize.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "backend-cpu/abi/entry.hpp"
#include "backend-cpu/codegen/primitives.hpp"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace tuff::cpu {
namespace {

/// The values from `first` up to `second`.
using Range = std::pair<uint64_t, uint64_t>;

std::optional<Range> rangeOf(Primitive primitive, const CallInst& call, const Assumptions& assumptions) {
  const auto ifSmall = [&](uint64_t least) {
    return assumptions.hasSmallIds ? std::optional(Range{least, smallIdLimit}) : std::nullopt;
  };
  const auto localSize = [&] { return assumptions.localSize[dimensionOf(&call)]; };
  switch (primitive) {
    case Primitive::GlobalId:
    case Primitive::GlobalOffset:
    case Primitive::GroupId:      return ifSmall(0);
    case Primitive::GlobalSize:
    case Primitive::GroupCount:   return ifSmall(1);
    case Primitive::LocalId:      return Range{0, localSize() != 0 ? localSize() : maxWorkGroupSize};
    case Primitive::LocalSize:
    case Primitive::EnqueuedLocalSize:
      return localSize() != 0 ? Range{localSize(), localSize() + 1} : Range{1, maxWorkGroupSize + 1};
    default: return std::nullopt;
  }
}

void boundQueries(Function& kernel, const Assumptions& assumptions) {
  for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
    const std::optional<Primitive> primitive = primitiveOf(&instruction);
    if (!primitive) continue;
    auto& call = cast<CallInst>(instruction);
    const std::optional<Range> range = rangeOf(*primitive, call, assumptions);
    if (range && range->second == range->first + 1)
      replaceAndErase(&call, ConstantInt::get(call.getType(), range->first));
    else if (range)
      call.setMetadata(LLVMContext::MD_range,
                       MDBuilder(call.getContext()).createRange(APInt(64, range->first), APInt(64, range->second)));
  }
}

/// Reads of a struct at constant offsets move to the top, where they are as good as parameters.
SmallVector<std::pair<Value*, uint32_t>> findFields(Function& kernel, const KernelInfo& info) {
  SmallVector<std::pair<Value*, uint32_t>> fields;
  for (Argument& parameter : kernel.args())
    fields.emplace_back(&parameter, info.arguments[parameter.getArgNo()].offset);
  IRBuilder<> builder(&kernel.getEntryBlock().front());
  for (Instruction& instruction : instructions(kernel)) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (load == nullptr) continue;
    APInt offset(64, 0);
    auto* parameter = dyn_cast<Argument>(
        load->getPointerOperand()->stripAndAccumulateConstantOffsets(kernel.getDataLayout(), offset, true));
    if (parameter == nullptr || !parameter->hasByValAttr()) continue;
    const ArgumentInfo& argument = info.arguments[parameter->getArgNo()];
    if (offset.uge(argument.size) ||
        offset.getZExtValue() + kernel.getDataLayout().getTypeStoreSize(load->getType()) > argument.size)
      continue;
    Value* field = builder.CreateAlignedLoad(load->getType(), builder.CreatePtrAdd(parameter, builder.getInt(offset)),
                                             load->getAlign());
    load->replaceAllUsesWith(field);
    const bool isImageAddress = argument.kind == ArgumentKind::Image && offset.isZero();
    if (!isImageAddress) fields.emplace_back(field, argument.offset + offset.getZExtValue());
  }
  return fields;
}

Value* multiplyAdd(IRBuilder<>& builder, IntrinsicInst& call, bool fused) {
  const SmallVector<Value*, 3> operands(call.args());
  if (fused) return builder.CreateIntrinsic(call.getType(), Intrinsic::fma, operands);
  return builder.CreateFAdd(builder.CreateFMul(operands[0], operands[1]), operands[2]);
}

}  // namespace

std::vector<ArgumentField> specialize(Function& kernel, const KernelInfo& info, const Assumptions& assumptions) {
  boundQueries(kernel, assumptions);
  std::vector<ArgumentField> integerFields;
  for (const auto& [value, offset] : findFields(kernel, info)) {
    if (!value->getType()->isIntegerTy() || value->getType()->getIntegerBitWidth() > 64 || value->use_empty()) continue;
    const ArgumentField field{offset, value->getType()->getIntegerBitWidth() / 8};
    if (!is_contained(integerFields, field)) integerFields.push_back(field);
    for (const ArgumentField& known : assumptions.knownFields)
      if (known.offset == field.offset && known.size == field.size)
        value->replaceAllUsesWith(ConstantInt::get(value->getType(), known.value));
  }
  for (Argument& parameter : kernel.args()) parameter.removeAttr(Attribute::ByVal);
  return integerFields;
}

void settleFloatingPoint(Function& kernel, bool fusedMultiplyAdd) {
  for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
    if (!isa<FPMathOperator>(instruction)) continue;
    const FastMathFlags allowed = instruction.getFastMathFlags();
    FastMathFlags kept;
    kept.setNoNaNs(allowed.noNaNs());
    kept.setNoInfs(allowed.noInfs());
    instruction.copyFastMathFlags(kept);

    IRBuilder<> builder(&instruction);
    builder.setFastMathFlags(kept);
    if (match(&instruction, m_Intrinsic<Intrinsic::fmuladd>())) {
      replaceAndErase(&instruction, multiplyAdd(builder, cast<IntrinsicInst>(instruction), fusedMultiplyAdd));
    } else if (allowed.allowReciprocal() && instruction.getOpcode() == Instruction::FDiv &&
               isa<Constant, Argument>(instruction.getOperand(1))) {
      Value* reciprocal = builder.CreateFDiv(ConstantFP::get(instruction.getType(), 1), instruction.getOperand(1));
      replaceAndErase(&instruction, builder.CreateFMul(instruction.getOperand(0), reciprocal));
    }
  }
}

}  // namespace tuff::cpu

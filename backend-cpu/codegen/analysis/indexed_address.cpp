#include "backend-cpu/codegen/analysis/indexed_address.hpp"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace tuff::cpu {
namespace {

constexpr unsigned maxPathLength = 8;
constexpr uint64_t maxScale = 1 << 20;

Use* onlyVaryingOperand(Instruction& instruction, const Shapes& shapes) {
  const auto varies = [&](const Use& operand) { return !shapes.exact(operand).isUniform(Lanes); };
  return count_if(instruction.operands(), varies) == 1 ? find_if(instruction.operands(), varies) : nullptr;
}

/// By how much the result grows with the operand, or 0 if not in proportion.
uint64_t factorOf(const Use& operand) {
  const auto& user = *cast<Instruction>(operand.getUser());
  if (const auto* address = dyn_cast<GetElementPtrInst>(&user)) {
    if (operand.getOperandNo() == 0) return 1;
    return std::next(gep_type_begin(address), operand.getOperandNo() - 1)
        .getSequentialElementStride(user.getDataLayout());
  }
  if (!isa<BinaryOperator>(user) || !user.getType()->isIntegerTy(64)) return 0;
  const auto* constant = dyn_cast<ConstantInt>(user.getOperand(1));
  switch (user.getOpcode()) {
    case Instruction::Add: return 1;
    case Instruction::Mul: return constant != nullptr ? constant->getZExtValue() : 0;
    case Instruction::Shl: return constant != nullptr ? uint64_t{1} << constant->getLimitedValue(63) : 0;
    default:               return 0;
  }
}

}  // namespace

std::optional<IndexedAddress> findIndex(Value* address, const Shapes& shapes, ScalarEvolution& evolution) {
  IndexedAddress found{.scale = 1};
  for (Value* value = address; isa<Instruction>(value) && found.path.size() < maxPathLength; value = found.index()) {
    Use* operand = onlyVaryingOperand(*cast<Instruction>(value), shapes);
    if (operand != nullptr && isa<SExtInst, ZExtInst>(value) && value->getType()->isIntegerTy(64)) {
      found.path.push_back(operand);
      found.isSigned = isa<SExtInst>(value);
      break;
    }
    const uint64_t factor = operand != nullptr ? factorOf(*operand) : 0;
    if (factor == 0 || factor > maxScale / found.scale) break;
    found.path.push_back(operand);
    found.scale *= factor;
  }
  if (found.path.empty() || !found.index()->getType()->isIntegerTy() ||
      found.index()->getType()->getIntegerBitWidth() > 64)
    return std::nullopt;

  const SCEV* index = evolution.getSCEV(found.index());
  const ConstantRange range = found.isSigned ? evolution.getSignedRange(index).signExtend(65)
                                             : evolution.getUnsignedRange(index).zeroExtend(65);
  found.least = range.getSignedMin().getSExtValue();
  found.count = (range.getSignedMax() - range.getSignedMin()).getLimitedValue(UINT32_MAX - 1) + 1;
  return found;
}

std::optional<uint64_t> constantTableSize(const Value* address) {
  while (const auto* element = dyn_cast<GEPOperator>(address)) address = element->getPointerOperand();
  const auto* table = dyn_cast<GlobalVariable>(address);
  if (table == nullptr || !table->isConstant()) return std::nullopt;
  return table->getParent()->getDataLayout().getTypeAllocSize(table->getValueType());
}

}  // namespace tuff::cpu

#include "backend-cpu/codegen/analysis/instruction_cost.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <cmath>

#include "backend-cpu/codegen/primitives.hpp"
#include "backend-cpu/codegen/widen/memory.hpp"
#include "compiler/passes/instructions.hpp"
#include "compiler/passes/prepared_kernel.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

double registersFor(Type* type, uint64_t lanes, uint32_t vectorBytes) {
  const uint64_t bits = type->isPointerTy() ? 64 : type->getPrimitiveSizeInBits().getFixedValue();
  return std::max<uint64_t>(1, divideCeil(bits * lanes, 8 * vectorBytes));
}

InstructionCost costOfAccess(const Instruction& access, const Shapes& shapes, uint32_t vectorBytes,
                             unsigned neighbours) {
  const double lanes = shapes.lattice().extents[Lanes];
  const double weight = isa<StoreInst>(access) ? 1 : 0.5;
  const Stride stride = shapes.likely(getLoadStorePointerOperand(&access))[Lanes];
  const unsigned size = elementSize(access);
  if (stride == 0) return {weight * 0.7 * registersFor(accessedType(access), 1, vectorBytes), 5};
  const double registers = registersFor(accessedType(access), lanes, vectorBytes);
  if (stride == size) return {weight * 1.3 * registers, 8};
  if (stride && size != 0 && isDenseEnough(*stride, size, neighbours))
    return {(weight + 0.5 * std::max(1.0, std::log2(neighbours))) * registers * std::abs(*stride) / size / neighbours,
            14};
  if (neighbours > 1) return {lanes * 0.8 / neighbours + 2 * registers, 25};
  return {lanes * (isa<StoreInst>(access) ? 1.1 : 0.85), 30};
}

InstructionCost costOfAtomic(const Instruction& atomic, const Shapes& shapes) {
  const Value* address = atomic.getOperand(0);
  const double each = spaceOf(address) == address_space::Local ? 2 : 15;
  const bool isCombined = isa<AtomicRMWInst>(atomic) && shapes.exact(address).isUniform(Lanes);
  return {each * (isCombined ? 1 : shapes.lattice().extents[Lanes]), each};
}

}  // namespace

double vectorRegisters(const Value& value, const Shapes& shapes, uint32_t vectorBytes) {
  Type* type = value.getType();
  if (!shapes.likely(&value)[Lanes]) return registersFor(type, shapes.lattice().extents[Lanes], vectorBytes);
  return type->isVectorTy() || type->isFloatingPointTy() ? registersFor(type, 1, vectorBytes) : 0;
}

InstructionCost costOf(const Instruction& instruction, const Shapes& shapes, uint32_t vectorBytes,
                       unsigned neighbours) {
  if (isa<PHINode, AllocaInst, FreezeInst, BitCastInst, AddrSpaceCastInst, ExtractValueInst>(instruction) ||
      primitiveOf(&instruction))
    return {};
  if (isa<LoadInst, StoreInst>(instruction)) return costOfAccess(instruction, shapes, vectorBytes, neighbours);
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return costOfAtomic(instruction, shapes);

  double registers = vectorRegisters(instruction, shapes, vectorBytes);
  if (instruction.getNumOperands() != 0)
    registers = std::max(registers, vectorRegisters(*instruction.getOperand(0), shapes, vectorBytes));
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  const bool dividesIntegers = instruction.isIntDivRem() && !isa<Constant>(instruction.getOperand(1));
  if (registers == 0) {
    if (dividesIntegers) return {6, 14};
    if (instruction.isIntDivRem()) return {1, 5};
    return {isa<GetElementPtrInst, CastInst>(instruction) ? 0.1 : 0.22,
            instruction.getOpcode() == Instruction::Mul ? 3.0 : 1.0};
  }
  if (dividesIntegers) return {8 * registers, 30};
  const double longDivision = vectorBytes == 64 ? 5 : 10;
  if (instruction.isIntDivRem()) return {(instruction.getType()->isIntegerTy(64) ? longDivision : 2.5) * registers, 12};
  if (instruction.getOpcode() == Instruction::FDiv ||
      (intrinsic != nullptr && intrinsic->getIntrinsicID() == Intrinsic::sqrt))
    return {4.5 * registers, 14};
  const bool isSlower = instruction.getType()->isFPOrFPVectorTy() || isa<CmpInst>(instruction) ||
                        instruction.getOpcode() == Instruction::Mul;
  return {(isSlower ? 0.45 : 0.3) * registers, isSlower ? 5.0 : 2.0};
}

}  // namespace tuff::cpu

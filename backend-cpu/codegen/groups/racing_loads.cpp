#include "backend-cpu/codegen/groups/racing_loads.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>

#include "backend-cpu/codegen/primitives.hpp"
#include "compiler/builtins/address_space.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

bool mayReach(const Value* pointer, const GlobalVariable& variable) {
  if (!pointer->getType()->isPointerTy() || spaceOf(pointer) < address_space::Local) return false;
  const Value* object = getUnderlyingObject(pointer);
  return object == &variable || !isa<GlobalVariable, Argument>(object);
}

bool mayWrite(const Instruction& instruction, const GlobalVariable& variable) {
  if (!instruction.mayWriteToMemory() || isa<LoadInst>(instruction)) return false;
  return any_of(instruction.operand_values(), [&](const Value* operand) { return mayReach(operand, variable); });
}

void markLoadsOf(const GlobalVariable& variable, Function& kernel) {
  SmallVector<Instruction*> pending;
  for (Instruction& instruction : instructions(kernel))
    if (mayWrite(instruction, variable)) pending.push_back(&instruction);
  for (SmallPtrSet<const Instruction*, 32> seen; !pending.empty();) {
    Instruction* instruction = pending.pop_back_val();
    if (isBarrier(*instruction) || !seen.insert(instruction).second) continue;
    if (auto* load = dyn_cast<LoadInst>(instruction);
        load != nullptr && mayReach(load->getPointerOperand(), variable) && isSafeToSpeculativelyExecute(load))
      load->setVolatile(true);
    if (Instruction* previous = instruction->getPrevNode())
      pending.push_back(previous);
    else
      for (BasicBlock* block : predecessors(instruction->getParent())) pending.push_back(block->getTerminator());
  }
}

}  // namespace

void markRacingLoads(Function& kernel) {
  for (const GlobalVariable& variable : kernel.getParent()->globals())
    if (spaceOf(&variable) == address_space::Local) markLoadsOf(variable, kernel);
}

}  // namespace tuff::cpu

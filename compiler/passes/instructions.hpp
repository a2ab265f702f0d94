// Small tools for LLVM's instructions that the passes and both back ends use.
#pragma once

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <vector>

namespace tuff {

/// A list that stays as it is while the function changes.
template <class Kind = llvm::Instruction>
std::vector<Kind*> instructionsOf(llvm::Function& function) {
  std::vector<Kind*> found;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (auto* match = llvm::dyn_cast<Kind>(&instruction)) found.push_back(match);
  return found;
}

/// Gives the users of `instruction` the `replacement`, if it has a result, and erases it.
void replaceAndErase(llvm::Instruction* instruction, llvm::Value* replacement);

inline unsigned spaceOf(const llvm::Value* pointer) { return pointer->getType()->getPointerAddressSpace(); }

inline bool isSignedDivision(unsigned opcode) {
  return opcode == llvm::Instruction::SDiv || opcode == llvm::Instruction::SRem;
}

/// The pointer of a load, a store or an atomic instruction, and null for anything else.
llvm::Use* pointerUseOf(llvm::Instruction& instruction);

llvm::AtomicOrdering orderingOf(const llvm::Instruction& instruction);

/// The operand that leaves the other one as it is, for the operations whose order does not matter; else null.
llvm::Constant* identityOf(llvm::AtomicRMWInst::BinOp operation, llvm::Type* type);

/// Leaves plain loads and stores in place of an access, which it may erase.
void makeNonAtomic(llvm::Instruction& access);

}  // namespace tuff

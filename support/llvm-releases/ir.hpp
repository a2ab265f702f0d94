// This folder holds all that differs between the interfaces of LLVM 19 and 22: here, those of the IR and the targets.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

namespace tuff::portable {

#if LLVM_VERSION_MAJOR >= 22

/// How modules and the registry of targets name a triple.
using Triple = llvm::Triple;

/// The variable indices of an address and their scales, as `GEPOperator::collectOffset` gives them.
using ScaledIndices = llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4>;

/// Which operand of a masked load or gather is the mask. A store or a scatter has its value first, so one more.
inline constexpr unsigned maskOperand = 1;

/// The position for inserting before an instruction.
inline llvm::BasicBlock::iterator before(llvm::Instruction* instruction) { return instruction->getIterator(); }

/// Declares an intrinsic that has no overloads.
inline llvm::Function* declareIntrinsic(llvm::Module* module, llvm::StringRef name) {
  return llvm::Intrinsic::getOrInsertDeclaration(module, llvm::Intrinsic::lookupIntrinsicID(name));
}

/// Whether an operand stays scalar in the vector form of an intrinsic.
inline bool staysScalar(llvm::Intrinsic::ID intrinsic, unsigned operand) {
  return llvm::isVectorIntrinsicWithScalarOpAtArg(intrinsic, operand, nullptr);
}

inline bool canMask(const llvm::TargetTransformInfo& target, bool isStore, llvm::Type* type, llvm::Align alignment) {
  return isStore ? target.isLegalMaskedStore(type, alignment, 0) : target.isLegalMaskedLoad(type, alignment, 0);
}

/// Wraps a model of costs that derives from `TargetTransformInfoImplCRTPBase`.
template <class Costs>
llvm::TargetTransformInfo describeTarget(const llvm::DataLayout& layout) {
  return llvm::TargetTransformInfo(std::make_unique<Costs>(layout));
}

#else

using Triple = std::string;
using ScaledIndices = llvm::MapVector<llvm::Value*, llvm::APInt>;
inline constexpr unsigned maskOperand = 2;

inline llvm::Instruction* before(llvm::Instruction* instruction) { return instruction; }

inline llvm::Function* declareIntrinsic(llvm::Module* module, llvm::StringRef name) {
  return llvm::Intrinsic::getDeclaration(module, llvm::Function::lookupIntrinsicID(name));
}

inline bool staysScalar(llvm::Intrinsic::ID intrinsic, unsigned operand) {
  return llvm::isVectorIntrinsicWithScalarOpAtArg(intrinsic, operand);
}

inline bool canMask(const llvm::TargetTransformInfo& target, bool isStore, llvm::Type* type, llvm::Align alignment) {
  return isStore ? target.isLegalMaskedStore(type, alignment) : target.isLegalMaskedLoad(type, alignment);
}

template <class Costs>
llvm::TargetTransformInfo describeTarget(const llvm::DataLayout& layout) {
  return llvm::TargetTransformInfo(Costs(layout));
}

#endif

}  // namespace tuff::portable

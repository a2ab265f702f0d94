// The calls that stand for what only the finished entry point knows.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/IRBuilder.h>

#include <optional>

#include "compiler/passes/instructions.hpp"

namespace tuff::cpu {

enum class Primitive : uint8_t {
  // Those of builtins/include/primitives.h. Once a function is widened, an id is that of the gang's first work-item.
  GlobalId,
  GlobalSize,
  GlobalOffset,
  LocalId,
  LocalSize,
  EnqueuedLocalSize,
  GroupId,
  GroupCount,
  WorkDimensions,
  Barrier,
  AddressSpaceOf,
  SubGroupSize,
  SubGroupId,
  SubGroupLocalId,
  SubGroupBarrier,
  SubGroupBallot,
  SubGroupShuffle,
  SubGroupCombine,

  StatedLocalSize,  ///< The enqueued local size of a group that has been flattened.
  GangOrigin,       ///< The local id of the gang's first work-item.
  LocalMemory,      ///< The start of the scratch memory.
  PrivateMemory,    ///< The part of the scratch memory that is divided among slots.
  CurrentState,     ///< Values common to the group, as the previous region left them.
  NextState,        ///< The same, for the next region.

  Commit,  ///< Ends the prologue: a gang that does not meet the assumptions made so far turns back here.
  Mask,    ///< Gives the condition under which a work-item takes part in the rest of the block.
  Any,     ///< Whether the operand is true for any work-item of the gang.
};

std::optional<Primitive> primitiveOf(const llvm::Value* value);

inline bool isPrimitive(const llvm::Value* value, Primitive primitive) { return primitiveOf(value) == primitive; }
/// Of a work-group.
inline bool isBarrier(const llvm::Instruction& instruction) { return isPrimitive(&instruction, Primitive::Barrier); }

/// The dimension that an id or size is asked for.
unsigned dimensionOf(const llvm::Value* call);

llvm::SmallVector<llvm::CallInst*> callsOf(llvm::Function& function, Primitive primitive);

llvm::CallInst* createPrimitive(llvm::IRBuilderBase& builder, Primitive primitive, llvm::Value* operand = nullptr);
llvm::CallInst* createQuery(llvm::IRBuilderBase& builder, Primitive primitive, unsigned dimension);

}  // namespace tuff::cpu

// Patterns that move data between lanes.
#pragma once

#include "backend-cpu/codegen/widen/gang_values.hpp"

namespace tuff::cpu {

/// `pieces` are vectors of one type that together hold a record for each lane, with as many fields as there are pieces.
Values splitFields(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> pieces);

/// The inverse of splitFields.
Values joinFields(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> fields);

/// The same elements in the same order, in vectors of another length.
Values regroup(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> vectors, unsigned length);

/// Lane i gets lane i - `distance`, and the first lanes get the last of `filler`.
llvm::Value* shiftLanes(llvm::IRBuilderBase& builder, llvm::Value* vector, llvm::Value* filler, unsigned distance);

/// Each lane combined with all before it.
llvm::Value* scanLanes(llvm::IRBuilderBase& builder, llvm::Value* vector, llvm::Value* identity,
                       llvm::function_ref<llvm::Value*(llvm::Value*, llvm::Value*)> combine);

}  // namespace tuff::cpu

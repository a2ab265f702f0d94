// Between records that lie one after another in memory, and one vector for each of their fields.
#pragma once

#include "backend-cpu/codegen/widen/gang_values.hpp"

namespace tuff::cpu {

/// `pieces` are vectors of one type that together hold a record for each lane, with as many fields as there are pieces.
Values splitFields(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> pieces);

/// The inverse of splitFields.
Values joinFields(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> fields);

/// The same elements in the same order, in vectors of another length.
Values regroup(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> vectors, unsigned length);

}  // namespace tuff::cpu

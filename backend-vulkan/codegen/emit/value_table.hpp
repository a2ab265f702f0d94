#pragma once

#include <llvm/ADT/DenseMap.h>

#include <set>

#include "backend-vulkan/codegen/emit/spirv_writer.hpp"

namespace llvm {
class DataLayout;
class Type;
class Value;
}  // namespace llvm

namespace tuff::vulkan {

/// The ids of LLVM's types and values. Integers are unsigned, and pointers are 64-bit integers.
class ValueTable {
 public:
  ValueTable(SpirvWriter& writer, const llvm::DataLayout& layout) : writer_(writer), layout_(layout) {}

  Id typeOf(const llvm::Type* type);
  Id integerType(unsigned width);
  Id booleanType() { return writer_.type(spv::Op::OpTypeBool); }

  /// Of a constant, a block, or an instruction that has been defined.
  Id idOf(const llvm::Value* value);
  void define(const llvm::Value& value, Id id) { ids_[&value] = id; }
  Id integer(uint64_t value, unsigned width = 32) { return number(integerType(width), value, width); }
  Id specialization(uint32_t id) { return writer_.specializationConstant(integerType(32), id); }

  [[nodiscard]] const std::set<unsigned>& floatWidths() const { return floatWidths_; }

 private:
  Id number(Id type, uint64_t bits, unsigned width);
  Id constant(const llvm::Value& value);

  SpirvWriter& writer_;
  const llvm::DataLayout& layout_;
  llvm::DenseMap<const llvm::Value*, Id> ids_;
  llvm::DenseMap<const llvm::Type*, Id> types_;
  std::set<unsigned> floatWidths_;
};

}  // namespace tuff::vulkan

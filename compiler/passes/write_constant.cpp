#include "compiler/passes/write_constant.hpp"

#include <llvm/IR/Constants.h>

#include <cstring>

using namespace llvm;

namespace tuff {

void writeConstant(const Constant& value, const DataLayout& layout, Bytes& bytes, uint64_t offset, ScalarBits bitsOf) {
  Type* type = value.getType();
  if (value.isNullValue() || isa<UndefValue>(value)) return;
  if (const auto* data = dyn_cast<ConstantDataSequential>(&value)) {
    std::memcpy(&bytes[offset], data->getRawDataValues().data(), data->getRawDataValues().size());
  } else if (isa<ConstantAggregate>(value)) {
    for (const auto [index, member] : enumerate(value.operand_values())) {
      const uint64_t start = type->isStructTy()
                                 ? layout.getStructLayout(cast<StructType>(type))->getElementOffset(index)
                                 : index * layout.getTypeAllocSize(member->getType());
      writeConstant(*cast<Constant>(member), layout, bytes, offset + start, bitsOf);
    }
  } else {
    const uint64_t bits = bitsOf(value, offset);
    std::memcpy(&bytes[offset], &bits, layout.getTypeStoreSize(type));
  }
}

}  // namespace tuff

#pragma once

#include <span>

#include "backend-vulkan/abi/variant.hpp"
#include "backend-vulkan/codegen/emit/value_table.hpp"
#include "backend-vulkan/codegen/shader_ir.hpp"

namespace tuff::vulkan {

/// Emits accesses, fences and barriers under Vulkan's memory model.
class MemoryEmitter {
 public:
  MemoryEmitter(const llvm::Function& function, std::span<const Array> arrays, SpirvWriter& writer, ValueTable& values,
                const Target& target);

  /// The result, if there is one. That of a cmpxchg is the old value alone.
  Id access(llvm::Instruction& access);
  void fence(const llvm::FenceInst& fence);
  void barrier(spv::Scope group);

 private:
  struct Place {
    Id pointer = 0;
    spv::StorageClass storage{};
  };

  Id declare(const Array& array);
  Place placeOf(llvm::Instruction& access);
  llvm::SmallVector<Word> accessOperands(const llvm::Instruction& access, spv::StorageClass storage);
  Id atomic(const llvm::Instruction& access, Place place);
  Id scope(spv::Scope scope) { return values_.integer(uint32_t(scope)); }

  SpirvWriter& writer_;
  ValueTable& values_;
  std::vector<Id> arrays_;
  bool synchronizes_;
  bool barriersOrderGlobalMemory_;
  bool lacksSubGroupBarriers_;
};

}  // namespace tuff::vulkan

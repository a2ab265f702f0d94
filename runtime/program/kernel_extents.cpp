// What TUFF_CHECK lets a kernel touch.
#include <cstring>

#include "runtime/program/executable.hpp"
#include "runtime/program/kernel.hpp"

namespace tuff {
namespace {

using Extent = LaunchCheck::Extent;

Extent extentOf(const Memory& memory, Slot slot) {
  return {memory.deviceAddress(slot), memory.size(), memory.kernelsMayWrite()};
}

Extent extentAround(const std::byte* pointer, Context& context, Slot slot) {
  if (pointer == nullptr) return {};
  if (const auto block = context.sharedMemory().find(pointer))
    return {reinterpret_cast<uintptr_t>(block->base), block->size};
  const auto buffer = context.addressedBuffers().find(slot, reinterpret_cast<uintptr_t>(pointer));
  return buffer ? extentOf(*buffer, slot) : LaunchCheck::anywhere;
}

}  // namespace

std::vector<Extent> Kernel::extents(Slot slot) const {
  const Code& code = codeOn(slot);
  // Memory that has an address for the application may hold pointers to more, and so may the program's variables.
  bool reachesOthers = hasIndirectAccess_ || !indirectAddresses_.empty();
  std::vector<Extent> extents;
  for (const ArgumentInfo& argument : code.info->arguments) {
    const Binding* binding = extents.size() < bindings_.size() ? &bindings_[extents.size()] : nullptr;
    Extent& extent = extents.emplace_back();
    if (binding == nullptr) {
      const bool isVariables = argument.kind == ArgumentKind::ProgramVariables;
      const uint64_t variablesSize = code.executable->reflection().variables.initialValue.size();
      extent = isVariables ? Extent{code.executable->variablesAddress(), variablesSize} : LaunchCheck::anywhere;
      reachesOthers |= argument.kind != ArgumentKind::PrintfBuffer;
    } else if (argument.kind == ArgumentKind::LocalPointer) {
      extent.size = binding->localSize;
    } else if (const std::shared_ptr<Memory> memory = binding->memory.lock()) {
      extent = extentOf(*memory, slot);
    } else if (argument.kind != ArgumentKind::Value && argument.kind != ArgumentKind::Sampler &&
               argument.kind != ArgumentKind::Queue) {
      const std::byte* pointer = nullptr;
      std::memcpy(static_cast<void*>(&pointer), &block_[argument.offset], sizeof pointer);
      extent = extentAround(pointer, context(), slot);
      reachesOthers |= pointer != nullptr;
    }
    extent.isWritable &= argument.kind != ArgumentKind::ConstantPointer;
  }
  extents.push_back(reachesOthers ? LaunchCheck::anywhere : Extent{});
  extents.push_back(LaunchCheck::anywhere);
  return extents;
}

}  // namespace tuff

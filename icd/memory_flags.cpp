#include "icd/memory_flags.hpp"

#include <bit>

#include "icd/api_call.hpp"

namespace tuff {
namespace {

constexpr cl_mem_flags hostAccessFlags = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags hostPointerFlags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// The view's flag of one group, or else the parent's. It may differ from the parent's only if that is `widest`, or if
/// it is `narrowest` itself.
cl_mem_flags inherit(cl_mem_flags own, cl_mem_flags parents, cl_mem_flags widest, cl_mem_flags narrowest) {
  if (own == 0) return parents;
  require(own == parents || parents == 0 || parents == widest || own == narrowest, CL_INVALID_VALUE,
          "the flags allow access that those of the underlying memory object forbid");
  return own;
}

}  // namespace

void checkMemoryFlags(cl_mem_flags flags) {
  requireKnownBits(flags, kernelAccessFlags | hostAccessFlags | hostPointerFlags | Memory::immutable, "memory flags");
  require(std::popcount(flags & kernelAccessFlags) <= 1 && std::popcount(flags & hostAccessFlags) <= 1,
          CL_INVALID_VALUE, "the access flags contradict each other");
  require(!(flags & CL_MEM_USE_HOST_PTR) || (flags & hostPointerFlags) == CL_MEM_USE_HOST_PTR, CL_INVALID_VALUE,
          "CL_MEM_USE_HOST_PTR excludes CL_MEM_ALLOC_HOST_PTR and CL_MEM_COPY_HOST_PTR");
  require(!(flags & Memory::immutable) || !(flags & (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_HOST_WRITE_ONLY)),
          CL_INVALID_VALUE, "the flags allow writing to an immutable memory object");
}

void checkFlagsOfImageQuery(cl_mem_flags flags) {
  checkMemoryFlags(flags & ~cl_mem_flags{CL_MEM_KERNEL_READ_AND_WRITE});
}

void checkHostPointer(cl_mem_flags flags, const void* pointer) {
  const bool isNeeded = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  require(isNeeded || !(flags & Memory::immutable), CL_INVALID_VALUE,
          "an immutable memory object needs CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR");
  require(isNeeded == (pointer != nullptr), CL_INVALID_HOST_PTR,
          "there must be a host pointer with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only then");
}

Memory::Description describeView(Memory& parent, cl_mem_flags flags, uint64_t offset) {
  flags |= parent.flags() & Memory::immutable;
  checkMemoryFlags(flags);
  require(!(flags & hostPointerFlags), CL_INVALID_VALUE, "a view of a memory object takes no host pointer flags");
  std::byte* applicationMemory = parent.description().applicationMemory;
  return {.flags = inherit(flags & kernelAccessFlags, parent.flags() & kernelAccessFlags, CL_MEM_READ_WRITE, 0) |
                   inherit(flags & hostAccessFlags, parent.flags() & hostAccessFlags, 0, CL_MEM_HOST_NO_ACCESS) |
                   (parent.flags() & hostPointerFlags) | (flags & Memory::immutable),
          .applicationMemory = applicationMemory ? applicationMemory + offset : nullptr,
          .exposesAddress = parent.description().exposesAddress,
          .isInSharedMemory = parent.description().isInSharedMemory,
          .parent = parent,
          .offsetInParent = offset};
}

void requireHostAccess(const Memory& memory, Access access) {
  const cl_mem_flags forbidding = access == Access::Read ? CL_MEM_HOST_WRITE_ONLY : CL_MEM_HOST_READ_ONLY;
  require(!(memory.flags() & (forbidding | CL_MEM_HOST_NO_ACCESS)), CL_INVALID_OPERATION,
          "the memory object's flags forbid the host to {} it", access == Access::Read ? "read" : "write");
}

void checkMapFlags(cl_map_flags flags) {
  require(flags == CL_MAP_WRITE_INVALIDATE_REGION || (flags & ~cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}) == 0,
          CL_INVALID_VALUE, "{:#x} are no valid map flags", flags);
}

void checkMapFlags(cl_map_flags flags, const Memory& memory) {
  checkMapFlags(flags);
  if (flags & CL_MAP_READ) requireHostAccess(memory, Access::Read);
  if (flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) {
    requireHostAccess(memory, Access::Write);
    memory.requireMutable();
  }
}

void checkMigrationFlags(cl_mem_migration_flags flags) {
  requireKnownBits(flags, CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, "migration flags");
}

}  // namespace tuff

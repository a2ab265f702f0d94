// The rules for the flags of buffers and images.
#pragma once

#include "runtime/memory/memory.hpp"

namespace tuff {

constexpr cl_mem_flags kernelAccessFlags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;

void checkMemoryFlags(cl_mem_flags flags);
/// For the functions that say which images there can be.
void checkFlagsOfImageQuery(cl_mem_flags flags);
/// Checks that there is a pointer exactly when the flags ask for one, as those of an immutable object must.
void checkHostPointer(cl_mem_flags flags, const void* pointer);

/// The description of a view that starts `offset` bytes into `parent`. It may not allow more than its parent does, and
/// inherits the flags that it leaves open.
Memory::Description describeView(Memory& parent, cl_mem_flags flags, uint64_t offset);

void requireHostAccess(const Memory& memory, Access access);
void checkMapFlags(cl_map_flags flags);
/// Also checks that the memory object allows them.
void checkMapFlags(cl_map_flags flags, const Memory& memory);
void checkMigrationFlags(cl_mem_migration_flags flags);

}  // namespace tuff

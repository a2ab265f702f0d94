// The driver's side of the checks that TUFF_CHECK puts into kernels.
#pragma once

#include <string_view>

#include "backend-cpu/abi/entry.hpp"
#include "runtime/device/commands.hpp"

namespace tuff::cpu {

/// The address of one of the routines of abi/check_routines.hpp, or null.
void* findCheckRoutine(std::string_view name);

/// Does what `entry`, which calls those routines, would. Faults go to the launch's check, and no group starts after
/// one. `localMemory` is the start of the scratch memory.
void runChecked(Entry entry, const Launch& launch, const Geometry& geometry, std::span<std::byte> localMemory,
                uint64_t first, uint64_t end);

}  // namespace tuff::cpu

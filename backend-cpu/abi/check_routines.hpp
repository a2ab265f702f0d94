// How code with checks calls the driver. Every parameter and result is a 64-bit integer or a string.
//
// `place` is a position in the source, `object` names what a pointer was derived from, and `item` is the linear local
// id of the calling work-item.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tuff::cpu {

enum class CheckRoutine : uint8_t {
  /// (argument, ExtentField) gives the field. The number after the last argument stands for the other global memory
  /// that the kernel has been given, and the next for all of the host's.
  Extent,
  /// (place, object, offset, objectSize, size, alignment, AccessFlags, item) reports an access that must not be made.
  /// Where the object is null, the offset is an address.
  BadAccess,
  /// (place, object, offset, address, size, digest, AccessFlags, item) notes an access that may be to local memory.
  /// Writes of one value have one digest. With CopyAccess, the address of the source stands in its place.
  LocalAccess,
  /// (place, item) goes before a barrier.
  Arrive,
  /// () goes after a barrier, and gives what MayGoOn does.
  Depart,
  /// (item, subGroup) notes that the work-item may have synchronised with others of the sub-group.
  Synchronize,
  /// () gives 0 once the launch has failed.
  MayGoOn,
};

/// In the order of CheckRoutine.
constexpr auto checkRoutineNames = std::to_array<std::string_view>(
    {"tuff.check.extent", "tuff.check.bad_access", "tuff.check.local_access", "tuff.check.arrive", "tuff.check.depart",
     "tuff.check.synchronize", "tuff.check.may_go_on"});

enum class ExtentField : uint8_t { Start, Size, WritableSize };

enum AccessFlags : uint8_t { WriteAccess = 1, AtomicAccess = 2, VolatileAccess = 4, CopyAccess = 8 };

/// In place of a sub-group's id.
constexpr uint64_t wholeWorkGroup = UINT64_MAX;

}  // namespace tuff::cpu

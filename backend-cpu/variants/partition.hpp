// How a range is cut into work-groups.
#pragma once

#include "backend-cpu/abi/entry.hpp"
#include "backend-cpu/abi/variant.hpp"
#include "runtime/device/commands.hpp"

namespace tuff::cpu {

/// A local size for a kernel that can see its work-groups: a few vectors long, with enough groups for all threads.
Size3 suggestLocalSize(const Size3& globalSize, bool mustDivide, unsigned threadCount);

/// For a kernel that cannot see its work-groups, the largest that leave work for all threads, in rough figures so that
/// similar launches share a variant.
Size3 typicalTile(const Size3& globalSize, unsigned threadCount);

/// The work-groups that such a kernel really gets: whole gangs, in long rows or else in tall columns.
Size3 cutIntoTiles(const Size3& globalSize, const Gang& gang, bool tall, unsigned threadCount);

/// The launch's range, cut into groups of this size. The last ones may be smaller.
Geometry geometryOf(const Launch& launch, const Size3& localSize);

}  // namespace tuff::cpu

#pragma once

#include "backend-cpu/codegen/widen/access_groups.hpp"
#include "backend-cpu/codegen/widen/gang_values.hpp"
#include "backend-cpu/codegen/widen/lookups.hpp"

namespace llvm {
class TargetTransformInfo;
}

namespace tuff::cpu {

/// Whether records of `length` elements of `size` bytes, `stride` bytes apart, are worth moving as whole vectors.
bool isDenseEnough(int64_t stride, unsigned size, unsigned length);

/// Whether widenAccess can do this load or store.
bool canWidenAccess(const Shapes& shapes, const llvm::Instruction& access);

/// Does a group of loads or stores for the whole gang, in the cheapest way that their address's shape allows. No byte
/// is written, and no page is read, on behalf of an inactive lane.
void widenAccess(GangValues& values, const AccessGroup& group, const llvm::TargetTransformInfo& target,
                 Lookups& lookups);

}  // namespace tuff::cpu

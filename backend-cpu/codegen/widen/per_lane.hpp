#pragma once

#include "backend-cpu/codegen/widen/gang_values.hpp"

namespace tuff::cpu {

/// Does an instruction that has no vector form once for each active lane, in the order of the work-items.
void runPerLane(GangValues& values, llvm::Instruction& instruction);

/// Combines the updates that a vector or the whole gang makes to one address into one. Returns false, having done
/// nothing, if that is not possible.
bool combineAtomics(GangValues& values, llvm::AtomicRMWInst& update);

}  // namespace tuff::cpu

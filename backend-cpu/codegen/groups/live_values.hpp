#pragma once

#include "backend-cpu/codegen/analysis/shapes.hpp"
#include "backend-cpu/codegen/groups/place_memory.hpp"

namespace tuff::cpu {

/// Sees to it that no value of a function lives across the end of any of `barriers`, which are empty blocks, each with
/// an empty successor. `shapes` are over the work-group. Unless `allSurvive`, a work-item cannot rely on what another
/// has saved in its slot. `stateSize` grows by what is common to the group.
void carryLiveValues(llvm::ArrayRef<llvm::BasicBlock*> barriers, const Shapes& shapes, bool allSurvive, Slots& slots,
                     uint64_t& stateSize);

}  // namespace tuff::cpu

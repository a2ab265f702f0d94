#pragma once

#include "backend-cpu/codegen/widen/gang_values.hpp"

namespace tuff::cpu {

/// Widens a ballot, a shuffle, a reduction or a scan. Each vector of the gang is a sub-group.
void widenSubGroupCall(GangValues& values, llvm::CallInst& call);

}  // namespace tuff::cpu

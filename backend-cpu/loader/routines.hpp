#pragma once

#include <string_view>

namespace tuff::cpu {

/// The address of one of the routines that LLVM calls where the processor lacks an instruction, or null.
void* findRoutine(std::string_view name);

}  // namespace tuff::cpu

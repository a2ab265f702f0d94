#pragma once

#include <string_view>

#include "backend-cpu/loader/loaded_object.hpp"

namespace tuff::cpu {

/// If TUFF_PERF is on, lists the object's code under that name in the file where perf looks for generated code.
void nameForPerf(const LoadedObject& object, std::string_view name);

}  // namespace tuff::cpu

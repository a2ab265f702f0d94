#pragma once

#include "backend-cpu/abi/variant.hpp"
#include "backend-cpu/codegen/toolchain.hpp"
#include "compiler/passes/prepared_kernel.hpp"

namespace tuff::cpu {

/// Gives the kernel what the inspection needs. Returns whether the module's debug information is to reach the object
/// file. If not, only source positions are left in the kernel, for the report.
bool prepareInspection(PreparedKernel& kernel, Inspection inspection, Toolchain& toolchain);

}  // namespace tuff::cpu

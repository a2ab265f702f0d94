#pragma once

#include "backend-cpu/variants/tiered_kernel.hpp"

namespace tuff::cpu {

/// A kernel with one variant for all launches, made for TUFF_CHECK or else, in a program built with -g, for a debugger.
/// Null if neither applies.
std::unique_ptr<TieredKernel> createInspectedKernel(const SharedBinary& program, const KernelInfo& kernel,
                                                    const Processor& processor, unsigned threadCount);

}  // namespace tuff::cpu

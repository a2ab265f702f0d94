// What the process may use of the machine.
#pragma once

#include <sched.h>

#include <cstdint>
#include <string>

#include "backend-cpu/abi/processor.hpp"
#include "runtime/device/capabilities.hpp"

namespace tuff::cpu {

/// The tightest limits of the process's control groups and their ancestors.
struct GroupLimits {
  uint64_t processors = UINT64_MAX;  ///< The quota, rounded up to whole processors.
  uint64_t memory = UINT64_MAX;
};

/// Understands both versions of cgroups. `root` is the folder that holds `proc` and `sys`.
GroupLimits readGroupLimits(const std::string& root = "");

/// The processors on which the calling thread may run.
cpu_set_t allowedProcessors();

/// The processors that stand for `count` units from `first` on, of the `total` that `all` stands for.
cpu_set_t shareOf(const cpu_set_t& all, unsigned first, unsigned count, unsigned total);

Capabilities describeMachine(const Processor& processor, const cpu_set_t& allowed);

}  // namespace tuff::cpu

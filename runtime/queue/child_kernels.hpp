// Device-side enqueue, for devices that use the host's addresses.
#pragma once

#include <functional>

#include "runtime/program/kernel.hpp"
#include "runtime/queue/job.hpp"

namespace tuff {

/// Bounds the commands that are waiting, or whose descendants are, below one kernel that the host has enqueued.
constexpr cl_uint deviceQueueSize = 64 << 20;

/// Runs a job and then the kernels that it has enqueued, each after its parent has ended, as every enqueue flag allows.
/// Returns the time at which the job itself ended.
using FamilyRun = std::function<uint64_t()>;

/// Ends `job` with a launch of a kernel that may enqueue others. The job must outlive the result, and only that runs
/// it.
FamilyRun addLaunchWithChildren(Job& job, Kernel& kernel, const NDRange& range);

}  // namespace tuff

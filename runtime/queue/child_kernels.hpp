// Device-side enqueue, for devices that use the host's addresses.
#pragma once

#include "runtime/program/kernel.hpp"
#include "runtime/queue/task.hpp"

namespace tuff {

/// Bounds the commands that are waiting, or whose descendants are, below one kernel that the host has enqueued.
constexpr cl_uint deviceQueueSize = 64 << 20;

/// Makes `task` launch a kernel that may enqueue others. The task runs those too, each after its parent has ended, as
/// every enqueue flag allows, and ends with the last of them.
void launchWithChildren(Task& task, Kernel& kernel, const NDRange& range);

}  // namespace tuff

#pragma once

#include <CL/cl.h>

#include <span>

#include "runtime/device/commands.hpp"

namespace tuff {

class Task;

/// Adds a task that has its times to its queue's track of the timeline.
void traceTask(const Task& task, std::span<const Command> commands, cl_int status);

}  // namespace tuff

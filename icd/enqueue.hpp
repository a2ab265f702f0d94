// What all clEnqueue functions share.
#pragma once

#include "icd/api_call.hpp"
#include "runtime/queue/queue.hpp"
#include "runtime/queue/task.hpp"

namespace tuff {

/// The arguments that say when a command runs, and who learns of its end.
struct Timing {
  cl_uint waitCount = 0;
  const cl_event* waitList = nullptr;
  cl_event* event = nullptr;
  cl_bool blocks = CL_FALSE;
  Ordering ordering;
};

inline Queue& onHost(Queue& queue) {
  require(!queue.isOnDevice(), CL_INVALID_COMMAND_QUEUE, "only kernels can use a queue on the device");
  return queue;
}

/// An empty task that awaits the wait list, which is checked.
Ref<Task> createTask(Queue& queue, cl_command_type type, const Timing& timing);
/// Enqueues it, and waits if asked to.
void commitTask(Task& task, const Timing& timing);

/// `build` checks the other arguments and fills in the task's Job, or the Task itself if it takes that.
template <class Build>
cl_int apiEnqueue(cl_command_queue handle, cl_command_type type, const Timing& timing, const Build& build,
                  const char* function = __builtin_FUNCTION()) {
  const auto enqueue = [&](Queue& queue) {
    const Ref<Task> task = createTask(queue, type, timing);
    if constexpr (std::is_invocable_v<Build, Task&>) {
      build(*task);
    } else {
      build(task->job());
    }
    commitTask(*task, timing);
  };
  return apiCall(handle, enqueue, function);
}

/// For clEnqueueMapBuffer and clEnqueueMapImage. `map` returns the pointer.
template <class Map>
void* apiMap(cl_command_queue queue, cl_mem memory, cl_command_type type, const Timing& timing, cl_int* errorCode,
             const Map& map, const char* function = __builtin_FUNCTION()) {
  void* pointer = nullptr;
  const cl_int status = apiEnqueue(queue, type, timing, [&](Job& job) { pointer = map(job); }, function);
  if (errorCode) *errorCode = status;
  if (status == CL_SUCCESS) return pointer;
  if (pointer) unwrap(memory).removeMapping(pointer);
  return nullptr;
}

}  // namespace tuff

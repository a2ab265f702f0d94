#include "icd/enqueue.hpp"

namespace tuff {

Ref<Task> createTask(Queue& queue, cl_command_type type, const Timing& timing) {
  Ref<Task> task = make<Task>(onHost(queue), type);
  for (cl_event event : listOf(timing.waitCount, timing.waitList, "events", CL_INVALID_EVENT_WAIT_LIST)) {
    task->addAwaited(unwrapIn(queue.context(), event, CL_INVALID_EVENT_WAIT_LIST));
  }
  return task;
}

void commitTask(Task& task, const Timing& timing) {
  Queue& queue = *task.queue();
  queue.enqueue(task, timing.ordering);
  if (timing.blocks) {
    const cl_int status = task.wait();
    queue.throwIfCommandFailed();
    require(status == CL_COMPLETE, status, "the command was terminated");
  }
  if (timing.event) *timing.event = task.giveToApplication();
}

}  // namespace tuff

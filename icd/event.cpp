// Events, markers, barriers and profiling.
#include "icd/enqueue.hpp"
#include "icd/reply.hpp"

using namespace tuff;

namespace {

void answerEventQuery(const Event& event, cl_event_info name, const Reply& reply) {
  switch (name) {
    case CL_EVENT_COMMAND_QUEUE:            return reply.handleOrNull(event.queue());
    case CL_EVENT_CONTEXT:                  return reply.handle(event.context());
    case CL_EVENT_COMMAND_TYPE:             return reply.value<cl_command_type>(event.commandType());
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return reply.value<cl_int>(event.status());
    case CL_EVENT_REFERENCE_COUNT:          return reply.value<cl_uint>(event.applicationCount());
    default:                                failForQuery(name);
  }
}

void answerProfilingQuery(const Event& event, cl_profiling_info name, const Reply& reply) {
  require(event.queue() && event.queue()->profiles(), CL_PROFILING_INFO_NOT_AVAILABLE,
          "the event is not from a queue with CL_QUEUE_PROFILING_ENABLE");
  require(event.status() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE, "the command is not complete");
  const Task::Times& times = static_cast<const Task&>(event).times();
  switch (name) {
    case CL_PROFILING_COMMAND_QUEUED:   return reply.value<cl_ulong>(times.queued);
    case CL_PROFILING_COMMAND_SUBMIT:   return reply.value<cl_ulong>(times.submitted);
    case CL_PROFILING_COMMAND_START:    return reply.value<cl_ulong>(times.started);
    case CL_PROFILING_COMMAND_END:      return reply.value<cl_ulong>(times.ended);
    case CL_PROFILING_COMMAND_COMPLETE: return reply.value<cl_ulong>(times.completed);
    default:                            failForQuery(name);
  }
}

void addNothing(Job&) {}

}  // namespace

cl_event clCreateUserEvent(cl_context handle, cl_int* errorCode) {
  return apiCreate(handle, errorCode, [](Context& context) { return make<UserEvent>(context)->giveToApplication(); });
}

cl_int clSetUserEventStatus(cl_event handle, cl_int status) {
  return apiCall(handle, [&](Event& event) {
    require(!event.queue(), CL_INVALID_EVENT, "the event is not a user event");
    require(status <= CL_COMPLETE, CL_INVALID_VALUE, "the status must be CL_COMPLETE or negative");
    static_cast<UserEvent&>(event).setStatus(status);
  });
}

cl_int clWaitForEvents(cl_uint count, const cl_event* handles) {
  if (count == 0 || !handles) return CL_INVALID_VALUE;
  return apiCall(handles[0], [&](Event& first) {
    const std::span events(handles, count);
    for (cl_event event : events) unwrapIn(first.context(), event);
    cl_int failure = CL_COMPLETE;
    for (cl_event event : events) failure = std::min(failure, Ref(unwrap(event))->wait());
    require(failure == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event has status {}", failure);
  });
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t capacity, void* value, size_t* size) {
  return apiQuery(event, name, {capacity, value, size}, answerEventQuery);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t capacity, void* value, size_t* size) {
  return apiQuery(event, name, {capacity, value, size}, answerProfilingQuery);
}

cl_int clSetEventCallback(cl_event handle, cl_int status, void(CL_CALLBACK* callback)(cl_event, cl_int, void*),
                          void* userData) {
  return apiCall(handle, [&](Event& event) {
    requireGiven(callback, "the callback");
    require(status == CL_SUBMITTED || status == CL_RUNNING || status == CL_COMPLETE, CL_INVALID_VALUE,
            "there are no callbacks for status {}", status);
    event.addCallback({callback, userData, status});
  });
}

cl_int clRetainEvent(cl_event event) { return apiRetain(event); }
cl_int clReleaseEvent(cl_event event) { return apiRelease(event); }

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList,
                                   cl_event* event) {
  const Ordering ordering{.followsAll = waitCount == 0};
  return apiEnqueue(queue, CL_COMMAND_MARKER, {waitCount, waitList, event, CL_FALSE, ordering}, addNothing);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList,
                                    cl_event* event) {
  const Ordering ordering{.followsAll = waitCount == 0, .precedesAll = true};
  return apiEnqueue(queue, CL_COMMAND_BARRIER, {waitCount, waitList, event, CL_FALSE, ordering}, addNothing);
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_MARKER, {.event = event, .ordering = {.followsAll = true}},
                    [&](Job&) { requireGiven(event, "the place for the event"); });
}

cl_int clEnqueueBarrier(cl_command_queue queue) { return clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr); }

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event* events) {
  return apiEnqueue(queue, CL_COMMAND_BARRIER, {.ordering = {.precedesAll = true}}, [&](Task& task) {
    for (cl_event event : nonEmptyListOf(count, events, "events")) task.addAwaited(unwrapIn(task.context(), event));
  });
}

// cl_khr_command_buffer, but for launches.
#include "icd/command_buffer.hpp"

#include "icd/enqueue.hpp"
#include "icd/reply.hpp"
#include "icd/transfers.hpp"

namespace tuff {
namespace {

CommandBuffer::Description describe(const cl_command_buffer_properties_khr* properties) {
  CommandBuffer::Description description;
  description.properties = parseProperties(properties, CL_INVALID_VALUE, [&](cl_ulong name, cl_ulong value) {
    switch (name) {
      case CL_COMMAND_BUFFER_FLAGS_KHR:                    description.flags = value; return true;
      case CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR: description.assertions = value; return true;
      default:                                             return false;
    }
  });
  requireKnownBits(description.flags, CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR | CL_COMMAND_BUFFER_MUTABLE_KHR, "flags");
  requireKnownBits(description.assertions, CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR, "assertions");
  return description;
}

Queue& queueFor(const CommandBuffer& buffer, cl_uint count, const cl_command_queue* queues) {
  if (listOf(count, queues, "queues").empty()) return buffer.queue();
  require(count == 1, CL_INVALID_VALUE, "a command buffer has one queue, not {}", count);
  Queue& queue = unwrapIn(buffer.context(), queues[0]);
  require(queue.slot() == buffer.queue().slot(), CL_INVALID_DEVICE, "the command buffer is for another device");
  return queue;
}

cl_command_buffer_state_khr stateOf(const CommandBuffer& buffer) {
  const auto lock = buffer.lock();
  if (!buffer.isFinalized()) return CL_COMMAND_BUFFER_STATE_RECORDING_KHR;
  return buffer.isExecutable() ? CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR : CL_COMMAND_BUFFER_STATE_FINALIZED_KHR;
}

void answerCommandBufferQuery(const CommandBuffer& buffer, cl_command_buffer_info_khr name, const Reply& reply) {
  switch (name) {
    case CL_COMMAND_BUFFER_NUM_QUEUES_KHR:       return reply.value<cl_uint>(1);
    case CL_COMMAND_BUFFER_QUEUES_KHR:           return reply.handle(buffer.queue());
    case CL_COMMAND_BUFFER_CONTEXT_KHR:          return reply.handle(buffer.context());
    case CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR:  return reply.value<cl_uint>(buffer.applicationCount());
    case CL_COMMAND_BUFFER_STATE_KHR:            return reply.value<cl_command_buffer_state_khr>(stateOf(buffer));
    case CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR: return reply.list<cl_properties>(buffer.description().properties);
    default:                                     failForQuery(name);
  }
}

/// Records the copies and fills that `build` adds to a job.
template <class Build>
cl_int apiRecordJob(const Recording& recording, const cl_command_properties_khr* properties,
                    const cl_mutable_command_khr* mutableHandle, const Build& build,
                    const char* function = __builtin_FUNCTION()) {
  const auto makeStep = [&](CommandBuffer& buffer) {
    require(!properties || *properties == 0, CL_INVALID_VALUE, "only launches have properties");
    require(!mutableHandle, CL_INVALID_VALUE, "only launches are mutable");
    auto job = std::make_unique<Job>(buffer.context(), buffer.queue().slot());
    build(*job);
    return job;
  };
  return apiRecord(recording, makeStep, function);
}

}  // namespace

void checkRecording(const CommandBuffer& buffer, const Recording& recording) {
  require(!recording.queue, CL_INVALID_COMMAND_QUEUE, "a recorded command takes no queue");
  require(!buffer.isFinalized(), CL_INVALID_OPERATION, "the command buffer has been finalized");
  constexpr cl_int code = CL_INVALID_SYNC_POINT_WAIT_LIST_KHR;
  for (const cl_sync_point_khr point :
       listOf(recording.waitCount, recording.waitList, "synchronisation points", code)) {
    require(buffer.isSyncPoint(point), code, "the command buffer has no synchronisation point {}", point);
  }
}

}  // namespace tuff

using namespace tuff;

cl_command_buffer_khr clCreateCommandBufferKHR(cl_uint queueCount, const cl_command_queue* queues,
                                               const cl_command_buffer_properties_khr* properties, cl_int* errorCode) {
  if (queueCount != 1 || !queues) {
    if (errorCode) *errorCode = CL_INVALID_VALUE;
    return nullptr;
  }
  return apiCreate(queues[0], errorCode, [&](Queue& queue) {
    Queue& hostQueue = onHost(queue);  // Its error comes before those of the properties.
    return make<CommandBuffer>(hostQueue, describe(properties))->giveToApplication();
  });
}

cl_int clRetainCommandBufferKHR(cl_command_buffer_khr buffer) { return apiRetain(buffer); }
cl_int clReleaseCommandBufferKHR(cl_command_buffer_khr buffer) { return apiRelease(buffer); }

cl_int clFinalizeCommandBufferKHR(cl_command_buffer_khr handle) {
  return apiCall(handle, [](CommandBuffer& buffer) {
    const auto lock = buffer.lock();
    require(!buffer.isFinalized(), CL_INVALID_OPERATION, "the command buffer has been finalized");
    buffer.finalize();
  });
}

cl_int clEnqueueCommandBufferKHR(cl_uint queueCount, cl_command_queue* queues, cl_command_buffer_khr handle,
                                 cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiCall(handle, [&](CommandBuffer& buffer) {
    const Timing timing{waitCount, waitList, event};
    const Ref<Task> task = createTask(queueFor(buffer, queueCount, queues), CL_COMMAND_COMMAND_BUFFER_KHR, timing);
    {
      const auto lock = buffer.lock();
      require(buffer.isExecutable(), CL_INVALID_OPERATION, "the command buffer is not finalized, or lacks arguments");
      buffer.addTo(*task);
    }
    commitTask(*task, timing);
  });
}

cl_int clGetCommandBufferInfoKHR(cl_command_buffer_khr buffer, cl_command_buffer_info_khr name, size_t capacity,
                                 void* value, size_t* size) {
  return apiQuery(buffer, name, {capacity, value, size}, answerCommandBufferQuery);
}

cl_int clCommandBarrierWithWaitListKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                                       const cl_command_properties_khr* properties, cl_uint waitCount,
                                       const cl_sync_point_khr* waitList, cl_sync_point_khr* point,
                                       cl_mutable_command_khr* handle) {
  return apiRecordJob({buffer, queue, waitCount, waitList, point}, properties, handle, [](Job&) {});
}

cl_int clCommandCopyBufferKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                              const cl_command_properties_khr* properties, cl_mem source, cl_mem target,
                              size_t sourceOffset, size_t targetOffset, size_t size, cl_uint waitCount,
                              const cl_sync_point_khr* waitList, cl_sync_point_khr* point,
                              cl_mutable_command_khr* handle) {
  return apiRecordJob({buffer, queue, waitCount, waitList, point}, properties, handle,
                      [&](Job& job) { addBufferCopy(job, source, target, sourceOffset, targetOffset, size); });
}

cl_int clCommandCopyBufferRectKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                                  const cl_command_properties_khr* properties, cl_mem source, cl_mem target,
                                  const size_t* sourceOrigin, const size_t* targetOrigin, const size_t* region,
                                  size_t sourceRowPitch, size_t sourceSlicePitch, size_t targetRowPitch,
                                  size_t targetSlicePitch, cl_uint waitCount, const cl_sync_point_khr* waitList,
                                  cl_sync_point_khr* point, cl_mutable_command_khr* handle) {
  return apiRecordJob({buffer, queue, waitCount, waitList, point}, properties, handle, [&](Job& job) {
    addRectangleCopy(job, source, target, {sourceOrigin, sourceRowPitch, sourceSlicePitch},
                     {targetOrigin, targetRowPitch, targetSlicePitch}, region);
  });
}

cl_int clCommandFillBufferKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                              const cl_command_properties_khr* properties, cl_mem target, const void* pattern,
                              size_t patternSize, size_t offset, size_t size, cl_uint waitCount,
                              const cl_sync_point_khr* waitList, cl_sync_point_khr* point,
                              cl_mutable_command_khr* handle) {
  return apiRecordJob({buffer, queue, waitCount, waitList, point}, properties, handle,
                      [&](Job& job) { addBufferFill(job, target, pattern, patternSize, offset, size); });
}

cl_int clCommandCopyImageKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                             const cl_command_properties_khr* properties, cl_mem source, cl_mem target,
                             const size_t* sourceOrigin, const size_t* targetOrigin, const size_t* region,
                             cl_uint waitCount, const cl_sync_point_khr* waitList, cl_sync_point_khr* point,
                             cl_mutable_command_khr* handle) {
  return apiRecordJob({buffer, queue, waitCount, waitList, point}, properties, handle,
                      [&](Job& job) { addImageCopy(job, source, target, sourceOrigin, targetOrigin, region); });
}

cl_int clCommandCopyImageToBufferKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                                     const cl_command_properties_khr* properties, cl_mem image, cl_mem target,
                                     const size_t* origin, const size_t* region, size_t offset, cl_uint waitCount,
                                     const cl_sync_point_khr* waitList, cl_sync_point_khr* point,
                                     cl_mutable_command_khr* handle) {
  return apiRecordJob({buffer, queue, waitCount, waitList, point}, properties, handle,
                      [&](Job& job) { addImageToBufferCopy(job, image, target, origin, region, offset); });
}

cl_int clCommandCopyBufferToImageKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                                     const cl_command_properties_khr* properties, cl_mem source, cl_mem image,
                                     size_t offset, const size_t* origin, const size_t* region, cl_uint waitCount,
                                     const cl_sync_point_khr* waitList, cl_sync_point_khr* point,
                                     cl_mutable_command_khr* handle) {
  return apiRecordJob({buffer, queue, waitCount, waitList, point}, properties, handle,
                      [&](Job& job) { addBufferToImageCopy(job, source, image, offset, origin, region); });
}

cl_int clCommandFillImageKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                             const cl_command_properties_khr* properties, cl_mem image, const void* color,
                             const size_t* origin, const size_t* region, cl_uint waitCount,
                             const cl_sync_point_khr* waitList, cl_sync_point_khr* point,
                             cl_mutable_command_khr* handle) {
  return apiRecordJob({buffer, queue, waitCount, waitList, point}, properties, handle,
                      [&](Job& job) { addImageFill(job, image, color, origin, region); });
}

cl_int clCommandSVMMemcpyKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                             const cl_command_properties_khr* properties, void* target, const void* source, size_t size,
                             cl_uint waitCount, const cl_sync_point_khr* waitList, cl_sync_point_khr* point,
                             cl_mutable_command_khr* handle) {
  return apiRecordJob({buffer, queue, waitCount, waitList, point}, properties, handle,
                      [&](Job& job) { addSharedMemoryCopy(job, target, source, size); });
}

cl_int clCommandSVMMemFillKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                              const cl_command_properties_khr* properties, void* target, const void* pattern,
                              size_t patternSize, size_t size, cl_uint waitCount, const cl_sync_point_khr* waitList,
                              cl_sync_point_khr* point, cl_mutable_command_khr* handle) {
  return apiRecordJob({buffer, queue, waitCount, waitList, point}, properties, handle,
                      [&](Job& job) { addSharedMemoryFill(job, target, pattern, patternSize, size); });
}

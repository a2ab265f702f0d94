#include "icd/enqueue.hpp"
#include "icd/reply.hpp"
#include "runtime/queue/child_kernels.hpp"

using namespace tuff;

namespace {

cl_command_queue createQueue(Context& context, Slot slot, cl_command_queue_properties flags,
                             std::vector<cl_queue_properties> properties, std::optional<cl_ulong> size) {
  requireKnownBits(flags, Queue::supportedFlags | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT, "queue's flags");
  const bool isOnDevice = (flags & CL_QUEUE_ON_DEVICE) != 0;
  require(isOnDevice ? (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0 : !(flags & CL_QUEUE_ON_DEVICE_DEFAULT),
          CL_INVALID_VALUE, "a default queue must be on the device, and one on the device must be out of order");
  require(isOnDevice ? size.value_or(0) <= deviceQueueSize : !size, CL_INVALID_VALUE,
          "only a queue on the device has a size, of at most {} bytes", deviceQueueSize);
  require(!isOnDevice || context.device(slot).capabilities().usesHostAddresses, CL_INVALID_QUEUE_PROPERTIES,
          "the device has no queues of its own");
  const Ref<Queue> queue = make<Queue>(context, slot, flags, std::move(properties), size.value_or(deviceQueueSize));
  return flags & CL_QUEUE_ON_DEVICE_DEFAULT ? context.shareDefaultDeviceQueue(*queue) : queue->giveToApplication();
}

void answerQueueQuery(const Queue& queue, cl_command_queue_info name, const Reply& reply) {
  switch (name) {
    case CL_QUEUE_CONTEXT:          return reply.handle(queue.context());
    case CL_QUEUE_DEVICE:           return reply.handle(queue.device());
    case CL_QUEUE_REFERENCE_COUNT:  return reply.value<cl_uint>(queue.applicationCount());
    case CL_QUEUE_PROPERTIES:       return reply.value<cl_command_queue_properties>(queue.flags());
    case CL_QUEUE_PROPERTIES_ARRAY: return reply.list<cl_queue_properties>(queue.properties());
    case CL_QUEUE_DEVICE_DEFAULT:
      return reply.value<cl_command_queue>(queue.context().defaultDeviceQueue(queue.slot()));
    case CL_QUEUE_SIZE:
      require(queue.isOnDevice(), CL_INVALID_COMMAND_QUEUE, "only a queue on the device has a size");
      return reply.value<cl_uint>(queue.size());
    default: failForQuery(name);
  }
}

}  // namespace

cl_command_queue clCreateCommandQueueWithProperties(cl_context handle, cl_device_id device,
                                                    const cl_queue_properties* properties, cl_int* errorCode) {
  return apiCreate(handle, errorCode, [&](Context& context) {
    const Slot slot = context.slotOf(unwrap(device));
    cl_command_queue_properties flags = 0;
    std::optional<cl_ulong> size;
    auto parsed =
        parseProperties(properties, CL_INVALID_VALUE, [&](cl_queue_properties name, cl_queue_properties value) {
          if (name == CL_QUEUE_PROPERTIES) flags = value;
          if (name == CL_QUEUE_SIZE) size = value;
          return name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_SIZE;
        });
    return createQueue(context, slot, flags, std::move(parsed), size);
  });
}

cl_command_queue clCreateCommandQueue(cl_context handle, cl_device_id device, cl_command_queue_properties flags,
                                      cl_int* errorCode) {
  return apiCreate(handle, errorCode, [&](Context& context) {
    const Slot slot = context.slotOf(unwrap(device));
    requireKnownBits(flags, Queue::supportedFlags, "queue's flags");
    return createQueue(context, slot, flags, {}, {});
  });
}

cl_int clSetDefaultDeviceCommandQueue(cl_context handle, cl_device_id device, cl_command_queue queueHandle) {
  return apiCall(handle, [&](Context& context) {
    const Slot slot = context.slotOf(unwrap(device));
    require(context.device(slot).capabilities().usesHostAddresses, CL_INVALID_OPERATION,
            "the device has no queues of its own");
    Queue& queue = unwrap(queueHandle);
    require(queue.isOnDevice() && &queue.context() == &context && queue.slot() == slot, CL_INVALID_COMMAND_QUEUE,
            "the queue is not on that device");
    context.setDefaultDeviceQueue(queue);
  });
}

cl_int clRetainCommandQueue(cl_command_queue queue) { return apiRetain(queue); }
cl_int clReleaseCommandQueue(cl_command_queue queue) { return apiRelease(queue); }

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name, size_t capacity, void* value,
                             size_t* size) {
  return apiQuery(queue, name, {capacity, value, size}, answerQueueQuery);
}

cl_int clFlush(cl_command_queue handle) {
  return apiCall(handle, [](Queue& queue) { onHost(queue).backend().flush(); });
}

cl_int clFinish(cl_command_queue handle) {
  return apiCall(handle, [](Queue& queue) { onHost(queue).finish(); });
}

#include "runtime/queue/queue.hpp"

#include "icd/reply.hpp"

using namespace tuff;

namespace {

cl_command_queue createQueue(Context& context, Slot slot, cl_command_queue_properties flags,
                             std::vector<cl_queue_properties> properties) {
  requireKnownBits(flags, Queue::supportedFlags | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT, "queue's flags");
  const bool isOnDevice = (flags & CL_QUEUE_ON_DEVICE) != 0;
  require(isOnDevice ? (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0 : !(flags & CL_QUEUE_ON_DEVICE_DEFAULT),
          CL_INVALID_VALUE, "a default queue must be on the device, and one on the device must be out of order");
  require(!isOnDevice, CL_INVALID_QUEUE_PROPERTIES, "queues on the device are not supported");
  return make<Queue>(context, slot, flags, std::move(properties))->giveToApplication();
}

void answerQueueQuery(const Queue& queue, cl_command_queue_info name, const Reply& reply) {
  switch (name) {
    case CL_QUEUE_CONTEXT:          return reply.handle(queue.context());
    case CL_QUEUE_DEVICE:           return reply.handle(queue.device());
    case CL_QUEUE_REFERENCE_COUNT:  return reply.value<cl_uint>(queue.applicationCount());
    case CL_QUEUE_PROPERTIES:       return reply.value<cl_command_queue_properties>(queue.flags());
    case CL_QUEUE_PROPERTIES_ARRAY: return reply.list<cl_queue_properties>(queue.properties());
    case CL_QUEUE_DEVICE_DEFAULT:   return reply.value<cl_command_queue>(nullptr);
    case CL_QUEUE_SIZE:             fail(CL_INVALID_COMMAND_QUEUE, "only a queue on the device has a size");
    default:                        failForQuery(name);
  }
}

}  // namespace

cl_command_queue clCreateCommandQueueWithProperties(cl_context handle, cl_device_id device,
                                                    const cl_queue_properties* properties, cl_int* errorCode) {
  return apiCreate(handle, errorCode, [&](Context& context) {
    const Slot slot = context.slotOf(unwrap(device));
    cl_command_queue_properties flags = 0;
    bool hasSize = false;
    auto parsed =
        parseProperties(properties, CL_INVALID_VALUE, [&](cl_queue_properties name, cl_queue_properties value) {
          if (name == CL_QUEUE_PROPERTIES) flags = value;
          hasSize |= name == CL_QUEUE_SIZE;
          return name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_SIZE;
        });
    require(!hasSize || (flags & CL_QUEUE_ON_DEVICE), CL_INVALID_VALUE, "only a queue on the device has a size");
    return createQueue(context, slot, flags, std::move(parsed));
  });
}

cl_command_queue clCreateCommandQueue(cl_context handle, cl_device_id device, cl_command_queue_properties flags,
                                      cl_int* errorCode) {
  return apiCreate(handle, errorCode,
                   [&](Context& context) { return createQueue(context, context.slotOf(unwrap(device)), flags, {}); });
}

cl_int clRetainCommandQueue(cl_command_queue queue) { return apiRetain(queue); }
cl_int clReleaseCommandQueue(cl_command_queue queue) { return apiRelease(queue); }

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name, size_t capacity, void* value,
                             size_t* size) {
  return apiQuery(queue, name, {capacity, value, size}, answerQueueQuery);
}

cl_int clFlush(cl_command_queue handle) {
  return apiCall(handle, [](Queue& queue) { queue.device().backend().flush(); });
}

cl_int clFinish(cl_command_queue handle) {
  return apiCall(handle, [](Queue& queue) { queue.finish(); });
}

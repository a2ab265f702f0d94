// cl_intel_unified_shared_memory. Its three kinds of allocation are all shared virtual memory, with a label.
#include "icd/enqueue.hpp"
#include "icd/memory_flags.hpp"
#include "icd/reply.hpp"
#include "icd/transfers.hpp"

using namespace tuff;

namespace {

cl_mem_alloc_flags_intel parseFlags(const cl_mem_properties_intel* properties,
                                    cl_unified_shared_memory_type_intel type) {
  constexpr cl_bitfield placements =
      CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
  cl_mem_alloc_flags_intel flags = 0;
  parseProperties(properties, CL_INVALID_PROPERTY, [&](cl_ulong name, cl_ulong value) {
    flags = value;
    return name == CL_MEM_ALLOC_FLAGS_INTEL;
  });
  requireKnownBits(flags, CL_MEM_ALLOC_WRITE_COMBINED_INTEL | (type == CL_MEM_TYPE_SHARED_INTEL ? placements : 0),
                   "allocation flags", CL_INVALID_PROPERTY);
  require((flags & placements) != placements, CL_INVALID_PROPERTY, "the flags ask for two initial placements");
  return flags;
}

void* allocate(Context& context, cl_unified_shared_memory_type_intel type, cl_device_id device,
               const cl_mem_properties_intel* properties, size_t size, cl_uint alignment) {
  const std::optional<Slot> slot =
      device || type == CL_MEM_TYPE_DEVICE_INTEL ? context.slotOf(unwrap(device)) : context.hostSlot();
  require(slot && context.device(*slot).capabilities().usesHostAddresses, CL_INVALID_OPERATION,
          "the device has no unified shared memory");
  return context.sharedMemory().allocate(context.backend(*slot), size, alignment,
                                         {type, device, parseFlags(properties, type)});
}

void answerAllocationQuery(SharedMemory::Block block, cl_mem_info_intel name, const Reply& reply) {
  if (block.origin.type == 0) block = {.origin = {.type = CL_MEM_TYPE_UNKNOWN_INTEL}};
  switch (name) {
    case CL_MEM_ALLOC_TYPE_INTEL:     return reply.value<cl_unified_shared_memory_type_intel>(block.origin.type);
    case CL_MEM_ALLOC_BASE_PTR_INTEL: return reply.value<void*>(block.base);
    case CL_MEM_ALLOC_SIZE_INTEL:     return reply.value<size_t>(block.size);
    case CL_MEM_ALLOC_DEVICE_INTEL:   return reply.value<cl_device_id>(block.origin.device);
    case CL_MEM_ALLOC_FLAGS_INTEL:    return reply.value<cl_mem_alloc_flags_intel>(block.origin.flags);
    default:                          failForQuery(name);
  }
}

}  // namespace

void* clHostMemAllocINTEL(cl_context handle, const cl_mem_properties_intel* properties, size_t size, cl_uint alignment,
                          cl_int* errorCode) {
  return apiCreate(handle, errorCode, [&](Context& context) {
    return allocate(context, CL_MEM_TYPE_HOST_INTEL, nullptr, properties, size, alignment);
  });
}

void* clDeviceMemAllocINTEL(cl_context handle, cl_device_id device, const cl_mem_properties_intel* properties,
                            size_t size, cl_uint alignment, cl_int* errorCode) {
  return apiCreate(handle, errorCode, [&](Context& context) {
    return allocate(context, CL_MEM_TYPE_DEVICE_INTEL, device, properties, size, alignment);
  });
}

void* clSharedMemAllocINTEL(cl_context handle, cl_device_id device, const cl_mem_properties_intel* properties,
                            size_t size, cl_uint alignment, cl_int* errorCode) {
  return apiCreate(handle, errorCode, [&](Context& context) {
    return allocate(context, CL_MEM_TYPE_SHARED_INTEL, device, properties, size, alignment);
  });
}

cl_int clMemFreeINTEL(cl_context handle, void* pointer) {
  return apiCall(handle, [&](Context& context) { context.sharedMemory().free(pointer); });
}

cl_int clMemBlockingFreeINTEL(cl_context handle, void* pointer) {
  return apiCall(handle, [&](Context& context) {
    if (pointer) context.finishQueues();
    context.sharedMemory().free(pointer);
  });
}

cl_int clGetMemAllocInfoINTEL(cl_context handle, const void* pointer, cl_mem_info_intel name, size_t capacity,
                              void* value, size_t* size) {
  return apiCall(handle, [&](Context& context) {
    answerAllocationQuery(context.sharedMemory().find(pointer).value_or(SharedMemory::Block{}), name,
                          {capacity, value, size});
  });
}

cl_int clEnqueueMemFillINTEL(cl_command_queue queue, void* target, const void* pattern, size_t patternSize, size_t size,
                             cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_MEMFILL_INTEL, {waitCount, waitList, event},
                    [&](Job& job) { addSharedMemoryFill(job, target, pattern, patternSize, size); });
}

cl_int clEnqueueMemsetINTEL(cl_command_queue queue, void* target, cl_int value, size_t size, cl_uint waitCount,
                            const cl_event* waitList, cl_event* event) {
  const auto byte = static_cast<cl_uchar>(value);
  return clEnqueueMemFillINTEL(queue, target, &byte, 1, size, waitCount, waitList, event);
}

cl_int clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocks, void* target, const void* source, size_t size,
                            cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_MEMCPY_INTEL, {waitCount, waitList, event, blocks},
                    [&](Job& job) { addSharedMemoryCopy(job, target, source, size); });
}

cl_int clEnqueueMigrateMemINTEL(cl_command_queue queue, const void* pointer, size_t, cl_mem_migration_flags flags,
                                cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_MIGRATEMEM_INTEL, {waitCount, waitList, event}, [&](Job&) {
    requireGiven(pointer, "the pointer");
    checkMigrationFlags(flags);
  });
}

cl_int clEnqueueMemAdviseINTEL(cl_command_queue queue, const void* pointer, size_t, cl_mem_advice_intel advice,
                               cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_MEMADVISE_INTEL, {waitCount, waitList, event}, [&](Job&) {
    requireGiven(pointer, "the pointer");
    require(advice == 0, CL_INVALID_VALUE, "there is no advice {:#x}", advice);
  });
}

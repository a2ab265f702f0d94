// Creating buffers, and what buffers and images have in common.
#include "icd/enqueue.hpp"
#include "icd/memory_flags.hpp"
#include "icd/regions.hpp"
#include "icd/reply.hpp"
#include "runtime/device/run_now.hpp"
#include "runtime/platform/limits.hpp"

using namespace tuff;

namespace {

cl_mem createBuffer(Context& context, const cl_mem_properties* properties, cl_mem_flags flags, size_t size,
                    void* hostPointer) {
  Memory::Description description{.flags = flags, .size = size};
  description.properties = parseProperties(properties, CL_INVALID_PROPERTY, [&](cl_ulong name, cl_ulong value) {
    description.exposesAddress = value != CL_FALSE;
    return name == CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT;
  });
  checkMemoryFlags(flags);
  require(size > 0 && size <= context.maxAllocationSize(), CL_INVALID_BUFFER_SIZE,
          "a buffer's size must be from 1 to {} bytes, not {}", context.maxAllocationSize(), size);
  checkHostPointer(flags, hostPointer);
  if (const auto block = hostPointer ? context.sharedMemory().find(hostPointer) : std::nullopt) {
    require(size <= block->sizeFrom(hostPointer), CL_INVALID_BUFFER_SIZE,
            "the buffer is larger than the shared memory");
    description.isInSharedMemory = (flags & CL_MEM_USE_HOST_PTR) != 0;
  }
  if (flags & CL_MEM_USE_HOST_PTR) description.applicationMemory = static_cast<std::byte*>(hostPointer);

  const Ref<Memory> buffer = Memory::create(context, std::move(description));
  if (flags & CL_MEM_COPY_HOST_PTR) buffer->storage().initialize(hostLocation(hostPointer), {size, 1, 1}, 0, 0);
  return buffer->giveToApplication();
}

std::vector<cl_ulong> deviceAddresses(const Memory& memory) {
  require(memory.description().exposesAddress && memory.isBuffer(), CL_INVALID_OPERATION,
          "the memory object was not created with CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT");
  std::vector<cl_ulong> addresses(memory.context().slotCount());
  for (Slot slot = 0; slot < addresses.size(); ++slot) addresses[slot] = memory.deviceAddress(slot);
  return addresses;
}

void answerMemoryQuery(const Memory& memory, cl_mem_info name, const Reply& reply) {
  const Memory::Description& description = memory.description();
  switch (name) {
    case CL_MEM_TYPE:                 return reply.value<cl_mem_object_type>(memory.type());
    case CL_MEM_FLAGS:                return reply.value<cl_mem_flags>(memory.flags());
    case CL_MEM_SIZE:                 return reply.value<size_t>(memory.size());
    case CL_MEM_HOST_PTR:             return reply.value<void*>(description.applicationMemory);
    case CL_MEM_MAP_COUNT:            return reply.value<cl_uint>(memory.mappingCount());
    case CL_MEM_REFERENCE_COUNT:      return reply.value<cl_uint>(memory.applicationCount());
    case CL_MEM_CONTEXT:              return reply.handle(memory.context());
    case CL_MEM_ASSOCIATED_MEMOBJECT: return reply.handleOrNull(memory.parent());
    case CL_MEM_OFFSET:               return reply.value<size_t>(description.offsetInParent);
    case CL_MEM_USES_SVM_POINTER:     return reply.value<cl_bool>(description.isInSharedMemory);
    case CL_MEM_DEVICE_ADDRESS_EXT:   return reply.list<cl_ulong>(deviceAddresses(memory));
    case CL_MEM_PROPERTIES:           return reply.list<cl_mem_properties>(description.properties);
    default:                          failForQuery(name);
  }
}

}  // namespace

cl_mem clCreateBuffer(cl_context handle, cl_mem_flags flags, size_t size, void* hostPointer, cl_int* errorCode) {
  return apiCreate(handle, errorCode,
                   [&](Context& context) { return createBuffer(context, nullptr, flags, size, hostPointer); });
}

cl_mem clCreateBufferWithProperties(cl_context handle, const cl_mem_properties* properties, cl_mem_flags flags,
                                    size_t size, void* hostPointer, cl_int* errorCode) {
  return apiCreate(handle, errorCode,
                   [&](Context& context) { return createBuffer(context, properties, flags, size, hostPointer); });
}

cl_mem clCreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void* information,
                         cl_int* errorCode) {
  return apiCreate(handle, errorCode, [&](Memory& buffer) {
    require(buffer.isBuffer() && !buffer.parent(), CL_INVALID_MEM_OBJECT, "only a whole buffer can have sub-buffers");
    require(type == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE, "{:#x} is no type of sub-buffer", type);
    requireGiven(information, "the region");
    const auto& region = *static_cast<const cl_buffer_region*>(information);
    placeInBuffer(buffer, region.origin, region.size);
    Memory::Description description = describeView(buffer, flags, region.origin);
    description.size = region.size;
    require(region.size > 0, CL_INVALID_BUFFER_SIZE, "the region is empty");
    require(region.origin % limits::alignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
            "the origin {} is not a multiple of {}", region.origin, limits::alignment);
    return Memory::create(buffer.context(), std::move(description))->giveToApplication();
  });
}

cl_int clRetainMemObject(cl_mem memory) { return apiRetain(memory); }
cl_int clReleaseMemObject(cl_mem memory) { return apiRelease(memory); }

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info name, size_t capacity, void* value, size_t* size) {
  return apiQuery(memory, name, {capacity, value, size}, answerMemoryQuery);
}

cl_int clSetMemObjectDestructorCallback(cl_mem handle, void(CL_CALLBACK* callback)(cl_mem, void*), void* userData) {
  return apiCall(handle, [&](Memory& memory) {
    requireGiven(callback, "the callback");
    memory.destructorCallbacks().add(callback, userData);
  });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void* pointer, cl_uint waitCount,
                               const cl_event* waitList, cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_UNMAP_MEM_OBJECT, {waitCount, waitList, event}, [&](Job& job) {
    Memory& memory = unwrapIn(job.context(), handle);
    require(!memory.isPipe(), CL_INVALID_MEM_OBJECT, "a pipe cannot be mapped");
    job.unmap(memory, pointer);
  });
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem* handles,
                                  cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waitList,
                                  cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, {waitCount, waitList, event}, [&](Job& job) {
    checkMigrationFlags(flags);
    for (cl_mem handle : nonEmptyListOf(count, handles, "memory objects")) {
      const Memory& memory = unwrapIn(job.context(), handle);
      job.keep(memory);
      // Either flag says that the device will not need the content.
      if (flags == 0) job.use(memory.shared(), Access::Read);
    }
  });
}

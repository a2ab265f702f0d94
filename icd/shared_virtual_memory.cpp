// Shared virtual memory. The devices that have it see the same bytes as the host, so all of it is fine-grained, and
// mapping and migrating only keep their place in the queue.
#include "icd/enqueue.hpp"
#include "icd/memory_flags.hpp"
#include "icd/transfers.hpp"

namespace tuff {
namespace {

void requireSharedMemory(const Job& job) {
  require(job.device().capabilities().sharedVirtualMemory != 0, CL_INVALID_OPERATION,
          "the device has no shared memory");
}

/// A range that starts in one of the context's blocks must end in it. Any other is the application's own memory.
Place sharedPlace(const Job& job, const void* pointer, size_t size) {
  requireSharedMemory(job);
  requireGiven(pointer, "a pointer");
  const auto block = job.context().sharedMemory().find(pointer);
  require(!block || size <= block->sizeFrom(pointer), CL_INVALID_VALUE, "the range reaches outside its allocation");
  return Place::onHost(pointer);
}

}  // namespace

void addSharedMemoryCopy(Job& job, void* target, const void* source, size_t size) {
  requireSharedMemory(job);
  if (size == 0) return;
  const Place from = sharedPlace(job, source, size);
  const Place to = sharedPlace(job, target, size);
  requireNoOverlap(from, to, {size, 1, 1});
  job.copy(from, to, {size, 1, 1});
}

void addSharedMemoryFill(Job& job, void* target, const void* pattern, size_t patternSize, size_t size) {
  requireSharedMemory(job);
  const ByteView checked = checkedPattern(pattern, patternSize, Place::onHost(target).offset, size);
  if (size > 0) job.fill(sharedPlace(job, target, size), {size, 1, 1}, checked);
}

}  // namespace tuff

using namespace tuff;

void* clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return apiCreate(handle, nullptr, [&](Context& context) {
    const std::optional<Slot> slot = context.sharedVirtualMemorySlot(
        flags & CL_MEM_SVM_ATOMICS ? CL_DEVICE_SVM_ATOMICS : CL_DEVICE_SVM_FINE_GRAIN_BUFFER);
    require(slot.has_value(), CL_INVALID_OPERATION, "no device of the context has that kind of shared virtual memory");
    requireKnownBits(flags, kernelAccessFlags | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, "flags");
    checkMemoryFlags(flags & kernelAccessFlags);
    require(!(flags & CL_MEM_SVM_ATOMICS) || (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER), CL_INVALID_VALUE,
            "CL_MEM_SVM_ATOMICS needs CL_MEM_SVM_FINE_GRAIN_BUFFER");
    return context.sharedMemory().allocate(context.backend(*slot), size, alignment, {});
  });
}

void clSVMFree(cl_context handle, void* pointer) {
  apiCall(handle, [&](Context& context) { context.sharedMemory().free(pointer); });
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void** pointers,
                        void(CL_CALLBACK* callback)(cl_command_queue, cl_uint, void**, void*), void* userData,
                        cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_SVM_FREE, {waitCount, waitList, event}, [&](Task& task) {
    requireSharedMemory(task.job());
    const std::span given = listOf(count, pointers, "pointers");
    task.callOnHost([=, context = task.context().handle(), list = std::vector(given.begin(), given.end())]() mutable {
      if (callback) return callback(queue, count, list.data(), userData);
      for (void* pointer : list) clSVMFree(context, pointer);
    });
  });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocks, void* target, const void* source, size_t size,
                          cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_SVM_MEMCPY, {waitCount, waitList, event, blocks},
                    [&](Job& job) { addSharedMemoryCopy(job, target, source, size); });
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void* target, const void* pattern, size_t patternSize, size_t size,
                           cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_SVM_MEMFILL, {waitCount, waitList, event},
                    [&](Job& job) { addSharedMemoryFill(job, target, pattern, patternSize, size); });
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocks, cl_map_flags flags, void* pointer, size_t size,
                       cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_SVM_MAP, {waitCount, waitList, event, blocks}, [&](Job& job) {
    sharedPlace(job, pointer, size);
    require(size > 0, CL_INVALID_VALUE, "the size is zero");
    checkMapFlags(flags);
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void* pointer, cl_uint waitCount, const cl_event* waitList,
                         cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_SVM_UNMAP, {waitCount, waitList, event},
                    [&](Job& job) { sharedPlace(job, pointer, 0); });
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void** pointers, const size_t* sizes,
                              cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waitList,
                              cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_SVM_MIGRATE_MEM, {waitCount, waitList, event}, [&](Job& job) {
    requireSharedMemory(job);
    nonEmptyListOf(count, pointers, "pointers");
    for (cl_uint index = 0; index < count; ++index) sharedPlace(job, pointers[index], sizes ? sizes[index] : 0);
    checkMigrationFlags(flags);
  });
}

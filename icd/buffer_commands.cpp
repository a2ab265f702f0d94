#include "icd/enqueue.hpp"
#include "icd/memory_flags.hpp"
#include "icd/transfers.hpp"

namespace tuff {
namespace {

void addLinearTransfer(Job& job, Access access, cl_mem buffer, size_t offset, size_t size, const void* pointer) {
  const Place inBuffer = placeInBuffer(bufferIn(job.context(), buffer), offset, size);
  requireGiven(pointer, "the host pointer");
  addHostTransfer(job, access, inBuffer, Place::onHost(pointer), {size, 1, 1});
}

Place withWholeRowsInSlice(const Place& place) {
  require(place.slicePitch % place.rowPitch == 0, CL_INVALID_VALUE,
          "the slice pitch {} is not a multiple of the row pitch {}", place.slicePitch, place.rowPitch);
  return place;
}

void addRectangleTransfer(Job& job, Access access, cl_mem handle, const Rectangle& inBuffer, const Rectangle& onHost,
                          const size_t* region, const void* pointer) {
  Memory& buffer = bufferIn(job.context(), handle);
  const Size3 extent = extentOf(region);
  addHostTransfer(job, access, withWholeRowsInSlice(placeInBuffer(buffer, inBuffer, extent)),
                  withWholeRowsInSlice(placeOnHost(pointer, onHost, extent)), extent);
}

}  // namespace

void addHostTransfer(Job& job, Access access, const Place& inMemory, const Place& onHost, const Size3& extent) {
  requireHostAccess(*inMemory.memory, access);
  if (access == Access::Read) return job.copy(inMemory, onHost, extent);
  job.copy(onHost, inMemory, extent);
}

void addBufferCopy(Job& job, cl_mem source, cl_mem target, size_t sourceOffset, size_t targetOffset, size_t size) {
  const Place from = placeInBuffer(bufferIn(job.context(), source), sourceOffset, size);
  const Place to = placeInBuffer(bufferIn(job.context(), target), targetOffset, size);
  requireNoOverlap(from, to, {size, 1, 1});
  job.copy(from, to, {size, 1, 1});
}

void addRectangleCopy(Job& job, cl_mem source, cl_mem target, const Rectangle& sourceRectangle,
                      const Rectangle& targetRectangle, const size_t* region) {
  Memory& sourceBuffer = bufferIn(job.context(), source);
  Memory& targetBuffer = bufferIn(job.context(), target);
  const Size3 extent = extentOf(region);
  const Place from = withWholeRowsInSlice(placeInBuffer(sourceBuffer, sourceRectangle, extent));
  const Place to = withWholeRowsInSlice(placeInBuffer(targetBuffer, targetRectangle, extent));
  require(source != target || (from.rowPitch == to.rowPitch && from.slicePitch == to.slicePitch), CL_INVALID_VALUE,
          "a copy within one buffer must have the same pitches on both sides");
  requireNoOverlap(from, to, extent);
  job.copy(from, to, extent);
}

void addBufferFill(Job& job, cl_mem buffer, const void* pattern, size_t patternSize, size_t offset, size_t size) {
  const Place target = placeInBuffer(bufferIn(job.context(), buffer), offset, size);
  job.fill(target, {size, 1, 1}, checkedPattern(pattern, patternSize, offset, size));
}

}  // namespace tuff

using namespace tuff;

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                           void* pointer, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_READ_BUFFER, {waitCount, waitList, event, blocks},
                    [&](Job& job) { addLinearTransfer(job, Access::Read, buffer, offset, size, pointer); });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                            const void* pointer, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_WRITE_BUFFER, {waitCount, waitList, event, blocks},
                    [&](Job& job) { addLinearTransfer(job, Access::Write, buffer, offset, size, pointer); });
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t* bufferOrigin,
                               const size_t* hostOrigin, const size_t* region, size_t bufferRowPitch,
                               size_t bufferSlicePitch, size_t hostRowPitch, size_t hostSlicePitch, void* pointer,
                               cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_READ_BUFFER_RECT, {waitCount, waitList, event, blocks}, [&](Job& job) {
    addRectangleTransfer(job, Access::Read, buffer, {bufferOrigin, bufferRowPitch, bufferSlicePitch},
                         {hostOrigin, hostRowPitch, hostSlicePitch}, region, pointer);
  });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t* bufferOrigin,
                                const size_t* hostOrigin, const size_t* region, size_t bufferRowPitch,
                                size_t bufferSlicePitch, size_t hostRowPitch, size_t hostSlicePitch,
                                const void* pointer, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_WRITE_BUFFER_RECT, {waitCount, waitList, event, blocks}, [&](Job& job) {
    addRectangleTransfer(job, Access::Write, buffer, {bufferOrigin, bufferRowPitch, bufferSlicePitch},
                         {hostOrigin, hostRowPitch, hostSlicePitch}, region, pointer);
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t sourceOffset,
                           size_t targetOffset, size_t size, cl_uint waitCount, const cl_event* waitList,
                           cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_COPY_BUFFER, {waitCount, waitList, event},
                    [&](Job& job) { addBufferCopy(job, source, target, sourceOffset, targetOffset, size); });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem target, const size_t* sourceOrigin,
                               const size_t* targetOrigin, const size_t* region, size_t sourceRowPitch,
                               size_t sourceSlicePitch, size_t targetRowPitch, size_t targetSlicePitch,
                               cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_COPY_BUFFER_RECT, {waitCount, waitList, event}, [&](Job& job) {
    addRectangleCopy(job, source, target, {sourceOrigin, sourceRowPitch, sourceSlicePitch},
                     {targetOrigin, targetRowPitch, targetSlicePitch}, region);
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t patternSize,
                           size_t offset, size_t size, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_FILL_BUFFER, {waitCount, waitList, event},
                    [&](Job& job) { addBufferFill(job, buffer, pattern, patternSize, offset, size); });
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem handle, cl_bool blocks, cl_map_flags flags, size_t offset,
                         size_t size, cl_uint waitCount, const cl_event* waitList, cl_event* event, cl_int* errorCode) {
  return apiMap(queue, handle, CL_COMMAND_MAP_BUFFER, {waitCount, waitList, event, blocks}, errorCode, [&](Job& job) {
    Memory& buffer = bufferIn(job.context(), handle);
    placeInBuffer(buffer, offset, size);
    require(size > 0, CL_INVALID_VALUE, "the size is zero");
    checkMapFlags(flags, buffer);
    return job.map(buffer, {.offset = offset, .extent = {size, 1, 1}, .flags = flags});
  });
}

// Executing kernels.
#include <algorithm>
#include <cstring>

#include "icd/enqueue.hpp"
#include "icd/kernel.hpp"
#include "icd/regions.hpp"
#include "runtime/queue/child_kernels.hpp"

namespace tuff {
namespace {

NDRange globalRange(const RangeArguments& arguments) {
  require(arguments.dimensions >= 1 && arguments.dimensions <= 3, CL_INVALID_WORK_DIMENSION,
          "a range has 1 to 3 dimensions, not {}", arguments.dimensions);
  NDRange range{.dimensions = arguments.dimensions};
  uint64_t workItems = 1;
  for (uint32_t axis = 0; axis < range.dimensions; ++axis) {
    range.globalSize[axis] = arguments.globalSize ? arguments.globalSize[axis] : 0;
    if (arguments.offset) range.offset[axis] = arguments.offset[axis];
    workItems = checkedOffset(0, workItems, range.globalSize[axis], CL_INVALID_GLOBAL_WORK_SIZE);
    checkedOffset(range.offset[axis], range.globalSize[axis], 1, CL_INVALID_GLOBAL_OFFSET);
  }
  return range;
}

bool isEmpty(const NDRange& range) { return std::ranges::count(range.globalSize, 0) > 0; }

void addLaunch(Task& task, cl_kernel handle, const RangeArguments& arguments) {
  Job& job = task.job();
  Kernel& kernel = unwrapIn(job.context(), handle);
  const NDRange range = checkedRange(kernel, job.slot(), arguments);
  if (!kernel.enqueuesOn(job.slot())) return kernel.addLaunch(job, range);
  task.callOnHost([&task, run = addLaunchWithChildren(job, kernel, range)] { task.noteChildrenStart(run()); });
}

}  // namespace

NDRange checkedRange(const Kernel& kernel, Slot slot, const RangeArguments& arguments) {
  NDRange range = globalRange(arguments);
  if (arguments.localSize) std::copy_n(arguments.localSize, range.dimensions, range.localSize.begin());
  if (isEmpty(range)) return range;
  if (!arguments.localSize) range.localSize = kernel.chooseLocalSize(slot, range);
  kernel.checkLocalSize(slot, range);
  return range;
}

}  // namespace tuff

using namespace tuff;

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* globalSize, const size_t* localSize, cl_uint waitCount,
                              const cl_event* waitList, cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_NDRANGE_KERNEL, {waitCount, waitList, event},
                    [&](Task& task) { addLaunch(task, kernel, {dimensions, offset, globalSize, localSize}); });
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waitCount, const cl_event* waitList,
                     cl_event* event) {
  const size_t one = 1;
  return apiEnqueue(queue, CL_COMMAND_TASK, {waitCount, waitList, event},
                    [&](Task& task) { addLaunch(task, kernel, {1, nullptr, &one, &one}); });
}

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue handle, cl_kernel kernelHandle, cl_uint dimensions,
                                            const size_t* offset, const size_t* globalSize, size_t* localSize) {
  return apiCall(handle, [&](Queue& queue) {
    const Kernel& kernel = unwrapIn(queue.context(), kernelHandle);
    const NDRange range = checkedRange(kernel, queue.slot(), {dimensions, offset, globalSize, nullptr});
    require(!isEmpty(range), CL_INVALID_GLOBAL_WORK_SIZE, "the range is empty");
    kernel.requireArguments();
    requireGiven(localSize, "the place for the local size");
    std::copy_n(range.localSize.begin(), dimensions, localSize);
  });
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, void(CL_CALLBACK* function)(void*), void* arguments, size_t size,
                             cl_uint bufferCount, const cl_mem* buffers, const void** placesInArguments,
                             cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_NATIVE_KERNEL, {waitCount, waitList, event}, [&](Task& task) {
    Job& job = task.job();
    require(job.device().capabilities().usesHostAddresses, CL_INVALID_OPERATION, "the device runs no native kernels");
    requireGiven(function, "the function");
    require((arguments == nullptr) == (size == 0), CL_INVALID_VALUE, "the arguments and their size disagree");
    listOf(bufferCount, buffers, "buffers");
    listOf(bufferCount, placesInArguments, "places of buffers");

    const std::span<std::byte> copy = job.allocateArguments(size);
    std::copy_n(static_cast<const std::byte*>(arguments), size, copy.begin());
    for (cl_uint index = 0; index < bufferCount; ++index) {
      const Memory* buffer = buffers[index] ? &bufferIn(job.context(), buffers[index]) : nullptr;
      const uint64_t offset = Place::onHost(placesInArguments[index]).offset - Place::onHost(arguments).offset;
      const uintptr_t address = buffer ? buffer->deviceAddress(job.slot()) : 0;
      require(offset < size && sizeof address <= size - offset, CL_INVALID_VALUE,
              "the place of buffer {} is outside the arguments", index);
      std::memcpy(&copy[offset], &address, sizeof address);
      if (buffer) job.use(buffer->shared(), Access::Write);
    }
    task.callOnHost([function, data = size > 0 ? copy.data() : nullptr] { function(data); });
  });
}

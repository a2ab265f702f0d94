#include "conformance/fuzzer/library/device_program.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <sstream>

#include "support/error.hpp"

namespace tuff::differential {
namespace {

void expect(cl_int status, const char* action) {
  require(status == CL_SUCCESS, status, "{} gave error {}", action, status);
}

template <class Object, class Create, class... Arguments>
Held<Object> make(cl_int (*release)(Object*), Create create, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  Held<Object> object(create(arguments..., &status), release);
  expect(status, "creating an object");
  return object;
}

template <class Query, class... Arguments>
std::string textOf(Query query, Arguments... arguments) {
  size_t size = 0;
  expect(query(arguments..., 0, nullptr, &size), "a query");
  std::string text(size, '\0');
  expect(query(arguments..., size, text.data(), nullptr), "a query");
  return text.substr(0, text.find('\0'));
}

Held<_cl_program> programOf(cl_context context, const char* source) {
  return make(clReleaseProgram, clCreateProgramWithSource, context, 1, &source, nullptr);
}

void setValueArguments(cl_kernel kernel, const Trial& trial) {
  cl_uint count = 0;
  expect(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr), "a query");
  expect(clSetKernelArg(kernel, 3, sizeof trial.a, &trial.a), "setting a");
  expect(clSetKernelArg(kernel, 4, sizeof trial.b, &trial.b), "setting b");
  if (count > 5) expect(clSetKernelArg(kernel, 5, trial.shape.groupSize() * sizeof(cl_uint), nullptr), "setting tile");
}

}  // namespace

bool allowsSubGroupSize(cl_device_id device, size_t size) {
  std::array<size_t, 16> sizes{};
  clGetDeviceInfo(device, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes.data(), nullptr);
  return size == 0 || std::ranges::count(sizes, size) > 0;
}

DeviceProgram::DeviceProgram(cl_device_id device, const std::string& source, const std::string& options)
    : device_(device),
      context_(make(clReleaseContext, clCreateContext, nullptr, 1, &device, nullptr, nullptr)),
      queue_(make(clReleaseCommandQueue, clCreateCommandQueue, context_.get(), device, 0)),
      program_(programOf(context_.get(), source.c_str())) {
  if (const cl_int status = clBuildProgram(program_.get(), 1, &device, options.c_str(), nullptr, nullptr))
    fail(status, "the build failed: {}", textOf(clGetProgramBuildInfo, program_.get(), device, CL_PROGRAM_BUILD_LOG));
}

std::vector<std::string> DeviceProgram::kernelNames() const {
  std::istringstream list(textOf(clGetProgramInfo, program_.get(), CL_PROGRAM_KERNEL_NAMES));
  std::vector<std::string> names;
  for (std::string name; std::getline(list, name, ';');) names.push_back(name);
  return names;
}

bool DeviceProgram::accepts(const Shape& shape) const {
  size_t limit = 0;
  cl_bool allowsNonUniform = CL_FALSE;
  clGetDeviceInfo(device_, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof limit, &limit, nullptr);
  clGetDeviceInfo(device_, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, sizeof allowsNonUniform, &allowsNonUniform,
                  nullptr);
  return shape.deviceChoosesLocal || (shape.groupSize() <= limit && (allowsNonUniform || shape.isUniform()));
}

std::string DeviceProgram::check(const Trial& trial, const Memory& expected, unsigned launches) const {
  const Held<_cl_kernel> kernel = make(clReleaseKernel, clCreateKernel, program_.get(), trial.kernel.c_str());
  setValueArguments(kernel.get(), trial);
  const Shape& shape = trial.shape;
  const Memory initial(trial);
  for (unsigned launch = 1; launch <= launches; ++launch) {
    Memory memory = initial;
    const std::array<Words*, 3> contents{&memory.out, &memory.in, &memory.counters};
    const auto sizeOf = [&](size_t index) { return contents[index]->size() * sizeof(cl_uint); };
    std::vector<Held<_cl_mem>> buffers;
    for (cl_uint index = 0; index < contents.size(); ++index) {
      buffers.push_back(make(clReleaseMemObject, clCreateBuffer, context_.get(), CL_MEM_COPY_HOST_PTR, sizeOf(index),
                             contents[index]->data()));
      cl_mem buffer = buffers.back().get();
      expect(clSetKernelArg(kernel.get(), index, sizeof buffer, &buffer), "setting a buffer");
    }
    expect(
        clEnqueueNDRangeKernel(queue_.get(), kernel.get(), shape.dimensions, shape.offset.data(), shape.global.data(),
                               shape.deviceChoosesLocal ? nullptr : shape.local.data(), 0, nullptr, nullptr),
        "the launch");
    for (size_t index = 0; index < contents.size(); ++index)
      expect(clEnqueueReadBuffer(queue_.get(), buffers[index].get(), CL_TRUE, 0, sizeOf(index), contents[index]->data(),
                                 0, nullptr, nullptr),
             "reading");
    if (const std::string wrong = difference(memory, expected); !wrong.empty())
      return fmt::format("launch {}: {}", launch, wrong);
  }
  return "";
}

}  // namespace tuff::differential

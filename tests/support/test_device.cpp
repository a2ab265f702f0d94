#include "tests/support/test_device.hpp"

#include <algorithm>
#include <catch2/generators/catch_generators_range.hpp>
#include <cstdlib>
#include <cstring>
#include <random>

namespace tuff::test {

cl_platform_id platform() {
  // Defaults that let a test program be started by hand as well as by CTest.
  setenv("OCL_ICD_VENDORS", TUFF_BUILD_FOLDER "/vendors", 0);
  setenv("XDG_CACHE_HOME", TUFF_BUILD_FOLDER "/tests/cache", 0);
  setenv("TUFF_DEVICES", "cpu,vulkan", 0);
  setenv("TUFF_VULKAN_VALIDATE", "1", 0);
  cl_platform_id first = nullptr;
  CL_OK(clGetPlatformIDs(1, &first, nullptr));
  return first;
}

std::vector<cl_device_id> allDevices() {
  cl_uint count = 0;
  CL_OK(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &count));
  std::vector<cl_device_id> devices(count);
  CL_OK(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr));
  return devices;
}

Catch::Generators::GeneratorWrapper<cl_device_id> everyDevice() { return Catch::Generators::from_range(allDevices()); }

cl_device_id cpuDevice() {
  cl_device_id device = nullptr;
  if (clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CPU, 1, &device, nullptr) != CL_SUCCESS) SKIP("no CPU device");
  return device;
}

Owned<cl_kernel> TestProgram::kernel(const std::string& name) const {
  return create(clCreateKernel, program_, name.c_str());
}

void TestProgram::runWith(const std::string& name, const Range& range, std::span<const Argument> arguments) const {
  const Owned<cl_kernel> launched = kernel(name);
  std::vector<Owned<cl_mem>> buffers(arguments.size());
  for (cl_uint index = 0; index < arguments.size(); ++index) {
    INFO("argument " << index << " of kernel " << name);
    const Argument& argument = arguments[index];
    if (argument.isBuffer) {
      buffers[index] = device_->buffer(argument.data, argument.size);
      CL_OK(clSetKernelArg(launched, index, sizeof(cl_mem), buffers[index].list()));
    } else {
      CL_OK(clSetKernelArg(launched, index, argument.size, argument.data));
    }
  }

  INFO("kernel " << name);
  const auto orNull = [](const std::vector<size_t>& sizes) { return sizes.empty() ? nullptr : sizes.data(); };
  Owned<cl_event> done;
  CL_OK(clEnqueueNDRangeKernel(device_->queue(), launched, range.global.size(), orNull(range.offset),
                               range.global.data(), orNull(range.local), 0, nullptr, done.receive()));
  CL_OK(clWaitForEvents(1, done.list()));
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (arguments[index].result) device_->read(buffers[index], arguments[index].result, arguments[index].size);
  }
}

TestDevice::TestDevice(cl_device_id id)
    : id_(id),
      context_(create(clCreateContext, nullptr, 1, &id, nullptr, nullptr)),
      queue_(create(clCreateCommandQueueWithProperties, context_, id, nullptr)),
      nameInFailures_(std::make_unique<Catch::ScopedMessage>(
          Catch::MessageBuilder("INFO", CATCH_INTERNAL_LINEINFO, Catch::ResultWas::Info)
          << "on " << queryText(clGetDeviceInfo, id, CL_DEVICE_NAME))) {}

TestDevice::~TestDevice() = default;

bool TestDevice::isCpu() const { return (info<cl_device_type>(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0; }

bool TestDevice::has(std::string_view name) const {
  const cl_device_info list = name.starts_with("__") ? CL_DEVICE_OPENCL_C_FEATURES : CL_DEVICE_EXTENSIONS_WITH_VERSION;
  return std::ranges::any_of(queryList<cl_name_version>(clGetDeviceInfo, id_, list),
                             [&](const cl_name_version& entry) { return entry.name == name; });
}

Owned<cl_program> TestDevice::program(std::string_view source) const {
  const std::string terminated(source);
  const char* text = terminated.c_str();
  return create(clCreateProgramWithSource, context_, 1, &text, nullptr);
}

TestProgram TestDevice::build(std::string_view source, const std::string& options) const {
  return build(program(source), options);
}

TestProgram TestDevice::build(Owned<cl_program> program, const std::string& options) const {
  const BuildOutcome outcome = tryBuild(program, options);
  if (outcome.status != CL_SUCCESS) FAIL("the build gave error " << outcome.status << ":\n" << outcome.log);
  return {*this, std::move(program)};
}

BuildOutcome TestDevice::tryBuild(std::string_view source, const std::string& options) const {
  return tryBuild(program(source), options);
}

BuildOutcome TestDevice::tryBuild(cl_program program, const std::string& options) const {
  const cl_int status = clBuildProgram(program, 1, &id_, options.c_str(), nullptr, nullptr);
  return {status, queryText(clGetProgramBuildInfo, program, id_, CL_PROGRAM_BUILD_LOG)};
}

Owned<cl_mem> TestDevice::buffer(const void* data, size_t size) const {
  return create(clCreateBuffer, context_, CL_MEM_COPY_HOST_PTR, size, const_cast<void*>(data));
}

void TestDevice::read(cl_mem buffer, void* target, size_t size) const {
  CL_OK(clEnqueueReadBuffer(queue_, buffer, CL_TRUE, 0, size, target, 0, nullptr, nullptr));
}

size_t TestDevice::workItemCount(const Range& range) {
  size_t count = 1;
  for (const size_t size : range.global) count *= size;
  return count;
}

void fillWithRandomBits(void* target, size_t size, uint64_t seed) {
  std::mt19937_64 generator(seed);
  for (size_t offset = 0; offset < size; offset += sizeof(uint64_t)) {
    const uint64_t bits = generator();
    std::memcpy(static_cast<char*>(target) + offset, &bits, std::min(sizeof bits, size - offset));
  }
}

}  // namespace tuff::test

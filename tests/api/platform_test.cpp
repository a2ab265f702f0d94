#include <CL/cl_ext.h>

#include <array>
#include <cstdlib>

#include "tests/support/test_device.hpp"

namespace tuff::test {
namespace {

// The API's tests are quick, and some need both kinds of device in one context.
[[maybe_unused]] const int listsBothKinds = setenv("TUFF_DEVICES", "cpu,vulkan", 0);

TEST_CASE("the platform is Tuff, and its devices are OpenCL 3.0") {
  const TestDevice device = GENERATE(everyDevice());
  CHECK(queryText(clGetPlatformInfo, platform(), CL_PLATFORM_NAME) == "Tuff");
  CHECK(queryText(clGetDeviceInfo, device.id(), CL_DEVICE_VERSION).starts_with("OpenCL 3.0 "));
  CHECK(device.info<cl_platform_id>(CL_DEVICE_PLATFORM) == platform());
}

TEST_CASE("device types are masks, of any width") {
  const auto countOf = [](cl_device_type types) {
    cl_uint count = 99;
    const cl_int status = clGetDeviceIDs(platform(), types, 0, nullptr, &count);
    return status == CL_SUCCESS ? cl_int(count) : status;
  };
  const auto all = cl_int(allDevices().size());
  CHECK(countOf(CL_DEVICE_TYPE_DEFAULT) == 1);
  CHECK(countOf(CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU) == all);
  CHECK(countOf(~cl_device_type{0}) == all);
  CHECK(countOf(CL_DEVICE_TYPE_ACCELERATOR) == CL_DEVICE_NOT_FOUND);
  CHECK(countOf(0) == CL_INVALID_DEVICE_TYPE);
}

TEST_CASE("a query that is unknown, or has too little room, writes nothing") {
  const TestDevice device = GENERATE(everyDevice());
  cl_ulong value = 7;
  CHECK(clGetDeviceInfo(device.id(), CL_DEVICE_WARP_SIZE_NV, sizeof value, &value, nullptr) == CL_INVALID_VALUE);
  CHECK(clGetDeviceInfo(device.id(), CL_DEVICE_TYPE, sizeof value - 1, &value, nullptr) == CL_INVALID_VALUE);
  CHECK(value == 7);
}

TEST_CASE("a handle of the wrong kind gets the error code of the right one") {
  const TestDevice device = allDevices().front();
  void* wrong = device.id();
  CHECK(clRetainContext(static_cast<cl_context>(wrong)) == CL_INVALID_CONTEXT);
  CHECK(clFinish(static_cast<cl_command_queue>(wrong)) == CL_INVALID_COMMAND_QUEUE);
  CHECK(clReleaseMemObject(static_cast<cl_mem>(wrong)) == CL_INVALID_MEM_OBJECT);
  CHECK(clRetainProgram(static_cast<cl_program>(wrong)) == CL_INVALID_PROGRAM);
  CHECK(clSetKernelArg(static_cast<cl_kernel>(wrong), 0, 0, nullptr) == CL_INVALID_KERNEL);
  auto* event = static_cast<cl_event>(wrong);
  CHECK(clWaitForEvents(1, &event) == CL_INVALID_EVENT);
  CHECK(clEnqueueMarkerWithWaitList(device.queue(), 1, &event, nullptr) == CL_INVALID_EVENT_WAIT_LIST);
}

TEST_CASE("the context's callback is told the function and the cause of an error") {
  std::string message;
  const auto keep = [](const char* text, const void*, size_t, void* target) {
    *static_cast<std::string*>(target) = text;
  };
  const Owned<cl_context> context = create(clCreateContext, nullptr, 1, allDevices().data(), +keep, &message);
  CHECK(creationStatus(clCreateBuffer, context, 0, 0, nullptr) == CL_INVALID_BUFFER_SIZE);
  CHECK(message.starts_with("clCreateBuffer: a buffer's size must be"));
}

TEST_CASE("a property may not be unknown or repeated") {
  const auto statusWith = [](std::array<cl_context_properties, 5> properties) {
    return creationStatus(clCreateContext, properties.data(), 1, allDevices().data(), nullptr, nullptr);
  };
  const auto own = reinterpret_cast<cl_context_properties>(platform());
  CHECK(statusWith({CL_CONTEXT_PLATFORM, own}) == CL_SUCCESS);
  CHECK(statusWith({CL_CONTEXT_PLATFORM, own, CL_CONTEXT_PLATFORM, own}) == CL_INVALID_PROPERTY);
  CHECK(statusWith({CL_CONTEXT_PLATFORM, own, 0x7777, 1}) == CL_INVALID_PROPERTY);
}

TEST_CASE("a released context lives, and can be had again, as long as its objects do") {
  bool isGone = false;
  Owned<cl_context> context = create(clCreateContext, nullptr, 1, allDevices().data(), nullptr, nullptr);
  CL_OK(clSetContextDestructorCallback(
      context, [](cl_context, void* flag) { *static_cast<bool*>(flag) = true; }, &isGone));
  Owned<cl_event> event = create(clCreateUserEvent, context);
  context.reset();

  auto* again = query<cl_context>(clGetEventInfo, event, CL_EVENT_CONTEXT);
  CHECK(clReleaseContext(again) == CL_INVALID_CONTEXT);
  CL_OK(clRetainContext(again));
  CL_OK(clReleaseContext(again));
  CHECK(!isGone);
  event.reset();
  CHECK(isGone);
}

TEST_CASE("sub-devices share the compute units, and use what is built for their parent") {
  const TestDevice whole = cpuDevice();
  const auto units = whole.info<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS);
  if (units < 2) SKIP("one compute unit");
  cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, units - 1, 2, 0, 0};
  std::array<cl_device_id, 2> parts{};
  CHECK(clCreateSubDevices(whole.id(), counts, 2, parts.data(), nullptr) == CL_INVALID_DEVICE_PARTITION_COUNT);
  cl_device_partition_property equal[] = {CL_DEVICE_PARTITION_EQUALLY, units, 0};
  CHECK(clCreateSubDevices(whole.id(), equal, 2, parts.data(), nullptr) == CL_DEVICE_PARTITION_FAILED);
  ++equal[1];
  CHECK(clCreateSubDevices(whole.id(), equal, 2, parts.data(), nullptr) == CL_INVALID_DEVICE_PARTITION_COUNT);
  counts[2] = 1;
  CL_OK(clCreateSubDevices(whole.id(), counts, 2, parts.data(), nullptr));

  const TestDevice part = parts[1];
  for (cl_device_id each : parts) CL_OK(clReleaseDevice(each));
  CHECK(part.info<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS) == 1);
  Owned<cl_program> program = part.program("kernel void k(global int* out) { *out = 3; }");
  CL_OK(whole.tryBuild(program).status);
  std::vector<cl_int> out(1);
  TestProgram(part, std::move(program)).run("k", {}, out);
  CHECK(out[0] == 3);
}

TEST_CASE("a command of one sub-device starts that of another") {
  const TestDevice whole = cpuDevice();
  if (whole.info<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS) < 2) SKIP("one compute unit");
  const cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0};
  std::array<cl_device_id, 2> parts{};
  CL_OK(clCreateSubDevices(whole.id(), counts, 2, parts.data(), nullptr));
  const auto context = create(clCreateContext, nullptr, 2, parts.data(), nullptr, nullptr);
  const auto filling = create(clCreateCommandQueue, context, parts[0], 0);
  const auto reading = create(clCreateCommandQueue, context, parts[1], 0);
  for (cl_device_id each : parts) CL_OK(clReleaseDevice(each));
  std::vector<cl_int> values(2 << 20);
  const size_t size = values.size() * sizeof(cl_int);
  const auto buffer = create(clCreateBuffer, context, 0, size, nullptr);
  for (cl_int value = 1; value < 10; ++value) {
    Owned<cl_event> filled;
    CL_OK(clEnqueueFillBuffer(filling, buffer, &value, sizeof value, 0, size, 0, nullptr, filled.receive()));
    CL_OK(clEnqueueReadBuffer(reading, buffer, CL_TRUE, 0, size, values.data(), 1, filled.list(), nullptr));
    CHECK(values.back() == value);
  }
}

TEST_CASE("a command's times are in order, on the host's clock") {
  const TestDevice device = GENERATE(everyDevice());
  const auto queue = create(clCreateCommandQueue, device.context(), device.id(), CL_QUEUE_PROFILING_ENABLE);
  const Owned<cl_mem> buffer = device.buffer(std::vector<cl_int>(1000));
  cl_ulong earlier = 0;
  CL_OK(clGetHostTimer(device.id(), &earlier));
  Owned<cl_event> event;
  CL_OK(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 2000, 2000, 0, nullptr, event.receive()));
  CL_OK(clFinish(queue));
  for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_COMPLETE; ++name) {
    const auto time = query<cl_ulong>(clGetEventProfilingInfo, event, name);
    CHECK(std::exchange(earlier, time) <= time);
  }
}

}  // namespace
}  // namespace tuff::test

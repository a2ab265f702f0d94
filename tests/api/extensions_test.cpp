// Shared memory, device addresses, immutable objects, images from buffers, and command buffers.
#include <numeric>

#include "extension_functions.hpp"

namespace tuff::test {
namespace {

// The packaged headers may lack these.
constexpr cl_mem_flags immutable = 1 << 6;
constexpr cl_mem_properties privateAddress = 0x5000;
constexpr cl_mem_info deviceAddress = 0x5001;

TEST_CASE("a kernel follows pointers through shared virtual memory and the host's own") {
  const TestDevice device = cpuDevice();
  cl_int onStack = 20;
  auto** shared = static_cast<cl_int**>(clSVMAlloc(device.context(), CL_MEM_SVM_FINE_GRAIN_BUFFER, 8, 4096));
  REQUIRE(reinterpret_cast<uintptr_t>(shared) % 4096 == 0);
  *shared = &onStack;
  const auto kernel = device.build("kernel void k(global ulong* p) { *(global int*)*p += 1; }").kernel();
  CL_OK(clSetKernelArgSVMPointer(kernel, 0, shared));
  CL_OK(clEnqueueTask(device.queue(), kernel, 0, nullptr, nullptr));
  CHECK(clEnqueueSVMMemFill(device.queue(), shared, &onStack, 4, 12, 0, nullptr, nullptr) == CL_INVALID_VALUE);
  void* freed = shared;
  CL_OK(clEnqueueSVMFree(device.queue(), 1, &freed, nullptr, nullptr, 0, nullptr, nullptr));
  CL_OK(clFinish(device.queue()));
  CHECK(onStack == 21);
}

TEST_CASE("kernels, fills, copies and buffers all see the same shared virtual memory") {
  const TestDevice device = GENERATE(everyDevice());
  constexpr size_t count = 64;
  auto* shared = static_cast<cl_int*>(clSVMAlloc(device.context(), CL_MEM_READ_WRITE, count * sizeof(cl_int), 0));
  REQUIRE((shared != nullptr) == (device.info<cl_device_svm_capabilities>(CL_DEVICE_SVM_CAPABILITIES) != 0));
  if (shared == nullptr) return;
  const cl_int pattern = 7;
  CL_OK(clEnqueueSVMMemFill(device.queue(), shared, &pattern, 4, count * sizeof(cl_int), 0, nullptr, nullptr));

  const auto buffer = create(clCreateBuffer, device.context(), CL_MEM_USE_HOST_PTR, count * sizeof(cl_int), shared);
  const auto kernel =
      device.build("kernel void k(global int* whole, global int* part) { *part += part - whole; }").kernel();
  CL_OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), buffer.list()));
  CL_OK(clSetKernelArgSVMPointer(kernel, 1, shared + 5));
  CL_OK(clEnqueueTask(device.queue(), kernel, 0, nullptr, nullptr));
  CL_OK(clEnqueueSVMMemcpy(device.queue(), CL_FALSE, shared, shared + 5, 4, 0, nullptr, nullptr));

  std::vector<cl_int> expected(count, pattern);
  expected[0] = expected[5] = pattern + 5;
  CHECK(device.read<cl_int>(buffer) == expected);
  CHECK(std::vector(shared, shared + count) == expected);
  clSVMFree(device.context(), shared);
}

TEST_CASE("unified shared memory knows its allocations, and a blocking free waits for the queues") {
  const TestDevice device = cpuDevice();
  cl_int status = CL_SUCCESS;
  auto* memory =
      static_cast<char*>(EXTENSION(clDeviceMemAllocINTEL)(device.context(), device.id(), nullptr, 1 << 24, 0, &status));
  CL_OK(status);
  const auto typeOf = [&](const void* pointer) {
    return query<cl_uint>(EXTENSION(clGetMemAllocInfoINTEL), device.context(), pointer, CL_MEM_ALLOC_TYPE_INTEL);
  };
  CHECK(typeOf(memory + 100) == CL_MEM_TYPE_DEVICE_INTEL);
  CHECK(typeOf(memory + (1 << 24)) == CL_MEM_TYPE_UNKNOWN_INTEL);
  CHECK(EXTENSION(clMemFreeINTEL)(device.context(), memory + 1) == CL_INVALID_VALUE);

  const cl_int pattern = 77;
  cl_int last = 0;
  CL_OK(EXTENSION(clEnqueueMemFillINTEL)(device.queue(), memory, &pattern, 4, 1 << 24, 0, nullptr, nullptr));
  CL_OK(
      EXTENSION(clEnqueueMemcpyINTEL)(device.queue(), CL_FALSE, &last, memory + (1 << 24) - 4, 4, 0, nullptr, nullptr));
  CL_OK(EXTENSION(clMemBlockingFreeINTEL)(device.context(), memory));
  CHECK(last == pattern);
  CHECK(typeOf(memory) == CL_MEM_TYPE_UNKNOWN_INTEL);
}

cl_int setPointer(cl_kernel kernel, cl_uint index, cl_ulong address) {
  return reinterpret_cast<decltype(&setPointer)>(
      clGetExtensionFunctionAddressForPlatform(platform(), "clSetKernelArgDevicePointerEXT"))(kernel, index, address);
}

TEST_CASE("a kernel can be given an address within a buffer") {
  const TestDevice device = GENERATE(everyDevice());
  const cl_mem_properties properties[] = {privateAddress, CL_TRUE, 0};
  std::vector<cl_int> zeros(3);
  const auto buffer =
      create(clCreateBufferWithProperties, device.context(), properties, CL_MEM_COPY_HOST_PTR, 12, zeros.data());
  const auto kernel = device.build("kernel void k(global int* p) { *p = 1 + (ulong)p % 16; }").kernel();
  CL_OK(setPointer(kernel, 0, query<cl_ulong>(clGetMemObjectInfo, buffer, deviceAddress) + 4));
  CL_OK(clEnqueueTask(device.queue(), kernel, 0, nullptr, nullptr));
  CHECK(device.read<cl_int>(buffer) == std::vector<cl_int>{0, 5, 0});
}

TEST_CASE("a command buffer keeps the buffer at an address, even if another over the same memory has gone") {
  const TestDevice device = cpuDevice();
  const cl_mem_properties properties[] = {privateAddress, CL_TRUE, 0};
  cl_int value = 0;
  const auto overValue = [&] {
    return create(clCreateBufferWithProperties, device.context(), properties, CL_MEM_USE_HOST_PTR, sizeof value,
                  &value);
  };
  Owned<cl_mem> buffer = overValue();
  overValue();
  bool isGone = false;
  CL_OK(
      clSetMemObjectDestructorCallback(buffer, [](cl_mem, void* flag) { *static_cast<bool*>(flag) = true; }, &isGone));
  const auto kernel = device.build("kernel void k(global int* p) { *p = 1; }").kernel();
  CL_OK(setPointer(kernel, 0, query<cl_ulong>(clGetMemObjectInfo, buffer.get(), deviceAddress)));
  cl_command_queue queue = device.queue();
  cl_command_buffer_khr commands = EXTENSION(clCreateCommandBufferKHR)(1, &queue, nullptr, nullptr);
  const size_t one = 1;
  CL_OK(EXTENSION(clCommandNDRangeKernelKHR)(commands, nullptr, nullptr, kernel, 1, nullptr, &one, nullptr, 0, nullptr,
                                             nullptr, nullptr));
  buffer.reset();
  CHECK_FALSE(isGone);
  CL_OK(EXTENSION(clReleaseCommandBufferKHR)(commands));
  CHECK(isGone);
}

TEST_CASE("a kernel that is given the address of an immutable buffer does not count as writing it") {
  const std::vector<cl_device_id> devices = allDevices();
  const auto context = create(clCreateContext, nullptr, devices.size(), devices.data(), nullptr, nullptr);
  static constexpr cl_int inReadOnlyPages[] = {1, 2};
  const cl_mem_properties properties[] = {privateAddress, CL_TRUE, 0};
  const auto buffer = create(clCreateBufferWithProperties, context, properties, immutable | CL_MEM_USE_HOST_PTR, 4,
                             const_cast<cl_int*>(inReadOnlyPages + 1));
  std::vector<cl_ulong> addresses(devices.size());
  CL_OK(clGetMemObjectInfo(buffer, deviceAddress, addresses.size() * sizeof(cl_ulong), addresses.data(), nullptr));
  const char* source = "kernel void k(global const int* p) {}";
  const auto program = create(clCreateProgramWithSource, context, 1, &source, nullptr);
  CL_OK(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  const auto kernel = create(clCreateKernel, program, "k");
  CL_OK(setPointer(kernel, 0, addresses.back()));
  const auto launching = create(clCreateCommandQueue, context, devices.back(), 0);
  CL_OK(clEnqueueTask(launching, kernel, 0, nullptr, nullptr));
  CL_OK(clFinish(launching));
  cl_int value = 0;
  CL_OK(clEnqueueReadBuffer(create(clCreateCommandQueue, context, devices.front(), 0), buffer, CL_TRUE, 0, 4, &value, 0,
                            nullptr, nullptr));
  CHECK(value == 2);
}

TEST_CASE("nothing can change an immutable buffer, or a view of it") {
  const TestDevice device = GENERATE(everyDevice());
  std::vector<cl_int> content{4, 5};
  CHECK(creationStatus(clCreateBuffer, device.context(), immutable, 8, nullptr) == CL_INVALID_VALUE);
  const auto buffer = create(clCreateBuffer, device.context(), immutable | CL_MEM_COPY_HOST_PTR, 8, content.data());
  const cl_buffer_region region{0, 4};
  CHECK(creationStatus(clCreateSubBuffer, buffer, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region) ==
        CL_INVALID_VALUE);
  const auto part = create(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);

  const cl_int zero = 0;
  for (cl_mem target : {cl_mem{buffer}, cl_mem{part}}) {
    CHECK(clEnqueueWriteBuffer(device.queue(), target, CL_TRUE, 0, 4, &zero, 0, nullptr, nullptr) ==
          CL_INVALID_OPERATION);
    CHECK(clEnqueueFillBuffer(device.queue(), target, &zero, 4, 0, 4, 0, nullptr, nullptr) == CL_INVALID_OPERATION);
    CHECK(clEnqueueCopyBuffer(device.queue(), buffer, target, 4, 0, 4, 0, nullptr, nullptr) == CL_INVALID_OPERATION);
    cl_int status = CL_SUCCESS;
    clEnqueueMapBuffer(device.queue(), target, CL_TRUE, CL_MAP_WRITE, 0, 4, 0, nullptr, nullptr, &status);
    CHECK(status == CL_INVALID_OPERATION);
  }
  CHECK(clSetKernelArg(device.build("kernel void k(global int* p) {}").kernel(), 0, sizeof(cl_mem), buffer.list()) ==
        CL_INVALID_ARG_VALUE);
  CHECK(device.run<cl_int>(
            "kernel void k(global int* out, constant int* in) { out[get_global_id(0)] = in[get_global_id(0)]; }",
            {.global = {2}}, buffer) == content);
}

TEST_CASE("mapping an immutable buffer does not write to the application's memory") {
  const TestDevice device = GENERATE(everyDevice());
  static constexpr cl_int inReadOnlyPages[] = {1, 2, 3};
  const auto buffer = create(clCreateBuffer, device.context(), immutable | CL_MEM_USE_HOST_PTR, 8,
                             const_cast<cl_int*>(inReadOnlyPages + 1));
  void* mapped = clEnqueueMapBuffer(device.queue(), buffer, CL_TRUE, CL_MAP_READ, 0, 8, 0, nullptr, nullptr, nullptr);
  CHECK(mapped == inReadOnlyPages + 1);
  CL_OK(clEnqueueUnmapMemObject(device.queue(), buffer, mapped, 0, nullptr, nullptr));
}

TEST_CASE("a buffer whose address is known may hold pointers into itself") {
  const TestDevice device = GENERATE(everyDevice());
  const cl_mem_properties properties[] = {privateAddress, CL_TRUE, 0};
  const auto buffer = create(clCreateBufferWithProperties, device.context(), properties, 0, 16, nullptr);
  const auto second = query<cl_ulong>(clGetMemObjectInfo, buffer.get(), deviceAddress) + 8;
  CL_OK(clEnqueueWriteBuffer(device.queue(), buffer, CL_TRUE, 0, 8, &second, 0, nullptr, nullptr));
  CHECK(device.run<cl_int>(R"(
    typedef struct { global int* pointer; int value; } Node;
    kernel void k(global int* out, global Node* node) {
      global int* pointer = node->pointer;
      node->value = 1;
      *pointer = 2;
      *out = node->value;
    })",
                           {}, buffer)[0] == 2);
}

TEST_CASE("a 3D image can be made from a buffer of the size that its requirements give") {
  const TestDevice device = GENERATE(everyDevice());
  const cl_image_format format{CL_R, CL_SIGNED_INT32};
  cl_image_desc shape{CL_MEM_OBJECT_IMAGE3D, 2, 2, 2, 0, 3 * sizeof(cl_int), 9 * sizeof(cl_int)};
  const auto requirement = EXTENSION(clGetImageRequirementsInfoEXT);
  CHECK(query<cl_uint>(requirement, device.context(), nullptr, 0, nullptr, nullptr,
                       CL_IMAGE_REQUIREMENTS_MAX_WIDTH_EXT) == device.info<size_t>(CL_DEVICE_IMAGE3D_MAX_WIDTH));
  const auto size =
      query<size_t>(requirement, device.context(), nullptr, 0, &format, &shape, CL_IMAGE_REQUIREMENTS_SIZE_EXT);
  REQUIRE(size == 18 * sizeof(cl_int));

  std::vector<cl_int> numbers(18);
  std::iota(numbers.begin(), numbers.end(), 0);
  const Owned<cl_mem> tooSmall = device.buffer(numbers.data(), size - 1);
  shape.buffer = tooSmall;
  CHECK(creationStatus(clCreateImage, device.context(), 0, &format, &shape, nullptr) == CL_INVALID_IMAGE_SIZE);
  const Owned<cl_mem> buffer = device.buffer(numbers);
  shape.buffer = buffer;
  const auto image = create(clCreateImage, device.context(), 0, &format, &shape, nullptr);
  const auto pixels = device.run<cl_int>(R"(
    kernel void k(global int* out, image3d_t image) {
      int i = get_global_id(0);
      out[i] = read_imagei(image, (int4)(i % 2, i / 2 % 2, i / 4, 0)).x;
    })",
                                         {.global = {8}}, image);
  CHECK(pixels == std::vector<cl_int>{0, 1, 3, 4, 9, 10, 12, 13});
}

TEST_CASE("a command buffer replays its commands, and an update affects only later replays") {
  const TestDevice device = GENERATE(everyDevice());
  const auto kernel = device.build("kernel void k(global int* p, int n) { p[get_global_id(0)] += n; }").kernel();
  const Owned<cl_mem> data = device.buffer(std::vector<cl_int>(4));
  cl_int step = 1;
  CL_OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), data.list()));
  CL_OK(clSetKernelArg(kernel, 1, sizeof step, &step));

  cl_command_queue queue = device.queue();
  const cl_command_buffer_properties_khr properties[] = {CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_KHR, 0};
  cl_command_buffer_khr commands = EXTENSION(clCreateCommandBufferKHR)(1, &queue, properties, nullptr);
  const auto replay = [&] { return EXTENSION(clEnqueueCommandBufferKHR)(0, nullptr, commands, 0, nullptr, nullptr); };
  size_t size = 1;
  cl_sync_point_khr launched = 0;
  cl_mutable_command_khr launch = nullptr;
  CL_OK(EXTENSION(clCommandNDRangeKernelKHR)(commands, nullptr, nullptr, kernel, 1, nullptr, &size, nullptr, 0, nullptr,
                                             &launched, &launch));
  CL_OK(EXTENSION(clCommandCopyBufferKHR)(commands, nullptr, nullptr, data, data, 0, 12, 4, 1, &launched, nullptr,
                                          nullptr));
  CHECK(replay() == CL_INVALID_OPERATION);
  CL_OK(EXTENSION(clFinalizeCommandBufferKHR)(commands));

  const Owned<cl_event> gate = create(clCreateUserEvent, device.context());
  CL_OK(clEnqueueBarrierWithWaitList(queue, 1, gate.list(), nullptr));
  CL_OK(replay());
  const auto update = [&](cl_int newStep, cl_uint dimensions) {
    const cl_mutable_dispatch_arg_khr argument{1, sizeof newStep, &newStep};
    const cl_mutable_dispatch_config_khr first{.command = launch, .num_args = 1, .arg_list = &argument};
    const cl_mutable_dispatch_config_khr second{.command = launch, .work_dim = dimensions, .global_work_size = &size};
    const void* updates[] = {&first, &second};
    const cl_command_buffer_update_type_khr types[2] = {};
    return EXTENSION(clUpdateMutableCommandsKHR)(commands, 2, types, updates);
  };
  size = 2;
  CL_OK(update(10, 1));
  CHECK(update(100, 2) == CL_INVALID_OPERATION);
  CL_OK(replay());
  CL_OK(EXTENSION(clReleaseCommandBufferKHR)(commands));
  CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  CHECK(device.read<cl_int>(data) == std::vector<cl_int>{11, 10, 0, 11});
}

TEST_CASE("a launch that was recorded with an empty range keeps its local size") {
  const TestDevice device = GENERATE(everyDevice());
  const auto kernel = device.build("kernel void k(global int* p) { *p = get_local_size(0); }").kernel();
  const Owned<cl_mem> data = device.buffer(std::vector<cl_int>(1));
  CL_OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), data.list()));
  cl_command_queue queue = device.queue();
  const cl_command_buffer_properties_khr properties[] = {CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_KHR, 0};
  cl_command_buffer_khr commands = EXTENSION(clCreateCommandBufferKHR)(1, &queue, properties, nullptr);
  const size_t none = 0;
  const size_t four = 4;
  cl_mutable_dispatch_config_khr update{.global_work_size = &four};
  CL_OK(EXTENSION(clCommandNDRangeKernelKHR)(commands, nullptr, nullptr, kernel, 1, nullptr, &none, &four, 0, nullptr,
                                             nullptr, &update.command));
  CL_OK(EXTENSION(clFinalizeCommandBufferKHR)(commands));
  const void* updates = &update;
  const cl_command_buffer_update_type_khr type = CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR;
  CL_OK(EXTENSION(clUpdateMutableCommandsKHR)(commands, 1, &type, &updates));
  CL_OK(EXTENSION(clEnqueueCommandBufferKHR)(0, nullptr, commands, 0, nullptr, nullptr));
  CL_OK(EXTENSION(clReleaseCommandBufferKHR)(commands));
  CHECK(device.read<cl_int>(data)[0] == 4);
}

}  // namespace
}  // namespace tuff::test

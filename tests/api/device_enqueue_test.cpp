#include "extension_functions.hpp"

namespace tuff::test {
namespace {

using Numbers = std::vector<cl_int>;

Owned<cl_command_queue> defaultQueueOn(cl_context context, cl_device_id device) {
  const cl_queue_properties properties[] = {
      CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT, 0};
  return create(clCreateCommandQueueWithProperties, context, device, properties);
}

Owned<cl_command_queue> defaultQueueOn(const TestDevice& device) {
  return defaultQueueOn(device.context(), device.id());
}

TEST_CASE("a kernel's event waits for all that it enqueues, however deep") {
  const TestDevice device = cpuDevice();
  const auto queue = defaultQueueOn(device);
  const TestProgram program = device.build(R"(
    void descend(global int* count, int depth, int width) {
      atomic_inc(count);
      void (^child)(void) = ^{ descend(count, depth - 1, width); };
      if (depth > 0 && width <= get_kernel_work_group_size(child))
        enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(width), child);
    }
    kernel void k(global int* count, int depth, int width) { descend(count, depth, width); })",
                                           "-cl-std=CL2.0");
  CHECK(queryText(clGetProgramInfo, program.handle(), CL_PROGRAM_KERNEL_NAMES) == "k");
  const auto countOf = [&](cl_int depth, cl_int width) {
    Numbers count(1);
    program.run("k", {}, count, depth, width);
    return count[0];
  };
  CHECK(countOf(5, 3) == 1 + 3 + 9 + 27 + 81 + 243);
  CHECK(countOf(20'000, 1) == 20'001);
}

TEST_CASE("a block runs though the context's other devices do without it") {
  cl_device_id cpu = cpuDevice();
  const std::vector<cl_device_id> devices = allDevices();
  const auto context = create(clCreateContext, nullptr, devices.size(), devices.data(), nullptr, nullptr);
  const auto queue = create(clCreateCommandQueue, context, cpu, 0);
  const auto deviceQueue = defaultQueueOn(context, cpu);
  const char* source = R"(
    kernel void k(global int* out) {
    #ifdef __opencl_c_device_enqueue
      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{ *out = 7; });
    #endif
    })";
  const auto program = create(clCreateProgramWithSource, context, 1, &source, nullptr);
  CL_OK(clBuildProgram(program, 0, nullptr, "-cl-std=CL3.0", nullptr, nullptr));
  const auto kernel = create(clCreateKernel, program, "k");
  cl_int value = 0;
  const auto out = create(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, sizeof value, &value);
  CL_OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), out.list()));
  CL_OK(clEnqueueTask(queue, kernel, 0, nullptr, nullptr));
  CL_OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr));
  CHECK(value == 7);
}

TEST_CASE("a range takes its sizes from any pointer") {
  const TestDevice device = cpuDevice();
  const auto queue = defaultQueueOn(device);
  Numbers out(4);
  device
      .build(R"(
    void launch(global int* out, private const size_t* sizes) {
      void (^note)(void) = ^{ out[0] = get_work_dim(), out[1] = get_global_size(0), out[2] = get_global_size(1); };
      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_2D(sizes), note);
      out[3] = get_kernel_max_sub_group_size_for_ndrange(ndrange_1D(1), note) == get_max_sub_group_size();
    }
    kernel void k(global int* out) {
      size_t sizes[4] = {9, 3, 5, 7};
      launch(out, sizes + 1);
    })",
             "-cl-std=CL2.0")
      .run("k", {}, out);
  CHECK(out == Numbers{2, 3, 5, 1});
}

TEST_CASE("in a command buffer, what a kernel enqueues comes before the next command") {
  const TestDevice device = cpuDevice();
  const auto deviceQueue = defaultQueueOn(device);
  const TestProgram program = device.build(R"(
    kernel void add(global int* p) {
      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{ *p += 1; });
    }
    kernel void triple(global int* p) { *p *= 3; })",
                                           "-cl-std=CL2.0");
  const Owned<cl_mem> data = device.buffer(Numbers(1));
  cl_command_queue queue = device.queue();
  cl_command_buffer_khr commands = EXTENSION(clCreateCommandBufferKHR)(1, &queue, nullptr, nullptr);
  const size_t one = 1;
  for (const char* name : {"add", "triple", "add", "add", "triple"}) {
    const Owned<cl_kernel> kernel = program.kernel(name);
    CL_OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), data.list()));
    CL_OK(EXTENSION(clCommandNDRangeKernelKHR)(commands, nullptr, nullptr, kernel, 1, nullptr, &one, nullptr, 0,
                                               nullptr, nullptr, nullptr));
  }
  CL_OK(EXTENSION(clFinalizeCommandBufferKHR)(commands));
  for (int replay = 0; replay < 2; ++replay)
    CL_OK(EXTENSION(clEnqueueCommandBufferKHR)(0, nullptr, commands, 0, nullptr, nullptr));
  CL_OK(EXTENSION(clReleaseCommandBufferKHR)(commands));
  CHECK(device.read<cl_int>(data) == Numbers{((15 + 1) * 3 + 2) * 3});
}

TEST_CASE("enqueued blocks follow their events, and get their ranges and local memory") {
  const TestDevice device = cpuDevice();
  Numbers out(4);
  device
      .build(R"(
    kernel void k(global int* out, queue_t queue) {
      clk_event_t gate = create_user_event();
      clk_event_t doubled = CLK_NULL_EVENT;
      clk_event_t marker;
      enqueue_kernel(queue, 0, ndrange_1D(1, 3, 3), 1, &gate, &doubled, ^(local void* memory) {
        local int* shared = memory;
        shared[get_local_id(0)] = out[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = 2 * shared[2 - get_local_id(0)];
      }, 12u);
      enqueue_marker(queue, 1, &doubled, &marker);
      enqueue_kernel(queue, 0, ndrange_1D(1), 1, &marker, NULL, ^{ out[0] = out[1] + 100; });
      enqueue_kernel(queue, 0, ndrange_1D(4), ^{
        out[get_global_id(0)] = get_global_id(0);
        if (get_global_id(0) == 0) set_user_event_status(gate, CL_COMPLETE);
      });
      if (doubled != CLK_NULL_EVENT && queue != CLK_NULL_QUEUE) release_event(doubled);
    })",
             "-cl-std=CL3.0")
      .run("k", {}, out, defaultQueueOn(device));
  CHECK(out == Numbers{106, 6, 4, 2});
}

TEST_CASE("a block's times can be asked for before it has run, or after") {
  const TestDevice device = cpuDevice();
  const auto queue = defaultQueueOn(device);
  std::vector<cl_ulong> times(2, ~cl_ulong{0});
  device
      .build(R"(
    kernel void k(global ulong* times, int isEarly) {
      clk_event_t done;
      enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), 0, NULL, &done, ^{});
      void (^capture)(void) = ^{ capture_event_profiling_info(done, CLK_PROFILING_COMMAND_EXEC_TIME, times); };
      if (isEarly) capture();
      else enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), 1, &done, NULL, capture);
    })",
             "-cl-std=CL2.0")
      .run("k", {}, times, GENERATE(0, 1));
  CHECK(times[0] <= times[1]);
  CHECK(times[1] != ~cl_ulong{0});
}

TEST_CASE("an enqueue that cannot work fails, and one that can never start fails its parent") {
  const TestDevice device = cpuDevice();
  const TestProgram program = device.build(R"(
    kernel void k(global int* out, int groupSize) {
      *out = enqueue_kernel(get_default_queue(), 0, ndrange_1D(groupSize, groupSize), ^{});
    }
    kernel void stuck() {
      clk_event_t never = create_user_event();
      enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), 1, &never, NULL, ^{});
    })",
                                           "-cl-std=CL2.0");
  const auto enqueues = [&](cl_int groupSize) {
    Numbers result(1);
    program.run("k", {}, result, groupSize);
    return result[0] == 0;
  };
  CHECK(!enqueues(1));
  const auto queue = defaultQueueOn(device);
  CHECK(defaultQueueOn(device).get() == queue.get());
  CHECK(enqueues(1));
  CHECK(!enqueues(1 << 20));

  CHECK(clEnqueueTask(queue, program.kernel("stuck"), 0, nullptr, nullptr) == CL_INVALID_COMMAND_QUEUE);
  CL_OK(clEnqueueTask(device.queue(), program.kernel("stuck"), 0, nullptr, nullptr));
  CHECK(clFinish(device.queue()) == CL_OUT_OF_RESOURCES);
}

}  // namespace
}  // namespace tuff::test

#include <atomic>
#include <bit>
#include <fstream>

#include "tests/support/events.hpp"
#include "tests/support/test_device.hpp"

namespace tuff::test {
namespace {

constexpr const char* storeSource = "kernel void k(global int* out, int value) { out[get_global_id(0)] = value; }";

cl_int launch(const TestDevice& device, cl_kernel kernel, std::vector<size_t> global, std::vector<size_t> local = {}) {
  return clEnqueueNDRangeKernel(device.queue(), kernel, global.size(), nullptr, global.data(),
                                local.empty() ? nullptr : local.data(), 0, nullptr, nullptr);
}

template <class T>
void setArgument(cl_kernel kernel, cl_uint index, const T& value) {
  CL_OK(clSetKernelArg(kernel, index, sizeof value, &value));
}

Owned<cl_program> reloaded(const TestDevice& device, cl_program program) {
  std::vector<unsigned char> binary(query<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES));
  const unsigned char* data = binary.data();
  CL_OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof data, &data, nullptr));
  cl_device_id id = device.id();
  const size_t truncated = binary.size() - 1;
  CHECK(creationStatus(clCreateProgramWithBinary, device.context(), 1, &id, &truncated, &data, nullptr) ==
        CL_INVALID_BINARY);
  const size_t size = binary.size();
  return create(clCreateProgramWithBinary, device.context(), 1, &id, &size, &data, nullptr);
}

TEST_CASE("objects that were compiled apart, and saved, link into a program that can be saved") {
  const TestDevice device = GENERATE(everyDevice());
  const Owned<cl_program> header = device.program("int twice(int x);");
  const char* headerName = "twice.h";
  const auto compiled = [&](const char* source) {
    const Owned<cl_program> program = device.program(source);
    CL_OK(clCompileProgram(program, 0, nullptr, "", 1, header.list(), &headerName, nullptr, nullptr));
    return reloaded(device, program);
  };
  const auto caller = compiled("#include \"twice.h\"\nkernel void k(global int* out) { *out = twice(21); }");
  const auto callee = compiled("int twice(int x) { return 2 * x; }");
  const cl_program objects[] = {caller, callee};
  const auto linked = create(clLinkProgram, device.context(), 0, nullptr, "", 2, objects, nullptr, nullptr);
  std::vector<cl_int> out(1);
  device.build(reloaded(device, linked)).run("k", {}, out);
  CHECK(out[0] == 42);

  cl_int status = CL_SUCCESS;
  const Owned failed(clLinkProgram(device.context(), 0, nullptr, "", 1, objects, nullptr, nullptr, &status));
  CHECK(status == CL_LINK_PROGRAM_FAILURE);
  CHECK(queryText(clGetProgramBuildInfo, failed, device.id(), CL_PROGRAM_BUILD_LOG).contains("twice"));
}

TEST_CASE("linked objects can each have constructors, and share a table of unknown length") {
  const TestDevice device = GENERATE(everyDevice());
  const auto compiled = [&](const std::string& source) {
    Owned<cl_program> program = device.program("struct Twice { Twice(int x) : value(2 * x) {} int value; };" + source);
    CL_OK(clCompileProgram(program, 0, nullptr, "-cl-std=CLC++2021", 0, nullptr, nullptr, nullptr, nullptr));
    return program;
  };
  const auto user = compiled(R"(
    extern constant int table[];
    extern Twice other;
    Twice own(100);
    kernel void k(global int* out) { *out = own.value + other.value + table[2] + table[*out]; })");
  const auto owner = compiled("extern constant int table[] = {1, 2, 3}; Twice other(10);");
  const cl_program objects[] = {user, owner};
  std::vector<cl_int> out(1);
  TestProgram(device, create(clLinkProgram, device.context(), 0, nullptr, "", 2, objects, nullptr, nullptr))
      .run("k", {}, out);
  CHECK(out[0] == 224);
}

TEST_CASE("linked objects keep their own functions, blocks and accuracy") {
  const TestDevice device = cpuDevice();
  const auto linked = [&](const std::string& user, const char* options, const std::string& owner,
                          const char* ownersOptions) {
    const std::array objects{device.program(user), device.program(owner)};
    CL_OK(clCompileProgram(objects[0], 0, nullptr, options, 0, nullptr, nullptr, nullptr, nullptr));
    CL_OK(clCompileProgram(objects[1], 0, nullptr, ownersOptions, 0, nullptr, nullptr, nullptr, nullptr));
    const cl_program handles[] = {objects[0], objects[1]};
    std::vector<float> out{1e30F};
    TestProgram(device, create(clLinkProgram, device.context(), 0, nullptr, "", 2, handles, nullptr, nullptr))
        .run("k", {}, out);
    return out[0];
  };
  CHECK(linked(
            "int convert_units(int), step(int, int); kernel void k(global float* p) { *p = step(convert_units(5), 1);"
            " if (*p == 0) printf(\"%f\", *p); }",
            "-cl-std=CLC++2021",
            "int convert_units(int x) { return 100 * x; } inline int one = convert_units(1) / 100; int step(int x, int "
            "y) { return x + y + one; }",
            "-cl-std=CLC++2021") == 502);
  CHECK(linked("float f(float); kernel void k(global float* p) { *p = f(*p); }", "-cl-unsafe-math-optimizations",
               "float f(float x) { return length((float2)(x, 0)) / x; }", "") == 1);
  const std::string helper =
      "static void helper(global float* p) { if (*p == 0) enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ *p "
      "= 1; }); }";
  CHECK(linked(helper + "kernel void k(global float* p) { helper(p); *p = 2; }", "-cl-std=CL2.0",
               helper + "kernel void other(global float* p) { helper(p); }", "-cl-std=CL2.0") == 2);
}

TEST_CASE("a build with a callback refuses wrong options at once, and later calls wait for it") {
  const TestDevice device = allDevices().front();
  const Owned<cl_program> program = device.program(storeSource);
  std::atomic<int> calls = 0;
  const auto count = [](cl_program, void* counter) { ++*static_cast<std::atomic<int>*>(counter); };
  CHECK(clBuildProgram(program, 0, nullptr, "-no-such-option", count, &calls) == CL_INVALID_BUILD_OPTIONS);
  CL_OK(clBuildProgram(program, 0, nullptr, "", count, &calls));
  Owned<cl_kernel> kernel = create(clCreateKernel, program, "k");
  CHECK(eventually([&] { return calls == 1; }));

  CHECK(device.tryBuild(program).status == CL_INVALID_OPERATION);
  kernel.reset();
  CHECK(device.tryBuild(program).status == CL_SUCCESS);
}

TEST_CASE("callbacks that wait hold up no build") {
  const TestDevice device = allDevices().front();
  struct Shared {
    std::atomic<bool> mayReturn = false;
    std::atomic<int> returned = 0;
  } shared;
  const auto wait = [](cl_program, void* data) {
    auto& state = *static_cast<Shared*>(data);
    eventually([&] { return state.mayReturn.load(); });
    ++state.returned;
  };
  constexpr int count = 40;
  for (int built = 0; built < count; ++built) {
    const Owned<cl_program> program = device.program(storeSource);
    CL_OK(clBuildProgram(program, 0, nullptr, "", wait, &shared));
    create(clCreateKernel, program, "k");
  }
  CHECK(shared.returned == 0);
  shared.mayReturn = true;
  CHECK(eventually([&] { return shared.returned == count; }));
}

TEST_CASE("a source whose length counts the terminator builds with an empty log") {
  const TestDevice device = allDevices().front();
  const char* text = storeSource;
  const size_t length = std::string_view(text).size() + 1;
  const BuildOutcome outcome = device.tryBuild(create(clCreateProgramWithSource, device.context(), 1, &text, &length));
  CHECK(outcome.status == CL_SUCCESS);
  CHECK(outcome.log.empty());
}

TEST_CASE("a launch and a clone keep the arguments that they were given") {
  const TestDevice device = GENERATE(everyDevice());
  const Owned<cl_kernel> kernel = device.build(storeSource).kernel();
  const Owned<cl_mem> first = device.buffer(std::vector<cl_int>(1));
  const Owned<cl_mem> second = device.buffer(std::vector<cl_int>(1));
  const Owned<cl_event> gate = create(clCreateUserEvent, device.context());
  CL_OK(clEnqueueBarrierWithWaitList(device.queue(), 1, gate.list(), nullptr));
  setArgument(kernel, 0, first.get());
  setArgument(kernel, 1, 7);
  CL_OK(launch(device, kernel, {1}));
  setArgument(kernel, 0, second.get());
  const Owned<cl_kernel> clone = create(clCloneKernel, kernel);
  setArgument(kernel, 1, 8);
  CL_OK(launch(device, clone, {1}));
  CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  CHECK(device.read<cl_int>(first)[0] == 7);
  CHECK(device.read<cl_int>(second)[0] == 7);
}

TEST_CASE("an argument does not keep its buffer, and a launch without it is refused") {
  const TestDevice device = allDevices().front();
  const Owned<cl_kernel> kernel = device.build(storeSource).kernel();
  Owned<cl_mem> buffer = device.buffer(std::vector<cl_int>(1));
  bool isGone = false;
  CL_OK(
      clSetMemObjectDestructorCallback(buffer, [](cl_mem, void* flag) { *static_cast<bool*>(flag) = true; }, &isGone));
  setArgument(kernel, 0, buffer.get());
  CHECK(launch(device, kernel, {1}) == CL_INVALID_KERNEL_ARGS);
  setArgument(kernel, 1, 1);
  CL_OK(launch(device, kernel, {1}));
  CL_OK(clFinish(device.queue()));
  buffer.reset();
  CHECK(isGone);
  CHECK(launch(device, kernel, {1}) == CL_INVALID_KERNEL_ARGS);
}

TEST_CASE("each way in which a launch can be wrong has its error code") {
  const TestDevice device = GENERATE(everyDevice());
  const Owned<cl_kernel> kernel = device.build("kernel void k(local int* a, local int* b) { *a = *b; }").kernel();
  CHECK(clSetKernelArg(kernel, 2, 4, nullptr) == CL_INVALID_ARG_INDEX);
  CHECK(clSetKernelArg(kernel, 0, 0, nullptr) == CL_INVALID_ARG_SIZE);
  for (const cl_uint index : {0, 1}) CL_OK(clSetKernelArg(kernel, index, size_t{1} << 63, nullptr));
  CHECK(launch(device, kernel, {1}) == CL_OUT_OF_RESOURCES);
  for (const cl_uint index : {0, 1}) CL_OK(clSetKernelArg(kernel, index, 4, nullptr));

  const auto most = device.info<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE);
  CHECK(launch(device, kernel, {1, 1, 1, 1}) == CL_INVALID_WORK_DIMENSION);
  CHECK(launch(device, kernel, {size_t{1} << 32, size_t{1} << 32}) == CL_INVALID_GLOBAL_WORK_SIZE);
  CHECK(launch(device, kernel, {10}, {3}) == CL_INVALID_WORK_GROUP_SIZE);
  CHECK(launch(device, kernel, {10}, {0}) == CL_INVALID_WORK_GROUP_SIZE);
  CHECK(launch(device, kernel, {most, 2}, {most / 2 + 1, 2}) == CL_INVALID_WORK_GROUP_SIZE);
  CHECK(launch(device, kernel, {2 * most}, {2 * most}) == CL_INVALID_WORK_ITEM_SIZE);
  CHECK(launch(device, kernel, {0}) == CL_SUCCESS);
}

TEST_CASE("arguments that are far too large fail their own kernel's launch") {
  const TestDevice device = GENERATE(everyDevice());
  const TestProgram program = device.build(R"(
    typedef struct { int a[1 << 22]; } S;
    kernel void k(S s) {}
    kernel void other(global int* out) { *out = 7; })");
  const Owned<cl_kernel> kernel = program.kernel();
  const std::vector<cl_int> value(1 << 22);
  CL_OK(clSetKernelArg(kernel, 0, value.size() * sizeof(cl_int), value.data()));
  const size_t size = 1;
  CHECK(clEnqueueNDRangeKernel(device.queue(), kernel, 1, nullptr, &size, nullptr, 0, nullptr, nullptr) ==
        CL_OUT_OF_RESOURCES);
  std::vector<cl_int> out(1);
  program.run("other", {.global = {1}}, out);
  CHECK(out[0] == 7);
}

TEST_CASE("a range needs as many dimensions as the work-groups that its kernel requires") {
  const TestDevice device = GENERATE(everyDevice());
  const auto kernel = device.build("kernel __attribute__((reqd_work_group_size(2, 2, 1))) void k() {}").kernel();
  CHECK(launch(device, kernel, {4}) == CL_INVALID_WORK_GROUP_SIZE);
  CHECK(launch(device, kernel, {4, 2}) == CL_SUCCESS);
  CHECK(query<size_t>(clGetKernelWorkGroupInfo, kernel.get(), device.id(), CL_KERNEL_WORK_GROUP_SIZE) == 4);
}

TEST_CASE("correct rounding can be asked only of a device that has it") {
  const TestDevice device = GENERATE(everyDevice());
  const bool hasIt = device.info<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  CHECK(device.tryBuild("kernel void k() {}", "-cl-fp32-correctly-rounded-divide-sqrt").status ==
        (hasIt ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE));
}

TEST_CASE("an argument takes no number, no image of another type, and no object of another context") {
  const TestDevice device = GENERATE(everyDevice());
  const auto kernel = device.build("kernel void k(image2d_t a, image3d_t b, global int* c, sampler_t d) {}").kernel();
  const cl_image_format format{CL_RGBA, CL_FLOAT};
  const auto plane = create(clCreateImage2D, device.context(), 0, &format, 2, 2, 0, nullptr);
  CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), plane.list()) == CL_SUCCESS);
  CHECK(clSetKernelArg(kernel, 1, sizeof(cl_mem), plane.list()) == CL_INVALID_MEM_OBJECT);
  for (const cl_long number : {cl_long{1024}, cl_long{-8}, std::bit_cast<cl_long>(2.0)})
    CHECK(clSetKernelArg(kernel, 2, sizeof number, &number) == CL_INVALID_MEM_OBJECT);

  const TestDevice other = device.id();
  const auto sampler = create(clCreateSamplerWithProperties, other.context(), nullptr);
  CHECK(clSetKernelArg(kernel, 2, sizeof(cl_mem), other.buffer("", 1).list()) == CL_INVALID_CONTEXT);
  CHECK(clSetKernelArg(kernel, 3, sizeof(cl_sampler), sampler.list()) == CL_INVALID_CONTEXT);
}

TEST_CASE("a kernel whose arguments differ between devices is not among a program's kernels") {
  const std::vector<cl_device_id> devices = allDevices();
  if (devices.size() < 2) SKIP("one device");
  const auto context = create(clCreateContext, nullptr, 2, devices.data(), nullptr, nullptr);
  const char* source = "kernel void same(int a) {} kernel void differs(TYPE a) {}";
  const auto program = create(clCreateProgramWithSource, context, 1, &source, nullptr);
  CL_OK(clBuildProgram(program, 1, devices.data(), "-DTYPE=int", nullptr, nullptr));
  CL_OK(clBuildProgram(program, 1, &devices[1], "-DTYPE=long", nullptr, nullptr));
  CHECK(creationStatus(clCreateKernel, program, "differs") == CL_INVALID_KERNEL_DEFINITION);
  Owned<cl_kernel> only;
  CL_OK(clCreateKernelsInProgram(program, 1, only.receive(), nullptr));
  CHECK(queryText(clGetKernelInfo, only, CL_KERNEL_FUNCTION_NAME) == "same");
}

TEST_CASE("arguments that share bytes are not taken to be distinct, however hot the kernel") {
  const TestDevice device = GENERATE(everyDevice());
  const Owned<cl_kernel> kernel = device
                                      .build(R"(kernel void k(global int* a, global int* b) {
    const int i = get_global_id(0);
    for (int turn = 0; turn < 50; ++turn) a[i] = b[i] + 1;
  })")
                                      .kernel();
  const Owned<cl_mem> buffer = device.buffer(std::vector<cl_int>(4096));
  const cl_buffer_region whole{0, 4 * 4096};
  const auto view = create(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &whole);
  setArgument(kernel, 0, buffer.get());
  setArgument(kernel, 1, view.get());
  for (int round = 0; round < 300; ++round) CL_OK(launch(device, kernel, {4096}));
  CHECK(device.read<cl_int>(buffer) == std::vector<cl_int>(4096, 300 * 50));
}

TEST_CASE("launches of a kernel that could print hold few buffers for it, be they waiting or ready") {
  const TestDevice device = GENERATE(everyDevice());
  const auto order = GENERATE(as<cl_command_queue_properties>(), 0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const auto queue = create(clCreateCommandQueue, device.context(), device.id(), order);
  const char* source = R"(kernel void k(global int* count) {
    for (int turn = 0; turn < 5000; ++turn) if (atomic_inc(count) < 0) printf("wrapped");
  })";
  const auto kernel = device.build(source).kernel();
  const Owned<cl_mem> count = device.buffer(std::vector<cl_int>(1));
  setArgument(kernel, 0, count.get());
  CL_OK(launch(device, kernel, {1}));
  CL_OK(clFinish(device.queue()));
  const auto mappedPages = [] {
    int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    return pages;
  };
  const Owned<cl_event> gate = create(clCreateUserEvent, device.context());
  CL_OK(clEnqueueBarrierWithWaitList(queue, 1, gate.list(), nullptr));
  const int64_t before = mappedPages();
  for (int round = 0; round < 500; ++round) CL_OK(clEnqueueTask(queue, kernel, 0, nullptr, nullptr));
  CHECK(mappedPages() - before < 500 * 256);
  CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  CHECK(mappedPages() - before < 500 * 256);
  CL_OK(clFinish(queue));
  CHECK(device.read<cl_int>(count)[0] == 501 * 5000);
}

TEST_CASE("a native kernel gets a copy of its arguments, with pointers in place of buffers") {
  const TestDevice device = cpuDevice();
  struct Arguments {
    cl_int value;
    void* buffer;
  };
  const auto store = [](void* given) {
    const auto& arguments = *static_cast<Arguments*>(given);
    *static_cast<cl_int*>(arguments.buffer) = arguments.value;
  };
  const Owned<cl_mem> buffer = device.buffer(std::vector<cl_int>(1));
  Arguments arguments{6, buffer.get()};
  const void* place = &arguments.buffer;
  CL_OK(clEnqueueNativeKernel(device.queue(), store, &arguments, sizeof arguments, 1, buffer.list(), &place, 0, nullptr,
                              nullptr));
  arguments = {};
  CHECK(device.read<cl_int>(buffer)[0] == 6);
}

}  // namespace
}  // namespace tuff::test

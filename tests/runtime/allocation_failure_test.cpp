// Each allocation of a short application is made to fail in turn, on whichever thread it happens.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <functional>

#include "fake_device.hpp"
#include "tests/support/leaks.hpp"
#include "tests/support/test_device.hpp"

namespace {

/// The allocation that finds this at zero fails.
std::atomic<int64_t> allocationsLeft = -1;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for operator new and for what replaces it.
extern "C" void* __real__Znwm(size_t size);
extern "C" void* __wrap__Znwm(size_t size) {
  if (allocationsLeft-- == 0) throw std::bad_alloc();
  return __real__Znwm(size);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace tuff::test {
namespace {

/// An application that stops at its first error, and allocates nothing itself.
class Calls {
 public:
  template <class Function, class... Arguments>
  void call(Function function, const Arguments&... arguments) {
    if (status == CL_SUCCESS) status = function(arguments...);
  }
  template <class Function, class... Arguments>
  auto create(Function function, const Arguments&... arguments) {
    return Owned(status == CL_SUCCESS ? function(arguments..., &status) : nullptr);
  }

  cl_int status = CL_SUCCESS;
};

/// `application` returns its result, which must be right unless one of its calls has reported an error.
void failEachAllocation(cl_uint expected, const std::function<cl_uint(Calls&)>& application) {
  int errors = 0;
  bool hasFailed = true;
  for (int64_t position = 0; hasFailed; ++position) {
    CAPTURE(position);
    Calls calls;
    allocationsLeft = position;
    const cl_uint result = application(calls);
    hasFailed = allocationsLeft.exchange(-1) < 0;
    CAPTURE(calls.status);
    if (calls.status == CL_SUCCESS) {
      REQUIRE(result == expected);
    } else {
      ++errors;
      REQUIRE(hasFailed);
      REQUIRE((calls.status == CL_OUT_OF_HOST_MEMORY || calls.status == CL_OUT_OF_RESOURCES ||
               calls.status == CL_INVALID_PROGRAM_EXECUTABLE));
    }
  }
  CHECK(errors > 10);
}

TEST_CASE("a failed allocation fails one call or command of a graph across devices") {
  const auto order = GENERATE(as<cl_command_queue_properties>(), 0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const FakeContext context({{.hidesMemory = true}, {.keepsOrder = true, .hidesMemory = true}});
  const Owned<cl_command_queue> first = context.newQueue(0, order);
  const Owned<cl_command_queue> second = context.newQueue(1, order);
  failEachAllocation(42, [&](Calls& calls) {
    const cl_uint pattern = 42;
    cl_uint result = 0;
    std::atomic<bool> hasCalledBack = false;
    const auto buffer = calls.create(clCreateBuffer, context.handle(), 0, 64, nullptr);
    const auto gate = calls.create(clCreateUserEvent, context.handle());
    Owned<cl_event> filled;
    calls.call(clEnqueueFillBuffer, first, buffer, &pattern, sizeof pattern, 0, 64, 1, gate.list(), filled.receive());
    const auto note = [](cl_event, cl_int, void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; };
    calls.call(clSetEventCallback, filled, CL_COMPLETE, +note, &hasCalledBack);
    const bool hasCallback = calls.status == CL_SUCCESS;
    calls.call(clEnqueueBarrierWithWaitList, second, 1, filled.list(), nullptr);
    calls.call(clEnqueueReadBuffer, second, buffer, CL_FALSE, 60, sizeof result, &result, 0, nullptr, nullptr);
    calls.call(clEnqueueMarkerWithWaitList, second, 0, nullptr, nullptr);
    if (gate && clSetUserEventStatus(gate, CL_COMPLETE) != CL_SUCCESS) std::abort();
    calls.call(clFinish, first);
    calls.call(clFinish, second);
    for (cl_command_queue queue : {first.get(), second.get()}) clFinish(queue);
    if (hasCallback && !eventually([&] { return hasCalledBack.load(); })) std::abort();
    return result;
  });
}

TEST_CASE("a failed allocation fails one call of a build and a launch") {
  expectLeaks();  // JITLink does not clean up after an exception.
  setenv("TUFF_COMPILER", TUFF_COMPILER_FILE, 0);
  const TestDevice device = cpuDevice();
  const char* source = "kernel void k(global uint* out) { out[get_global_id(0)] = 42; }";
  CHECK(device.run<cl_uint>(source, {.global = {1 << 16}}).back() == 42);
  const auto callback = GENERATE(as<void (*)(cl_program, void*)>(), nullptr, [](cl_program, void*) {});
  failEachAllocation(42, [&](Calls& calls) {
    const size_t size = 1 << 16;
    cl_uint result = 0;
    const auto program = calls.create(clCreateProgramWithSource, device.context(), 1, &source, nullptr);
    calls.call(clBuildProgram, program, 0, nullptr, "", callback, nullptr);
    const auto kernel = calls.create(clCreateKernel, program, "k");
    const auto out = calls.create(clCreateBuffer, device.context(), 0, size * sizeof result, nullptr);
    calls.call(clSetKernelArg, kernel, 0, sizeof(cl_mem), out.list());
    calls.call(clEnqueueNDRangeKernel, device.queue(), kernel, 1, nullptr, &size, nullptr, 0, nullptr, nullptr);
    calls.call(clEnqueueReadBuffer, device.queue(), out, CL_TRUE, 0, sizeof result, &result, 0, nullptr, nullptr);
    clFinish(device.queue());
    return result;
  });
}

}  // namespace
}  // namespace tuff::test

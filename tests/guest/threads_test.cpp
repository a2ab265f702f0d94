// Catch2's assertions are for the main thread alone, so the others count their errors.
#include <algorithm>
#include <atomic>
#include <future>
#include <latch>

#include "application.hpp"

namespace tuff::test {
namespace {

constexpr cl_uint threadCount = 6;

/// Runs `body` on several threads that start together. It returns the bitwise or of the error codes that it met.
void onManyThreads(const std::function<cl_int(cl_uint)>& body) {
  std::latch start(threadCount);
  std::vector<std::future<cl_int>> threads;
  threads.reserve(threadCount);
  for (cl_uint thread = 0; thread < threadCount; ++thread) {
    threads.push_back(std::async(std::launch::async, [&, thread] {
      start.arrive_and_wait();
      return body(thread);
    }));
  }
  for (auto& thread : threads) CL_OK(thread.get());
}

/// A whole small application, which returns the word that its kernel stores.
cl_uint computeAlone(cl_uint value) {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  const Owned context(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr));
  const Owned queue(clCreateCommandQueue(context, device, 0, nullptr));
  const char* source = "kernel void k(global uint* out) { *out = VALUE; }";
  const Owned program(clCreateProgramWithSource(context, 1, &source, nullptr, nullptr));
  clBuildProgram(program, 0, nullptr, ("-DVALUE=" + std::to_string(value)).c_str(), nullptr, nullptr);
  const Owned kernel(clCreateKernel(program, "k", nullptr));
  cl_uint result = 0;
  const Owned buffer(clCreateBuffer(context, 0, sizeof result, nullptr, nullptr));
  clSetKernelArg(kernel, 0, sizeof(cl_mem), buffer.list());
  launch(queue, kernel, 1);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof result, &result, 0, nullptr, nullptr);
  return result;
}

TEST_CASE("threads can make the first contexts and builds together") {
  asApplication([] {
    platform();
    onManyThreads(
        [](cl_uint thread) { return computeAlone(99) == 99 && computeAlone(thread + 1) == thread + 1 ? 0 : -1; });
  });
}

TEST_CASE("threads can share a program, and a queue or not") {
  const bool sharesQueue = GENERATE(false, true);
  asApplication([&] {
    for (const TestDevice device : allDevices()) {
      const TestProgram program = device.build(incrementSource);
      std::vector<Owned<cl_kernel>> kernels;
      std::vector<Owned<cl_mem>> buffers;
      std::vector<Owned<cl_command_queue>> queues;
      const auto sizeFor = [](cl_uint thread) { return size_t{1} << 3 * thread; };
      for (cl_uint thread = 0; thread < threadCount; ++thread) {
        buffers.push_back(device.buffer(std::vector<cl_uint>(sizeFor(thread))));
        setBuffer(kernels.emplace_back(program.kernel()), 0, buffers.back());
        queues.push_back(create(clCreateCommandQueue, device.context(), device.id(), 0));
      }
      constexpr cl_uint launches = 300;
      onManyThreads([&](cl_uint thread) {
        cl_command_queue queue = sharesQueue ? device.queue() : queues[thread];
        cl_int errors = 0;
        for (cl_uint count = 1; count <= launches; ++count) {
          errors |= launch(queue, kernels[thread], sizeFor(thread));
          cl_uint seen = count;
          if (count % 7 == 0)
            errors |= clEnqueueReadBuffer(queue, buffers[thread], CL_TRUE, 0, sizeof seen, &seen, 0, nullptr, nullptr);
          errors |= seen != count;
        }
        return errors | clFinish(queue);
      });
      for (const auto& buffer : buffers) {
        const auto words = device.read<cl_uint>(buffer);
        REQUIRE(std::ranges::count(words, launches) == std::ssize(words));
      }
    }
  });
}

/// Each launch's callback releases its event and enqueues the next.
struct Relay {
  void next() {
    cl_event done = nullptr;
    cl_int errors = launch(queue, kernel, left % 3 == 0 ? 20'000 : 1, {}, &done);
    errors |= clSetEventCallback(done, CL_COMPLETE, passOn, this);
    if (errors != 0) outcome.set_value(errors);
  }
  static void passOn(cl_event event, cl_int status, void* data) {
    Relay& relay = *static_cast<Relay*>(data);
    status |= clReleaseEvent(event);
    if (status != 0 || --relay.left == 0) return relay.outcome.set_value(status);
    cl_command_queue queue = relay.queue;
    clRetainCommandQueue(queue);
    relay.next();
    clReleaseCommandQueue(queue);  // It flushes, and the relay may be gone by now.
  }

  cl_command_queue queue;
  cl_kernel kernel;
  int left = 300;
  std::promise<cl_int> outcome;
};

TEST_CASE("a callback can enqueue the next command") {
  asApplication([] {
    for (const TestDevice device : allDevices()) {
      const auto kernel = device.build(incrementSource).kernel();
      const auto words = device.buffer(std::vector<cl_uint>(20'000));
      setBuffer(kernel, 0, words);
      Relay relay{device.queue(), kernel};
      std::future<cl_int> outcome = relay.outcome.get_future();
      relay.next();
      CL_OK(clFlush(device.queue()));
      CL_OK(outcome.get());
      const auto counts = device.read<cl_uint>(words);
      REQUIRE(counts.front() == 300);
      REQUIRE(counts.back() == 100);
    }
  });
}

TEST_CASE("a long chain across two queues runs, or fails, when its gate opens") {
  const cl_int gateStatus = GENERATE(CL_COMPLETE, -5);
  asApplication([&] {
    for (const TestDevice device : allDevices()) {
      const auto other = create(clCreateCommandQueue, device.context(), device.id(), 0);
      const auto kernel = device.build(incrementSource).kernel();
      const auto count = device.buffer(std::vector<cl_uint>(1));
      setBuffer(kernel, 0, count);
      const auto gate = create(clCreateUserEvent, device.context());
      const cl_uint length = device.isCpu() ? 50'000 : 2'000;
      Owned<cl_event> last;
      for (cl_uint link = 0; link < length; ++link) {
        const Owned<cl_event> previous = std::exchange(last, {});
        CL_OK(launch(link % 2 ? other : device.queue(), kernel, 1, {link == 0 ? gate.list() : previous.list(), 1},
                     last.receive()));
      }
      CL_OK(clSetUserEventStatus(gate, gateStatus));
      REQUIRE(clWaitForEvents(1, last.list()) == (gateStatus < 0 ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : 0));
      if (gateStatus == CL_COMPLETE) REQUIRE(device.read<cl_uint>(count)[0] == length);
    }
  });
}

TEST_CASE("a kernel that used to be quick may wait for the application") {
  asApplication([] {
    const TestDevice device = cpuDevice();
    const auto kernel = device
                            .build(R"(
      kernel void k(global atomic_uint* gate) {
        while (atomic_load_explicit(gate, memory_order_acquire, memory_scope_all_devices) == 0) continue;
      })",
                                   "-cl-std=CL3.0")
                            .kernel();
    void* const shared =
        clSVMAlloc(device.context(), CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, sizeof(cl_uint), 0);
    const std::atomic_ref gate(*static_cast<cl_uint*>(shared));
    CL_OK(clSetKernelArgSVMPointer(kernel, 0, shared));
    for (int round = 0; round < 50; ++round) {
      gate = round % 10 != 9;
      CL_OK(launch(device.queue(), kernel, 1));
      gate = 1;
      CL_OK(clFinish(device.queue()));
    }
  });
}

}  // namespace
}  // namespace tuff::test

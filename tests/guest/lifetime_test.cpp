// Forking, unloading, exiting and releasing.
#include <CL/cl_icd.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <thread>

#include "application.hpp"
#include "tests/support/leaks.hpp"

namespace tuff::test {
namespace {

using namespace std::chrono_literals;

TEST_CASE("the child of a fork can use a new context, while its parent is busy") {
  asApplication([] {
    const TestDevice device = cpuDevice();
    const auto kernel = device.build(incrementSource).kernel();
    const auto words = device.buffer(std::vector<cl_uint>(1 << 16));
    setBuffer(kernel, 0, words);
    std::atomic<bool> isDone = false;
    auto busy = std::async(std::launch::async, [&] {
      cl_uint launches = 0;
      for (; !isDone && launch(device.queue(), kernel, 1 << 16) == CL_SUCCESS; ++launches) clFinish(device.queue());
      return launches;
    });
    const std::unique_ptr<std::atomic<bool>, void (*)(std::atomic<bool>*)> stop(&isDone,
                                                                                [](auto* flag) { *flag = true; });
    for (cl_uint salt = 0; salt < 6; ++salt) inChild([&] { buildAndRun(cpuDevice(), salt / 2); });
    isDone = true;
    const cl_uint launches = busy.get();
    REQUIRE(device.read<cl_uint>(words).back() == launches);
    buildAndRun(device, 10);
  });
}

TEST_CASE("the child of a fork gets a result or an error from its parent's context") {
  asApplication([] {
    for (cl_device_id id : allDevices()) {
      const TestDevice device = id;
      const auto kernel = device.build(incrementSource).kernel();
      const auto words = device.buffer(std::vector<cl_uint>(64));
      setBuffer(kernel, 0, words);
      CL_OK(launch(device.queue(), kernel, 64));
      CL_OK(clFinish(device.queue()));
      inChild([&] {
        REQUIRE(launch(device.queue(), kernel, 64) == (device.isCpu() ? CL_SUCCESS : CL_OUT_OF_RESOURCES));
        CL_OK(clFinish(device.queue()));
        leaveWithoutExitHandlers();
      });
      REQUIRE(device.read<cl_uint>(words).back() == 1);
    }
  });
}

TEST_CASE("the child of a fork can make a new context on a device that runs on the processor") {
  const bool parentUsesIt = GENERATE(false, true);
  asApplication([&] {
    for (cl_device_id device : allDevices()) {
      const std::string name = queryText(clGetDeviceInfo, device, CL_DEVICE_NAME);
      if (query<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) != CL_DEVICE_TYPE_CPU &&
          !name.contains("llvmpipe"))
        continue;
      if (parentUsesIt) buildAndRun(device, 1);
      inChild([&] {
        buildAndRun(device, 2);
        leaveWithoutExitHandlers();
      });
      buildAndRun(device, 2);
    }
  });
}

TEST_CASE("callbacks work in the child of a fork") {
  const auto awaitCallback = [] {
    const TestDevice device = cpuDevice();
    Owned<cl_event> marker;
    std::promise<cl_int> status;
    CL_OK(clEnqueueMarkerWithWaitList(device.queue(), 0, nullptr, marker.receive()));
    const auto note = [](cl_event /*event*/, cl_int reached, void* promise) {
      static_cast<std::promise<cl_int>*>(promise)->set_value(reached);
    };
    CL_OK(clSetEventCallback(marker, CL_COMPLETE, note, &status));
    CL_OK(clFlush(device.queue()));
    REQUIRE(status.get_future().get() == CL_COMPLETE);
  };
  asApplication([&] {
    awaitCallback();
    inChild(awaitCallback);
  });
}

/// Goes round the ICD loader, which would keep the library open.
void fillWithoutLoader(void* library) {
  const auto find = reinterpret_cast<void* (*)(const char*)>(dlsym(library, "clGetExtensionFunctionAddress"));
  cl_platform_id platform = nullptr;
  CL_OK(reinterpret_cast<decltype(&clGetPlatformIDs)>(find("clIcdGetPlatformIDsKHR"))(1, &platform, nullptr));
  const cl_icd_dispatch& api = **reinterpret_cast<cl_icd_dispatch**>(platform);
  cl_device_id device = nullptr;
  CL_OK(api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
  cl_context context = api.clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = api.clCreateCommandQueue(context, device, 0, nullptr);
  constexpr size_t size = 8 << 20;
  cl_mem buffer = api.clCreateBuffer(context, 0, size, nullptr, nullptr);
  const cl_uint pattern = 12345;
  cl_uint last = 0;
  CL_OK(api.clEnqueueFillBuffer(queue, buffer, &pattern, sizeof pattern, 0, size, 0, nullptr, nullptr));
  CL_OK(api.clEnqueueReadBuffer(queue, buffer, CL_TRUE, size - sizeof last, sizeof last, &last, 0, nullptr, nullptr));
  REQUIRE(last == pattern);
  CL_OK(api.clEnqueueFillBuffer(queue, buffer, &pattern, sizeof pattern, 0, size, 0, nullptr, nullptr));
  CL_OK(api.clReleaseMemObject(buffer));
  CL_OK(api.clReleaseCommandQueue(queue));
  CL_OK(api.clReleaseContext(context));
}

TEST_CASE("the library can be closed while it works, and opened again") {
  asApplication([] {
    for (int round = 0; round < 3; ++round) {
      void* const library = dlopen(TUFF_DRIVER_FILE, RTLD_NOW);
      REQUIRE(library);
      fillWithoutLoader(library);
      dlclose(library);
      std::this_thread::sleep_for(5ms);
    }
  });
}

TEST_CASE("an exit handler that is older than the driver can build and launch") {
  asApplication([] {
    std::atexit([] { buildAndRun(cpuDevice(), 12); });
    buildAndRun(cpuDevice(), 11);
  });
}

TEST_CASE("the application may exit while kernels run, wait and are compiled") {
  const auto delay = GENERATE(0ms, 30ms, 150ms);
  asApplication([&] {
    expectLeaks();
    for (cl_device_id id : allDevices()) {
      const TestDevice& device = *new TestDevice(id);
      const auto& kernel = *new Owned(device
                                          .build(R"(
        kernel void k(global uint* words) {
          uint word = words[get_global_id(0)];
          for (uint turn = 0; turn < 3000; ++turn) word = word * word + turn;
          words[get_global_id(0)] = word;
        })")
                                          .kernel());
      setBuffer(kernel, 0, *new Owned(device.buffer(std::vector<cl_uint>(4096))));
      for (int count = 0; count < 300; ++count) CL_OK(launch(device.queue(), kernel, 4096));
      cl_event never = clCreateUserEvent(device.context(), nullptr);
      CL_OK(launch(device.queue(), kernel, 1, {&never, 1}));
      CL_OK(clFlush(device.queue()));
    }
    std::this_thread::sleep_for(delay);
  });
}

TEST_CASE("objects can be released in any order while their work waits") {
  asApplication([] {
    for (cl_device_id device : allDevices()) {
      std::array order{0, 1, 2, 3, 4};
      for (int round = 0; std::ranges::next_permutation(order).found; ++round) {
        if (round % 5 != 0) continue;
        const char* source = incrementSource;
        cl_uint word = 41;
        auto context = create(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
        auto queue = create(clCreateCommandQueue, context, device, 0);
        auto program = create(clCreateProgramWithSource, context, 1, &source, nullptr);
        CL_OK(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
        auto kernel = create(clCreateKernel, program, "k");
        auto buffer = create(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, sizeof word, &word);
        const auto gate = create(clCreateUserEvent, context);
        Owned<cl_event> done;
        setBuffer(kernel, 0, buffer);
        CL_OK(launch(queue, kernel, 1, {gate.list(), 1}));
        CL_OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof word, &word, 0, nullptr, done.receive()));

        const std::array<std::function<void()>, 5> releases{[&] { context.reset(); }, [&] { queue.reset(); },
                                                            [&] { program.reset(); }, [&] { kernel.reset(); },
                                                            [&] { buffer.reset(); }};
        for (const int index : order) releases[index]();
        CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
        CL_OK(clWaitForEvents(1, done.list()));
        REQUIRE(word == 42);
      }
    }
  });
}

TEST_CASE("a sub-device may be released while its own threads still work for it") {
  asApplication([] {
    if (query<cl_uint>(clGetDeviceInfo, cpuDevice(), CL_DEVICE_MAX_COMPUTE_UNITS) < 2) return;
    for (int round = 0; round < 20; ++round) {
      const cl_device_partition_property oneUnit[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
      cl_device_id part = nullptr;
      CL_OK(clCreateSubDevices(cpuDevice(), oneUnit, 1, &part, nullptr));
      std::promise<void> isGone;
      {
        const TestDevice device = part;
        CL_OK(clReleaseDevice(part));
        const auto note = [](cl_context, void* promise) { static_cast<std::promise<void>*>(promise)->set_value(); };
        CL_OK(clSetContextDestructorCallback(device.context(), note, &isGone));
        const auto buffer = create(clCreateBuffer, device.context(), 0, 32 << 20, nullptr);
        CL_OK(clEnqueueFillBuffer(device.queue(), buffer, &round, sizeof round, 0, 32 << 20, 0, nullptr, nullptr));
      }
      isGone.get_future().wait();
    }
    REQUIRE(numbersIn("/proc/self/task").size() < 10);
  });
}

}  // namespace
}  // namespace tuff::test

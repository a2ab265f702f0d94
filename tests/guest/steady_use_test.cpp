// Memory, threads and descriptors stay flat, however long the application runs.
#include <malloc.h>

#include <iostream>
#include <thread>

#include "application.hpp"

namespace tuff::test {
namespace {

struct Holdings {
  size_t heap = mallinfo2().uordblks;
  size_t threads = numbersIn("/proc/self/task").size();
  size_t descriptors = numbersIn("/proc/self/fd").size();
};

/// Runs a tenth of `count` rounds to warm up, and then all of them.
void requireFlat(size_t count, size_t heapSlack, const std::function<void(size_t)>& rounds) {
  rounds(count / 10);
  const Holdings before;
  rounds(count);
  const Holdings after;
  std::cout << count << " rounds: heap " << before.heap << " -> " << after.heap << ", threads " << before.threads
            << " -> " << after.threads << ", descriptors " << before.descriptors << " -> " << after.descriptors << '\n';
  // Workers and compilers start on demand, up to a number for each processor.
  REQUIRE(after.threads <= before.threads + std::thread::hardware_concurrency() + 2);
  REQUIRE(after.descriptors <= before.descriptors + 4);
  REQUIRE(after.heap <= before.heap + heapSlack);
}

void cycle(cl_device_id id, size_t count, size_t heapSlack) {
  requireFlat(count, heapSlack, [&](size_t rounds) {
    for (; rounds > 0; --rounds) {
      const TestDevice device = id;
      std::vector<cl_uint> words(64);
      device.build(incrementSource).run("k", {.global = {64}}, words);
    }
  });
}

void launchOften(const TestDevice& device, size_t count) {
  const auto kernel = device.build(incrementSource).kernel();
  const auto words = device.buffer(std::vector<cl_uint>(64));
  setBuffer(kernel, 0, words);
  // The slack is for the variants of the kernel that tuning adds.
  requireFlat(count, 256 << 10, [&](size_t rounds) {
    for (; rounds > 0; --rounds) {
      Owned<cl_event> done;
      CL_OK(launch(device.queue(), kernel, 64, {}, done.receive()));
      if (rounds % 1000 == 1) CL_OK(clWaitForEvents(1, done.list()));
    }
  });
  REQUIRE(device.read<cl_uint>(words).back() == count + count / 10);
}

TEST_CASE("cycles of context, build, launch and release leave nothing behind") {
  asApplication([] { cycle(cpuDevice(), 500, 32 << 10); });
}

TEST_CASE("launches leave nothing behind") {
  asApplication([] { launchOften(cpuDevice(), 20'000); });
}

TEST_CASE("soak", "[.]") {
  cl_device_id device = GENERATE(everyDevice());
  launchOften(device, 10'000'000);
  cycle(device, 10'000, 128 << 10);
}

}  // namespace
}  // namespace tuff::test

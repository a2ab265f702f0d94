// The device behind the runtime's interface, on the first usable driver, with faults put between the two.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cstring>
#include <deque>
#include <future>
#include <random>

#include "backend-vulkan/device/vulkan_device.hpp"
#include "support/clock.hpp"
#include "support/error.hpp"

using namespace tuff;
using namespace tuff::vulkan;

namespace {

/// While it is set, the Vulkan function of this name fails as if the device were lost.
std::atomic<const char*> failing = nullptr;

template <class Function, const char* Name>
struct Faulty;
template <class... Arguments, const char* Name>
struct Faulty<VkResult (*)(Arguments...), Name> {
  static inline VkResult (*real)(Arguments...) = nullptr;
  static VkResult call(Arguments... arguments) {
    const bool fails = failing == Name;
    const VkResult result = real(arguments...);
    return fails ? VK_ERROR_DEVICE_LOST : result;
  }
  static PFN_vkVoidFunction wrap(const char* name, PFN_vkVoidFunction function) {
    if (std::strcmp(name, Name) != 0) return function;
    real = reinterpret_cast<decltype(real)>(function);
    return reinterpret_cast<PFN_vkVoidFunction>(call);
  }
};
constexpr char endCommands[] = "vkEndCommandBuffer";
constexpr char waitSemaphores[] = "vkWaitSemaphores";

PFN_vkGetDeviceProcAddr realDeviceLoader = nullptr;

PFN_vkVoidFunction deviceLoader(VkDevice device, const char* name) {
  const PFN_vkVoidFunction function =
      Faulty<PFN_vkEndCommandBuffer, endCommands>::wrap(name, realDeviceLoader(device, name));
  return Faulty<PFN_vkWaitSemaphores, waitSemaphores>::wrap(name, function);
}

std::unique_ptr<Device> openDevice(bool forceStaging) {
  setenv("TUFF_COMPILER", TUFF_COMPILER_FILE, 0);
  failing = nullptr;
  std::string reason = "there is none";
  try {
    const auto instance = std::make_shared<Instance>(Instance::openLoader());
    realDeviceLoader = std::exchange(instance->GetDeviceProcAddr, deviceLoader);
    for (VkPhysicalDevice handle : listOf<VkPhysicalDevice>(instance->EnumeratePhysicalDevices, instance->handle))
      return std::make_unique<VulkanDevice>(examine(instance, handle, forceStaging));
  } catch (const Error& error) {
    reason = error.what();
  }
  SKIP("no Vulkan device: " << reason);
  return nullptr;
}

class TestWork final : public Work {
 public:
  struct Outcome {
    cl_int status;
    uint64_t start;
    uint64_t end;
  };

  TestWork(Device& device, std::vector<Command> list) : list_(std::move(list)) {
    commands = list_;
    wantsTimes = true;
    device.submit(*this);
  }
  ~TestWork() { outcome_.wait(); }

  const Outcome& outcome() { return outcome_.get(); }
  void started() override {}
  void finished(cl_int status, uint64_t start, uint64_t end) override {
    std::promise(std::move(promise_)).set_value({status, start, end});
  }

 private:
  std::vector<Command> list_;
  std::promise<Outcome> promise_;
  std::shared_future<Outcome> outcome_ = promise_.get_future();
};

Location inHost(Bytes& bytes, Location place = {}) {
  place.offset += reinterpret_cast<uintptr_t>(bytes.data());
  return place;
}

Location in(const std::unique_ptr<Allocation>& allocation, Location place = {}) {
  place.allocation = allocation.get();
  return place;
}

Bytes randomBytes(size_t size) {
  Bytes bytes(size);
  std::mt19937_64 random(size);
  for (size_t index = 0; index < size; index += sizeof(uint64_t)) {
    const uint64_t word = random();
    std::memcpy(&bytes[index], &word, std::min(sizeof word, size - index));
  }
  return bytes;
}

/// Calls `visit` with the offsets of each byte of a region on two sides.
void forEachByte(const Size3& extent, const Location& first, const Location& second, auto visit) {
  for (uint64_t slice = 0; slice < extent[2]; ++slice)
    for (uint64_t row = 0; row < extent[1]; ++row)
      for (uint64_t byte = 0; byte < extent[0]; ++byte)
        visit(first.offset + slice * first.slicePitch + row * first.rowPitch + byte,
              second.offset + slice * second.slicePitch + row * second.rowPitch + byte);
}

}  // namespace

TEST_CASE("strided copies and fills move exactly their bytes") {
  const auto device = openDevice(GENERATE(false, true));
  constexpr size_t size = 1 << 17;
  const auto first = device->allocate(size);
  const auto second = device->allocate(size);
  Bytes source = randomBytes(size);
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed): repeatable.
  for (int round = 0; round < 30; ++round) {
    const uint32_t unit = 1U << round % 6;
    const Size3 extent{unit * (1 + random() % 20), 1 + random() % 12, 1 + random() % 4};
    const auto place = [&] {
      const uint64_t rowPitch = extent[0] + unit * (random() % 2);
      return Location{nullptr, unit * (random() % 9), rowPitch, rowPitch * (extent[1] + random() % 2)};
    };
    const std::array places{place(), place(), place(), place(), place()};
    Fill fill{in(second, places[4]), {extent[0], extent[1], 1}, {}, unit};
    std::memcpy(fill.pattern.data(), &source[round], unit);

    Bytes target(size);
    Bytes whole(size);
    TestWork(*device, {Fill{in(second), {size, 1, 1}}, Copy{inHost(source, places[0]), in(first, places[1]), extent},
                       Copy{in(first, places[1]), in(second, places[2]), extent},
                       Copy{in(second, places[2]), inHost(target, places[3]), extent}, fill,
                       Copy{in(second), inHost(whole), {size, 1, 1}}})
        .outcome();

    Bytes expectedTarget(size);
    Bytes expectedWhole(size);
    forEachByte(extent, places[0], places[3], [&](size_t from, size_t to) { expectedTarget[to] = source[from]; });
    forEachByte(extent, places[0], places[2], [&](size_t from, size_t to) { expectedWhole[to] = source[from]; });
    forEachByte(fill.extent, {}, places[4],
                [&](size_t byte, size_t to) { expectedWhole[to] = fill.pattern[byte % unit]; });
    INFO("round " << round);
    REQUIRE((target == expectedTarget));
    REQUIRE((whole == expectedWhole));
  }
}

TEST_CASE("a write sees what an earlier read put in the host's memory, however large") {
  const auto device = openDevice(GENERATE(false, true));
  const size_t size = GENERATE(1, (21 << 20) + 3);
  const auto first = device->allocate(size);
  const auto second = device->allocate(size);
  Bytes source = randomBytes(size);
  Bytes between(size);
  Bytes target(size);
  const Size3 extent{size, 1, 1};
  const TestWork upload(*device, {Copy{inHost(source), in(first), extent}});
  const TestWork download(*device, {Copy{in(first), inHost(between), extent}});
  const TestWork again(*device, {Copy{inHost(between), in(second), extent}});
  CHECK(TestWork(*device, {Copy{in(second), inHost(target), extent}}).outcome().status == CL_COMPLETE);
  CHECK((target == source));
}

TEST_CASE("work finishes in order, with times on the host's clock") {
  const auto device = openDevice(GENERATE(false, true));
  const auto memory = device->allocate(64);
  Bytes host(64);
  const std::array<std::vector<Command>, 3> kinds{
      {{Fill{in(memory), {64, 1, 1}}}, {}, {Copy{in(memory), inHost(host), {64, 1, 1}}}}};
  uint64_t time = hostNanoseconds();
  std::deque<TestWork> works;
  for (int index = 0; index < 1500; ++index) works.emplace_back(*device, kinds[index % 500 == 499 ? 2 : index % 2]);
  for (TestWork& work : works) {
    REQUIRE(work.outcome().status == CL_COMPLETE);
    REQUIRE(time <= work.outcome().start);
    REQUIRE(work.outcome().start <= work.outcome().end);
    time = work.outcome().end;
  }
  CHECK(time <= hostNanoseconds());
}

TEST_CASE("a lost device fails its work and hangs nothing") {
  const auto device = openDevice(true);
  const auto memory = device->allocate(64);
  const Fill fill{in(memory), {64, 1, 1}};
  REQUIRE(TestWork(*device, {fill}).outcome().status == CL_COMPLETE);
  failing = GENERATE(as<const char*>(), endCommands, waitSemaphores);
  CHECK(TestWork(*device, {fill}).outcome().status == CL_OUT_OF_RESOURCES);
  failing = nullptr;
  CHECK(TestWork(*device, {fill}).outcome().status == CL_OUT_OF_RESOURCES);
  CHECK(TestWork(*device, {}).outcome().status == CL_OUT_OF_RESOURCES);

  const std::unique_ptr<Device> fresh = device->replacement();
  REQUIRE(fresh);
  const auto freshMemory = fresh->allocate(64);
  CHECK(TestWork(*fresh, {Fill{in(freshMemory), {64, 1, 1}}}).outcome().status == CL_COMPLETE);
  CHECK_FALSE(fresh->replacement());
}

TEST_CASE("memory that cannot be had is an error code") {
  const auto device = openDevice(false);
  try {
    device->allocate(4 * device->capabilities().globalMemorySize);
    FAIL("it was allocated");
  } catch (const Error& error) {
    CHECK(error.code() == CL_MEM_OBJECT_ALLOCATION_FAILURE);
  }
}

TEST_CASE("aligned memory of the host is used without a copy where the device shares it") {
  const auto device = openDevice(false);
  if (!device->capabilities().sharesMemoryWithHost) SKIP("the device has memory of its own");
  alignas(65536) static std::array<std::byte, 65536> pages;
  CHECK(device->import(&pages[1], 100) == nullptr);
  const size_t start = GENERATE(0, 3 * 256);
  pages.fill(std::byte{0});
  const auto memory = device->import(&pages[start], 100);
  REQUIRE(memory != nullptr);
  TestWork(*device, {Fill{in(memory), {100, 1, 1}, {std::byte{7}}}}).outcome();
  CHECK(std::ranges::count(pages, std::byte{7}) == 100);
  CHECK(pages[start] == std::byte{7});
  CHECK(pages[start + 99] == std::byte{7});
}

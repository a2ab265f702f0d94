#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <random>

#include "fake_device.hpp"

namespace tuff::test {
namespace {

using enum FakeDevice::Timing;

cl_uchar firstByte(cl_command_queue queue, cl_mem buffer) {
  cl_uchar value = 0;
  CL_OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 1, &value, 0, nullptr, nullptr));
  return value;
}

TEST_CASE("an ordered device is handed a whole chain before any of it ends") {
  const FakeContext context({{WhenTold, true}});
  const Owned<cl_mem> buffer = context.buffer(1);
  const Owned<cl_event> gate = context.userEvent();
  enqueueFill(context.queue(), buffer, 0, {gate});
  for (int link = 0; link < 999; ++link) enqueueFill(context.queue(), buffer, link);
  Owned<cl_event> marker;
  CL_OK(clEnqueueMarkerWithWaitList(context.queue(), 0, nullptr, marker.receive()));
  CHECK(context.device().heldCount() == 0);

  CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  CHECK(context.device().heldCount() == 1001);
  while (context.device().heldCount() > 1) context.device().runNext();
  CHECK(statusOf(marker) == CL_SUBMITTED);
  context.device().runNext();
  CHECK(statusOf(marker) == CL_COMPLETE);
}

TEST_CASE("any other device gets a command only when the one before has ended") {
  const FakeContext context({{WhenTold}});
  const Owned<cl_mem> buffer = context.buffer(1);
  enqueueFill(context.queue(), buffer, 1);
  const Owned<cl_event> second = enqueueFill(context.queue(), buffer, 2);
  CHECK(statusOf(second) == CL_QUEUED);
  context.device().runNext();
  CHECK(statusOf(second) == CL_SUBMITTED);
  context.device().runNext();
}

TEST_CASE("a long chain completes or fails without using the stack") {
  const cl_int outcome = GENERATE(CL_COMPLETE, -7);
  const FakeContext context({{InsideSubmit, GENERATE(false, true)}});
  const Owned<cl_mem> buffer = context.buffer(1);
  const Owned<cl_event> gate = context.userEvent();
  Owned<cl_event> last = enqueueFill(context.queue(), buffer, 1, {gate});
  for (int link = 0; link < 100'000; ++link) last = enqueueFill(context.queue(), buffer, 1, {last});
  CL_OK(clSetUserEventStatus(gate, outcome));
  CHECK(statusOf(last) == (outcome == CL_COMPLETE ? CL_COMPLETE : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST));
}

TEST_CASE("a terminated command does not end before the work ahead of it") {
  const FakeContext context({{WhenTold, true}});
  const Owned<cl_mem> buffer = context.buffer(1);
  const Owned<cl_event> failed = context.userEvent();
  CL_OK(clSetUserEventStatus(failed, -1));
  enqueueFill(context.queue(), buffer, 1);
  const Owned<cl_event> terminated = enqueueFill(context.queue(), buffer, 2, {failed});
  CHECK(statusOf(terminated) > CL_COMPLETE);
  while (context.device().runNext()) {
  }
  CHECK(statusOf(terminated) < CL_COMPLETE);
}

TEST_CASE("a failure of the device reaches those that await it, and the next clFinish once") {
  const FakeContext context({{WhenTold, GENERATE(false, true)}});
  const Owned<cl_mem> buffer = context.buffer(1);
  const Owned<cl_event> first = enqueueFill(context.queue(), buffer, 1);
  const Owned<cl_event> second = enqueueFill(context.queue(), buffer, 2, {first});
  context.device().runNext(CL_OUT_OF_RESOURCES);
  context.device().runNext();
  CHECK(statusOf(first) == CL_OUT_OF_RESOURCES);
  CHECK(statusOf(second) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  CHECK(clFinish(context.queue()) == CL_OUT_OF_RESOURCES);
  CHECK(clFinish(context.queue()) == CL_SUCCESS);
}

TEST_CASE("a lost device fails its contexts, and a new context on it works") {
  static const FakeContext& old = *new FakeContext({{InsideSubmit}});  // A device that is replaced lives for ever.
  const Owned<cl_mem> oldBuffer = old.buffer(1);
  old.device().isLost = true;
  auto* const device = query<cl_device_id>(clGetCommandQueueInfo, old.queue(), CL_QUEUE_DEVICE);
  const auto context = create(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  const auto queue = create(clCreateCommandQueue, context, device, 0);
  const auto buffer = create(clCreateBuffer, context, 0, 1, nullptr);
  enqueueFill(queue, buffer, 7);
  CHECK(firstByte(queue, buffer) == 7);
  CHECK(statusOf(enqueueFill(old.queue(), oldBuffer, 7)) == CL_OUT_OF_RESOURCES);
}

TEST_CASE("an out-of-order queue holds back only what follows a barrier") {
  const FakeContext context({{}});
  const Owned<cl_command_queue> queue = context.newQueue(0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Owned<cl_mem> buffer = context.buffer(1);
  const Owned<cl_event> gate = context.userEvent();
  enqueueFill(queue, buffer, 1, {gate});
  Owned<cl_event> marker;
  CL_OK(clEnqueueMarkerWithWaitList(queue, 0, nullptr, marker.receive()));
  CHECK(statusOf(enqueueFill(queue, buffer, 2)) == CL_COMPLETE);
  CL_OK(clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr));
  const Owned<cl_event> behindBarrier = enqueueFill(queue, buffer, 3);
  CHECK(statusOf(marker) == CL_QUEUED);
  CHECK(statusOf(behindBarrier) == CL_QUEUED);
  CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  CHECK(firstByte(queue, buffer) == 3);
}

TEST_CASE("queued work keeps released objects alive, and no longer") {
  const FakeContext context({{WhenTold}});
  enqueueFill(context.newQueue(0, GENERATE(0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)), context.buffer(1), 1);
  CHECK(context.device().allocationCount == 1);
  context.device().runNext();
  CHECK(context.device().allocationCount == 0);
}

TEST_CASE("in a random graph, a command runs exactly if all that it awaits succeeds, and after them") {
  std::mt19937 random(GENERATE(range(0, 20)));
  const FakeContext context({{InsideSubmit}, {OnItsThread, true}, {OnItsThread}});
  std::vector<Owned<cl_command_queue>> queues;
  queues.reserve(6);
  for (size_t index = 0; index < 6; ++index) queues.push_back(context.newQueue(index / 2, index % 2));

  // Each command copies the byte of one event that it awaits to its own, so a 1 arrives only in the right order.
  constexpr size_t gateCount = 8;
  constexpr size_t count = 200;
  std::vector<cl_uchar> bytes(count);
  const Owned<cl_mem> buffer = create(clCreateBuffer, context.handle(), CL_MEM_USE_HOST_PTR, count, bytes.data());
  std::vector<Owned<cl_event>> events(count);
  std::vector<bool> succeeds(count);
  for (size_t index = 0; index < gateCount; ++index) {
    events[index] = context.userEvent();
    succeeds[index] = random() % 8 != 0;
  }
  for (size_t index = gateCount; index < count; ++index) {
    const size_t source = random() % index;
    const size_t other = random() % index;
    const cl_event awaited[] = {events[source], events[other]};
    succeeds[index] = succeeds[source] && succeeds[other];
    CL_OK(clEnqueueCopyBuffer(queues[random() % 6], buffer, buffer, source, index, 1, 2, awaited,
                              events[index].receive()));
  }

  std::vector<std::jthread> openers;
  openers.reserve(gateCount);
  for (size_t gate = 0; gate < gateCount; ++gate) {
    openers.emplace_back([&, gate] {
      bytes[gate] = succeeds[gate];
      clSetUserEventStatus(events[gate], succeeds[gate] ? CL_COMPLETE : -1);
    });
  }
  openers.clear();
  for (const auto& queue : queues) CL_OK(clFinish(queue));
  for (size_t index = 0; index < count; ++index) {
    REQUIRE(statusOf(events[index]) <= CL_COMPLETE);
    REQUIRE((statusOf(events[index]) == CL_COMPLETE) == succeeds[index]);
    REQUIRE(bytes[index] == succeeds[index]);
  }
}

TEST_CASE("threads that share a queue each see their own commands in order") {
  const FakeContext context({{OnItsThread, GENERATE(false, true)}});
  std::atomic<int> mistakes = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      const Owned<cl_mem> buffer = context.buffer(1);
      for (cl_uchar value = 0; value < 200; ++value) {
        enqueueFill(context.queue(), buffer, value);
        mistakes += firstByte(context.queue(), buffer) != value;
      }
    });
  }
  threads.clear();
  CHECK(mistakes == 0);
}

TEST_CASE("callbacks that enqueue more work form a relay of any length") {
  struct Relay {
    FakeContext context{{{InsideSubmit}}};
    Owned<cl_mem> buffer = context.buffer(1);
    std::atomic<int> remaining = 50'000;

    static void CL_CALLBACK next(cl_event, cl_int, void* self) {
      Relay& relay = *static_cast<Relay*>(self);
      if (--relay.remaining == 0) return;
      clSetEventCallback(enqueueFill(relay.context.queue(), relay.buffer, 1), CL_COMPLETE, next, self);
    }
  } relay;
  Relay::next(nullptr, CL_COMPLETE, &relay);
  CHECK(eventually([&] { return relay.remaining == 0; }));
}

TEST_CASE("every callback of a terminated command is called with the error") {
  const FakeContext context({{}});
  const Owned<cl_event> gate = context.userEvent();
  const Owned<cl_event> event = enqueueFill(context.queue(), context.buffer(1), 1, {gate});
  std::atomic<cl_int> seen = CL_QUEUED;
  const auto store = [](cl_event, cl_int status, void* target) { *static_cast<std::atomic<cl_int>*>(target) = status; };
  CL_OK(clSetEventCallback(event, GENERATE(CL_SUBMITTED, CL_RUNNING, CL_COMPLETE), store, &seen));
  CL_OK(clSetUserEventStatus(gate, -3));
  REQUIRE(eventually([&] { return seen != CL_QUEUED; }));
  CHECK(seen == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

}  // namespace
}  // namespace tuff::test

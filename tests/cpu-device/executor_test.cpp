// The executor and its thread pool, with host functions in place of generated code.
#include "backend-cpu/device/executor.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cfenv>
#include <csignal>
#include <cstring>
#include <deque>
#include <functional>
#include <future>
#include <random>

#include "backend-cpu/device/machine.hpp"

namespace tuff::cpu {
namespace {

/// A launch of a host function, which is its own kernel and its own work.
class HostLaunch final : public TieredKernel, public Work {
 public:
  HostLaunch(uint64_t taskCount, std::optional<uint64_t> expectedNanoseconds, std::function<void(Tasks)> body)
      : body_(std::move(body)) {
    launchPlan = {.entry = enter, .taskCount = taskCount, .expectedNanoseconds = expectedNanoseconds};
    commands = {&command_, 1};
  }

  Size3 chooseLocalSize(const NDRange& /*range*/) override { return {1, 1, 1}; }
  void prepare(const Launch& /*launch*/) override {}
  LaunchPlan plan(const Launch& /*launch*/) override { return launchPlan; }
  void record(const LaunchPlan& /*plan*/, uint64_t nanoseconds) override { recordedNanoseconds = nanoseconds; }
  void started() override {}
  void finished(cl_int result, uint64_t /*startTime*/, uint64_t /*endTime*/) override {
    if (afterwards) afterwards();
    status = result;
  }

  /// Waits without helping, so that a lost wake-up shows as a hang.
  cl_int wait() const {
    while (status > CL_COMPLETE) std::this_thread::yield();
    return status;
  }

  LaunchPlan launchPlan;
  std::function<void()> afterwards;
  uint64_t recordedNanoseconds = 0;
  std::atomic<cl_int> status = CL_SUBMITTED;

 private:
  static void enter(const Geometry* /*geometry*/, const std::byte* arguments, std::byte* /*scratch*/, uint64_t first,
                    uint64_t end) {
    reinterpret_cast<const HostLaunch*>(arguments)->body_({first, end});
  }

  std::function<void(Tasks)> body_;
  Command command_ = Launch{.kernel = this, .arguments = {reinterpret_cast<const std::byte*>(this), 1}};
};

Executor executorOf(unsigned threadCount) { return {threadCount, allowedProcessors(), 1 << 20}; }

constexpr uint64_t tiny = 100;
constexpr uint64_t brief = 50'000;
constexpr std::optional<uint64_t> unknown;

/// Returns once `count` threads are in it.
void meet(std::atomic<unsigned>& arrivals, unsigned count) {
  for (++arrivals; arrivals < count;) std::this_thread::yield();
}

TEST_CASE("every task runs once, whoever submits and whoever helps") {
  Executor executor = executorOf(GENERATE(1, 2, 7, 64));
  const auto submitMany = [&](unsigned seed) {
    std::mt19937 random(seed);
    bool isRight = true;
    for (int round = 0; round < 60; ++round) {
      const std::array<std::optional<uint64_t>, 4> times{tiny, brief, 1'000'000'000, unknown};
      std::vector<int> runs(1 + random() % (random() % 2 ? 3 : 500));
      HostLaunch launch(runs.size(), times[random() % 4], [&](Tasks tasks) {
        for (uint64_t task = tasks.first; task < tasks.end; ++task) ++runs[task];
      });
      executor.submit(launch);
      if (random() % 2) executor.help(launch.status);
      isRight &= launch.wait() == CL_COMPLETE && std::ranges::count(runs, 1) == std::ssize(runs);
      if (random() % 8 == 0) std::this_thread::sleep_for(std::chrono::microseconds(random() % 300));
    }
    return isRight;
  };
  std::array<std::future<bool>, 3> submitters;
  for (unsigned seed = 0; seed < submitters.size(); ++seed)
    submitters[seed] = std::async(std::launch::async, submitMany, seed);
  for (auto& submitter : submitters) CHECK(submitter.get());
}

TEST_CASE("task numbers may exceed 32 bits") {
  Executor executor = executorOf(3);
  const uint64_t count = GENERATE((uint64_t{1} << 40) + 12345, UINT64_MAX);
  std::atomic<uint64_t> total = 0;
  HostLaunch launch(count, unknown, [&](Tasks tasks) { total += tasks.size(); });
  executor.submit(launch);
  launch.wait();
  CHECK(total == count);
}

TEST_CASE("a long launch gets every thread, whether or not the host waits") {
  const unsigned threadCount = GENERATE(2, 9);
  Executor executor = executorOf(threadCount);
  for (const bool helps : {false, true, true}) {
    std::atomic<unsigned> arrivals = 0;
    HostLaunch launch(threadCount, unknown, [&](Tasks) { meet(arrivals, threadCount); });
    executor.submit(launch);
    if (helps) executor.help(launch.status);
    CHECK(launch.wait() == CL_COMPLETE);
  }
}

TEST_CASE("independent launches run side by side") {
  Executor executor = executorOf(3);
  std::atomic<unsigned> arrivals = 0;
  std::deque<HostLaunch> launches;
  const std::optional<uint64_t> time = GENERATE(unknown, std::optional(brief));
  for (int count = 0; count < 3; ++count)
    executor.submit(launches.emplace_back(1, time, [&](Tasks) { meet(arrivals, 3); }));
  for (const HostLaunch& launch : launches) CHECK(launch.wait() == CL_COMPLETE);
}

TEST_CASE("a tiny launch is finished when submit returns") {
  Executor executor = executorOf(2);
  std::thread::id runner;
  HostLaunch launch(1, tiny, [&](Tasks) { runner = std::this_thread::get_id(); });
  executor.submit(launch);
  CHECK(launch.status == CL_COMPLETE);
  CHECK(runner == std::this_thread::get_id());
}

TEST_CASE("a launch that was wrongly thought tiny moves to the workers, and says so") {
  Executor executor = executorOf(2);
  const std::thread::id host = std::this_thread::get_id();
  std::atomic<uint64_t> tasksOnHost = 0;
  HostLaunch launch(16, tiny, [&](Tasks tasks) {
    std::this_thread::sleep_for(std::chrono::microseconds(50));
    if (std::this_thread::get_id() == host) tasksOnHost += tasks.size();
  });
  executor.submit(launch);
  launch.wait();
  CHECK(tasksOnHost == 2);
  CHECK(launch.recordedNanoseconds >= 100'000);
}

TEST_CASE("a waiting host takes no task that might keep it") {
  Executor executor = executorOf(GENERATE(1, 2));
  std::atomic<unsigned> arrivals = 0;
  HostLaunch endless(1, unknown, [&](Tasks) { meet(arrivals, 2); });
  const std::atomic<cl_int> unrelated = CL_SUBMITTED;
  executor.submit(endless);
  executor.help(unrelated);
  meet(arrivals, 2);
  CHECK(endless.wait() == CL_COMPLETE);
}

TEST_CASE("a long chain of work that submits more does not exhaust the stack") {
  Executor executor = executorOf(2);
  const std::optional<uint64_t> time = GENERATE(std::optional(tiny), std::optional(brief));
  std::deque<HostLaunch> chain;
  int runs = 0;
  for (int link = 0; link < 20'000; ++link) chain.emplace_back(1, time, [&](Tasks) { ++runs; });
  for (size_t link = 0; link + 1 < chain.size(); ++link)
    chain[link].afterwards = [&, link] { executor.submit(chain[link + 1]); };
  executor.submit(chain.front());
  for (const HostLaunch& launch : chain) launch.wait();
  CHECK(runs == 20'000);
}

TEST_CASE("kernels have their own stack and floating-point state, on the host's thread too") {
  Executor executor = executorOf(2);
  volatile float sum = 1;
  HostLaunch launch(1, GENERATE(unknown, std::optional(tiny)), [&](Tasks) {
    std::array<char, stackSize - 4096> large;
    *static_cast<volatile char*>(large.data()) = 1;
    sum = sum + 0x1p-30F;
  });
  std::fesetround(FE_UPWARD);
  std::feclearexcept(FE_ALL_EXCEPT);
  executor.submit(launch);
  launch.wait();
  const int raised = std::fetestexcept(FE_ALL_EXCEPT);
  volatile float hostSum = 1;
  hostSum = hostSum + 0x1p-30F;
  std::fesetround(FE_TONEAREST);
  CHECK(sum == 1);
  CHECK(hostSum > 1);
  CHECK(raised == 0);
}

TEST_CASE("workers block every signal but faults") {
  Executor executor = executorOf(2);
  sigset_t mask;
  HostLaunch launch(1, unknown, [&](Tasks) { pthread_sigmask(SIG_BLOCK, nullptr, &mask); });
  executor.submit(launch);
  launch.wait();
  for (const int signal : {SIGINT, SIGCHLD, SIGALRM, SIGUSR1, SIGPROF}) CHECK(sigismember(&mask, signal));
  CHECK_FALSE(sigismember(&mask, SIGSEGV));
}

TEST_CASE("a launch whose scratch memory is refused fails alone") {
  Executor executor = executorOf(2);
  HostLaunch greedy(GENERATE(1, 50), GENERATE(unknown, std::optional(tiny)), [](Tasks) {});
  greedy.launchPlan.scratchSize = size_t{1} << 60;
  HostLaunch modest(50, unknown, [](Tasks) {});
  executor.submit(greedy);
  CHECK(greedy.wait() == CL_OUT_OF_RESOURCES);
  executor.submit(modest);
  CHECK(modest.wait() == CL_COMPLETE);
}

TEST_CASE("work is done even when no thread can be started") {
  pthread_attr_t usual;
  pthread_attr_t impossible;
  pthread_getattr_default_np(&usual);
  pthread_attr_init(&impossible);
  pthread_attr_setstacksize(&impossible, size_t{1} << 60);
  pthread_setattr_default_np(&impossible);
  Executor executor = executorOf(3);
  std::atomic<uint64_t> total = 0;
  HostLaunch launch(100, GENERATE(unknown, std::optional(brief)), [&](Tasks tasks) { total += tasks.size(); });
  executor.submit(launch);
  pthread_setattr_default_np(&usual);
  CHECK(launch.status == CL_COMPLETE);
  CHECK(total == 100);
}

TEST_CASE("the commands of one piece of work run in order") {
  Executor executor = executorOf(3);
  std::vector<uint16_t> source(GENERATE(100, 1'500'001));
  std::vector<uint16_t> target(source.size());
  const auto at = [](std::vector<uint16_t>& values) {
    return Location{.offset = reinterpret_cast<uintptr_t>(values.data())};
  };
  const Size3 extent{2 * source.size(), 1, 1};
  const std::array<Command, 2> commands{Fill{at(source), extent, {std::byte{1}, std::byte{2}}, 2},
                                        Copy{at(source), at(target), extent}};
  HostLaunch work(0, unknown, nullptr);
  work.commands = commands;
  executor.submit(work);
  work.wait();
  CHECK(std::ranges::count(target, 0x0201) == std::ssize(target));
}

}  // namespace
}  // namespace tuff::cpu

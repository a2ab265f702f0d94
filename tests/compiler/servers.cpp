// The client as a guest in its process, and what becomes of it when a compiler fails.
#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <future>
#include <set>

#include "common.hpp"
#include "compiler/client/server_pool.hpp"

namespace tuff::test {
namespace {

std::set<int> openDescriptors() {
  std::set<int> numbers;
  for (int number = 0; number < 256; ++number)
    if (fcntl(number, F_GETFD) >= 0) numbers.insert(number);
  return numbers;
}

/// Builds what no earlier call has, so that a compiler is needed. It is free of assertions, for threads and children.
bool buildsAnew() {
  static std::atomic<int> counter;
  const uint64_t size = ++counter;
  const BuildResult result = build(kernelOfSize(std::to_string(size)) + "// " + std::to_string(getpid()));
  return result.binary != nullptr && result.binary->reflection.kernels.at(0).requiredWorkGroupSize[0] == size;
}

bool holdsInChild(const std::function<bool()>& condition) {
  const pid_t child = fork();
  if (child == 0) _exit(condition() ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

struct NoServers {
  NoServers() {
    releaseCompilers();
    before = openDescriptors();
  }
  std::set<int> before;
};

}  // namespace

TEST_CASE_METHOD(NoServers, "a cache hit starts no compiler, and a released compiler leaves no descriptor") {
  CHECK(sizeIn(build(kernelOfSize("71"))) == 71);
  CHECK(openDescriptors().size() == before.size() + 2);
  releaseCompilers();
  CHECK(sizeIn(build(kernelOfSize("71"))) == 71);
  CHECK(openDescriptors() == before);
}

TEST_CASE_METHOD(NoServers, "a program that reads the clock is compiled every time") {
  const std::string source = "constant char when[] = __TIME__;";
  built(build(source));
  releaseCompilers();
  built(build(source));
  CHECK(openDescriptors() != before);
}

TEST_CASE("a compiler that crashes fails that build alone") {
  REQUIRE(buildsAnew());
  CHECK(contains(failure(build("#pragma clang __debug parser_crash\n")), "tuffc crashed with signal"));
  CHECK(buildsAnew());
}

TEST_CASE("the application gets no signal from its compilers, and has no child to wait for") {
  CHECK(holdsInChild([] {
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, nullptr);
    const bool worked = buildsAnew() && !build("#pragma clang __debug parser_crash\n").binary && buildsAnew();
    sigpending(&signals);
    return worked && sigisemptyset(&signals) != 0 && waitpid(-1, nullptr, WNOHANG | __WALL) < 0;
  }));
}

TEST_CASE_METHOD(NoServers, "a compiler holds none of the application's descriptors") {
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  CHECK(buildsAnew());
  close(ends[1]);
  pollfd reader{.fd = ends[0]};
  CHECK(poll(&reader, 1, 10'000) == 1);
  close(ends[0]);
}

TEST_CASE("descriptors that the application closes and reuses are left alone") {
  const std::string path = scratchFolder() + "/victim";
  writeFile(path, "intact");
  CHECK(holdsInChild([&] {
    const bool first = buildsAnew();
    const std::set<int> numbers = openDescriptors();
    const int victim = open(path.c_str(), O_RDWR);
    for (const int number : numbers) dup2(victim, number);
    return first && buildsAnew() && std::ranges::includes(openDescriptors(), numbers);
  }));
  CHECK(readFile(path) == "intact");
}

TEST_CASE("an application with no standard streams can build, and does not find them reopened") {
  CHECK(holdsInChild([] {
    closefrom(0);
    return buildsAnew() && *openDescriptors().begin() > STDERR_FILENO;
  }));
}

TEST_CASE_METHOD(NoServers, "a child of fork drops its parent's compilers and starts its own") {
  REQUIRE(buildsAnew());
  CHECK(holdsInChild([&] { return openDescriptors() == before && buildsAnew(); }));
  CHECK(buildsAnew());
}

TEST_CASE("many threads build at once") {
  std::vector<std::future<bool>> threads(12);
  for (auto& thread : threads) thread = std::async(std::launch::async, [] { return buildsAnew() && buildsAnew(); });
  for (auto& thread : threads) CHECK(thread.get());
}

TEST_CASE("a request waits for an identical one that is under way") {
  std::promise<void> finish;
  std::promise<void> started;
  auto first = std::async(std::launch::async, computeOnce, Digest{1}, [&] {
    started.set_value();
    finish.get_future().wait();
    return Bytes(1);
  });
  started.get_future().wait();
  auto second = std::async(std::launch::async, computeOnce, Digest{1}, [] { return Bytes(2); });
  CHECK(computeOnce({2}, [] { return Bytes(3); }).size() == 3);
  CHECK(second.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout);
  finish.set_value();
  CHECK(first.get().size() == 1);
  CHECK(computeOnce({1}, [] { return Bytes(4); }).size() == 4);
}

TEST_CASE("notes are kept for each kernel and topic") {
  const SharedBinary program = built(build("kernel void a() {} kernel void b() {}"));
  const std::vector<KernelInfo>& kernels = program->reflection.kernels;
  storeNote(*program, kernels[0], asBytes("topic"), asBytes("note"));
  CHECK(asText(cachedNote(*program, kernels[0], asBytes("topic")).value()) == "note");
  CHECK_FALSE(cachedNote(*program, kernels[0], asBytes("other")).has_value());
  CHECK_FALSE(cachedNote(*program, kernels[1], asBytes("topic")).has_value());
}

}  // namespace tuff::test

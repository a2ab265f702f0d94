#include "application.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <catch2/internal/catch_test_failure_exception.hpp>
#include <csignal>
#include <cstring>
#include <iostream>
#include <thread>

#include "tests/support/leaks.hpp"

namespace tuff::test {
namespace {

/// Not zero, so that a driver that calls exit(0) does not pass.
constexpr int passed = 77;

std::filesystem::path folder;
bool isApplication = false;

[[noreturn]] void runAndExit(const std::function<void()>& body) {
  // Catch2's handlers would report a crash as if it were the parent's.
  for (const int number : {SIGSEGV, SIGABRT, SIGFPE, SIGILL, SIGINT, SIGTERM}) signal(number, SIG_DFL);
  // The child of an application abandons what belongs to the threads of its parent.
  if (std::exchange(isApplication, true)) expectLeaks();
  try {
    body();
  } catch (const Catch::TestFailureException&) {
    std::exit(1);
  } catch (const std::exception& error) {
    std::cout << error.what() << '\n';
    std::exit(1);
  }
  std::exit(passed);
}

}  // namespace

void inChild(const std::function<void()>& body) {
  using namespace std::chrono_literals;
  std::cout.flush();
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) runAndExit(body);

  const auto deadline = std::chrono::steady_clock::now() + 60s;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > deadline) kill(child, SIGKILL);
    std::this_thread::sleep_for(2ms);
  }
  if (WIFSIGNALED(status)) FAIL("the process hung or crashed: " << strsignal(WTERMSIG(status)));
  REQUIRE(WEXITSTATUS(status) == passed);
}

void leaveWithoutExitHandlers() { _exit(passed); }

void asApplication(const std::function<void()>& body) {
  std::string name = std::filesystem::temp_directory_path() / "tuff-guest-XXXXXX";
  REQUIRE(mkdtemp(name.data()));
  folder = name;
  const std::unique_ptr<void, void (*)(void*)> removal(&folder, [](void* /*unused*/) {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  });
  inChild([&] {
    setenv("XDG_CACHE_HOME", (folder / "cache").c_str(), 1);
    body();
  });
}

const std::filesystem::path& applicationFolder() { return folder; }

void buildAndRun(const TestDevice& device, cl_uint salt) {
  const TestProgram program = device.build(
      incrementSource +
      ("kernel void salted(global uint* words) { words[get_global_id(0)] += " + std::to_string(salt) + "u; }"));
  for (const size_t size : {1, 100'000}) {
    std::vector<cl_uint> words(size, 1);
    program.run("salted", {.global = {size}}, words);
    REQUIRE(std::ranges::count(words, salt + 1) == std::ssize(words));
  }
}

void buildAndRunOnEveryDevice(cl_uint salt) {
  for (cl_device_id device : allDevices()) buildAndRun(device, salt);
}

void setBuffer(cl_kernel kernel, cl_uint index, cl_mem buffer) {
  CL_OK(clSetKernelArg(kernel, index, sizeof buffer, &buffer));
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, size_t size, std::span<const cl_event> after, cl_event* done) {
  return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &size, nullptr, after.size(),
                                after.empty() ? nullptr : after.data(), done);
}

std::vector<int> numbersIn(const char* name) {
  std::vector<int> numbers;
  for (const auto& entry : std::filesystem::directory_iterator(name))
    numbers.push_back(std::stoi(entry.path().filename()));
  std::ranges::sort(numbers);
  return numbers;
}

}  // namespace tuff::test

// The state of the application's process neither affects the driver nor is changed by it.
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cfenv>
#include <clocale>
#include <csignal>
#include <ctime>
#include <fstream>
#include <future>
#include <thread>

#include "application.hpp"

namespace tuff::test {
namespace {

std::atomic<int> signalCount = 0;
void countSignal(int /*number*/) { ++signalCount; }

/// Without SA_RESTART, so that it interrupts system calls.
void handle(int number) {
  struct sigaction action{};
  action.sa_handler = countSignal;
  sigaction(number, &action, nullptr);
}

TEST_CASE("signal handlers stay, and the driver's processes are invisible") {
  asApplication([] {
    const std::array numbers{SIGINT, SIGTERM, SIGPIPE, SIGCHLD, SIGUSR1, SIGUSR2, SIGFPE, SIGBUS, SIGXFSZ};
    for (const int number : numbers) handle(number);
    buildAndRunOnEveryDevice(1);
    CL_OK(clUnloadPlatformCompiler(platform()));
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    for (const int number : numbers) {
      REQUIRE((signal(number, SIG_DFL) == countSignal));
      REQUIRE_FALSE(sigismember(&mask, number));
    }
    REQUIRE(signalCount == 0);
    REQUIRE(waitpid(-1, nullptr, WNOHANG) == -1);
  });
}

TEST_CASE("the application may ignore its children") {
  asApplication([] {
    signal(SIGCHLD, SIG_IGN);
    buildAndRunOnEveryDevice(2);
  });
}

TEST_CASE("a signal that the application has blocked does not go to the driver's threads") {
  asApplication([] {
    buildAndRunOnEveryDevice(3);
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &wanted, nullptr);
    kill(getpid(), SIGUSR1);
    REQUIRE(sigwaitinfo(&wanted, nullptr) == SIGUSR1);
  });
}

TEST_CASE("the application's fault handler sees a kernel's accesses, as a garbage collector needs") {
  asApplication([] {
    constexpr size_t size = 1 << 20;
    static void* const memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, [](int /*number*/) { mprotect(memory, size, PROT_READ | PROT_WRITE); });
    const TestDevice device = cpuDevice();
    const auto words = create(clCreateBuffer, device.context(), CL_MEM_USE_HOST_PTR, size, memory);
    const auto kernel = device.build(incrementSource).kernel();
    setBuffer(kernel, 0, words);
    Owned<cl_event> done;
    CL_OK(launch(device.queue(), kernel, size / sizeof(cl_uint), {}, done.receive()));
    while (query<cl_int>(clGetEventInfo, done, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE)
      std::this_thread::yield();
    REQUIRE(device.read<cl_uint>(words).back() == 1);
  });
}

TEST_CASE("a stream of signals interrupts nothing") {
  asApplication([] {
    handle(SIGALRM);
    const itimerval often{{0, 150}, {0, 150}};
    setitimer(ITIMER_REAL, &often, nullptr);
    for (cl_uint salt = 0; salt < 3; ++salt) buildAndRunOnEveryDevice(salt);
    REQUIRE(signalCount > 0);
  });
}

TEST_CASE("the application's rounding mode and traps stay out of kernels") {
  asApplication([] {
    std::fesetround(FE_UPWARD);
    const int traps = feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW) < 0 ? 0 : fegetexcept();
    const TestDevice device = cpuDevice();
    const TestProgram program = device.build(R"(
      kernel void k(global uint4* out, float one, float little) {
        out[get_global_id(0)] = as_uint4((float4)(one + little, 1.0f + 1e-10f, one / (one - 1), little * 0x1p-110f));
      })");
    for (const size_t size : {1, 1, 1, 1, 1, 1, 50'000, 50'000, 50'000}) {
      std::vector<std::array<cl_uint, 4>> results(size);
      program.run("k", {.global = {size}}, results, 1.0F, 0x1p-30F);
      REQUIRE(std::ranges::count(results, std::array<cl_uint, 4>{0x3F800000, 0x3F800000, 0x7F800000, 0x200}) ==
              std::ssize(results));
    }
    REQUIRE(std::fegetround() == FE_UPWARD);
    REQUIRE(fegetexcept() == traps);
  });
}

TEST_CASE("the application's locale stays out of builds and of printf") {
  asApplication([] {
    std::filesystem::current_path(applicationFolder());
    std::ofstream("comma") << "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n";
    std::ofstream("letters") << "<code_set_name> ANSI_X3.4-1968\n<escape_char> /\nCHARMAP\n<U002C> /x2c\nEND CHARMAP\n";
    // NOLINTNEXTLINE(bugprone-command-processor): no locale with a comma need be installed.
    std::ignore = std::system("localedef --force --quiet -f ./letters -i ./comma ./xx_XX 2>/dev/null");
    setenv("LOCPATH", applicationFolder().c_str(), 1);
    setenv("LC_NUMERIC", "xx_XX", 1);
    REQUIRE(std::setlocale(LC_NUMERIC, "xx_XX"));

    const int usualOutput = dup(STDOUT_FILENO);
    dup2(creat("printed", S_IRWXU), STDOUT_FILENO);
    TestDevice(cpuDevice()).build(R"(kernel void k() { printf("%.2f", X); })", "-DX=1.25f").run("k", {});
    dup2(usualOutput, STDOUT_FILENO);
    std::string printed;
    std::ifstream("printed") >> printed;
    REQUIRE(printed == "1.25");
    REQUIRE(std::to_string(0.5) == "0,500000");
  });
}

TEST_CASE("the driver prints nothing") {
  asApplication([] {
    unsetenv("TUFF_LOG");
    const int usualOutput = dup(STDOUT_FILENO);
    const int capture = memfd_create("output", 0);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(capture, stream);
    buildAndRunOnEveryDevice(4);
    const cl_int status = TestDevice(cpuDevice()).tryBuild("#warning careful\nkernel void k() { broken }").status;
    std::fflush(nullptr);
    dup2(usualOutput, STDOUT_FILENO);
    REQUIRE(status == CL_BUILD_PROGRAM_FAILURE);
    REQUIRE(lseek(capture, 0, SEEK_END) == 0);
  });
}

TEST_CASE("the driver's descriptors are not inherited, and leave closed standard streams free") {
  asApplication([] {
    close_range(STDERR_FILENO, ~0U, 0);
    close(STDIN_FILENO);
    buildAndRun(cpuDevice(), 5);
    for (const int descriptor : numbersIn("/proc/self/fd")) {
      const int flags = fcntl(descriptor, F_GETFD);
      if (descriptor == STDOUT_FILENO || flags < 0) continue;
      REQUIRE(descriptor > STDERR_FILENO);
      REQUIRE(flags == FD_CLOEXEC);
    }
  });
}

TEST_CASE("the application may close all descriptors and reuse their numbers") {
  asApplication([] {
    const TestDevice device = cpuDevice();
    buildAndRun(device, 6);
    close_range(STDERR_FILENO + 1, ~0U, 0);
    std::vector<int> files;
    while (files.size() < 12) files.push_back(memfd_create("own", 0));
    buildAndRun(device, 7);
    for (const int file : files) REQUIRE(lseek(file, 0, SEEK_END) == 0);
  });
}

TEST_CASE("the affinity mask decides the compute units") {
  asApplication([] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    const TestDevice device = cpuDevice();
    REQUIRE(device.info<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS) == 1);
    buildAndRun(device, 8);
  });
}

TEST_CASE("a thread with a small stack can build and launch") {
  asApplication([] {
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 128 << 10);
    pthread_setattr_default_np(&small);
    std::async(std::launch::async, [] {
      const TestDevice device = cpuDevice();
      const TestProgram program = device.build(R"(
        kernel void k(global uint* out) {
          volatile uint large[60000];
          large[out[0] % 60000] = out[0] + 1;
          out[0] = large[out[0] % 60000];
        })");
      std::vector<cl_uint> count(1);
      for (int round = 0; round < 20; ++round) program.run("k", {}, count);
      REQUIRE(count[0] == 20);
    }).get();
  });
}

TEST_CASE("the driver's threads sleep while a command waits for the application") {
  asApplication([] {
    using namespace std::chrono_literals;
    const TestDevice device = cpuDevice();
    buildAndRun(device, 9);
    const auto gate = create(clCreateUserEvent, device.context());
    CL_OK(clEnqueueBarrierWithWaitList(device.queue(), 1, gate.list(), nullptr));
    auto waiter = std::async(std::launch::async, clFinish, device.queue());
    std::this_thread::sleep_for(100ms);
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(200ms);
    const std::clock_t used = std::clock() - before;
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(waiter.get());
    REQUIRE(used < CLOCKS_PER_SEC / 50);
  });
}

}  // namespace
}  // namespace tuff::test

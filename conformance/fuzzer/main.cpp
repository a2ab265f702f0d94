// Compares random kernels on the first device of the first platform with the host compiler's results.
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <optional>

#include "conformance/fuzzer/library/device_program.hpp"
#include "conformance/fuzzer/library/generator.hpp"
#include "conformance/fuzzer/library/reference.hpp"
#include "reducer.hpp"
#include "support/error.hpp"

namespace tuff::differential {
namespace {

constexpr const char* usage =
    R"(usage: tuff-fuzz run FIRST COUNT [LAUNCHES]   check COUNT seeds, launching each kernel LAUNCHES times
       tuff-fuzz show SEED                    print a seed's kernel
       tuff-fuzz reduce SEED [LAUNCHES]       print as little of it as still fails
)";

constexpr uint32_t batchSize = 50;
constexpr unsigned secondsPerKernel = 60;

cl_device_id firstDevice() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  require(clGetPlatformIDs(1, &platform, nullptr) == CL_SUCCESS &&
              clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) == CL_SUCCESS,
          CL_DEVICE_NOT_FOUND, "there is no OpenCL device");
  return device;
}

/// Runs `body` in a child, since a wrong kernel may crash or hang. Returns the child's status, as `wait` gives it.
int inChild(const std::function<int()>& body) {
  std::fflush(stdout);
  const pid_t child = fork();
  require(child >= 0, CL_OUT_OF_RESOURCES, "no process can be started");
  if (child == 0) {
    const int status = body();
    std::fflush(stdout);
    _exit(status);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

/// Shared with the children.
struct Tally {
  uint32_t next = 0;
  uint32_t agreed = 0;
  uint32_t skipped = 0;
};

/// What went wrong on the device. Empty if nothing did.
std::string checkOnDevice(const RandomKernel& kernel, const Memory& expected, unsigned launches, Tally& tally) {
  alarm(secondsPerKernel);
  try {
    std::optional<DeviceProgram> program;
    if (allowsSubGroupSize(firstDevice(), kernel.subGroupSize))
      program.emplace(firstDevice(), kernel.source, kernel.options);
    const bool isAccepted = program && program->accepts(kernel.trial.shape);
    std::string wrong = isAccepted ? program->check(kernel.trial, expected, launches) : "";
    if (wrong.empty()) ++(isAccepted ? tally.agreed : tally.skipped);
    return wrong;
  } catch (const Error& error) {
    return error.what();
  }
}

void runBatch(Tally& tally, uint32_t end, unsigned launches) {
  std::vector<RandomKernel> kernels;
  std::string sources;
  for (uint32_t seed = tally.next; seed < end; ++seed) sources += kernels.emplace_back(generateKernel(seed)).source;
  const Reference reference(sources);
  for (const RandomKernel& kernel : kernels) {
    const std::string wrong = checkOnDevice(kernel, reference.run(kernel.trial), launches, tally);
    if (!wrong.empty()) std::puts(fmt::format("{}: {}", describe(kernel.trial), wrong).c_str());
    std::fflush(stdout);
    ++tally.next;
  }
}

int run(uint32_t first, uint32_t count, unsigned launches) {
  void* const shared = mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  Tally& tally = *new (shared) Tally{.next = first};
  while (tally.next < first + count) {
    const int status = inChild([&] {
      runBatch(tally, std::min(tally.next + batchSize, first + count), launches);
      return 0;
    });
    if (status == 0) continue;
    std::printf("k%u: %s\n", tally.next++, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "no result on the host");
  }
  const uint32_t failed = count - tally.agreed - tally.skipped;
  std::printf("%u agree, %u fail, %u need what the device lacks\n", tally.agreed, failed, tally.skipped);
  return failed == 0 ? 0 : 1;
}

int show(const RandomKernel& kernel) {
  std::printf("// %s %s\n%s", describe(kernel.trial).c_str(), kernel.options.c_str(), kernel.source.c_str());
  return 0;
}

int showReduced(RandomKernel kernel, unsigned launches) {
  // The way in which the device fails, or zero if it does not or the host has no defined result.
  const auto failure = [&](const std::string& source) {
    return inChild([&] {
      try {
        Tally tally;
        const Memory expected = Reference(source).run(kernel.trial);
        const std::string wrong = checkOnDevice({source, kernel.options, kernel.trial}, expected, launches, tally);
        return wrong.empty() ? 0 : wrong.starts_with("launch") ? 1 : 2;
      } catch (const Error&) {
        return 0;
      }
    });
  };
  const int original = failure(kernel.source);
  require(original != 0, CL_INVALID_VALUE, "{} does not fail", kernel.trial.kernel);
  kernel.source = reduce(kernel.source, [&](const std::string& source) { return failure(source) == original; });
  return show(kernel);
}

int dispatch(std::string_view command, const std::vector<uint32_t>& numbers) {
  const size_t count = numbers.size();
  if (command == "run" && (count == 2 || count == 3)) return run(numbers[0], numbers[1], count == 3 ? numbers[2] : 1);
  if (command == "show" && count == 1) return show(generateKernel(numbers[0]));
  if (command == "reduce" && (count == 1 || count == 2))
    return showReduced(generateKernel(numbers[0]), count == 2 ? numbers[1] : 1);
  std::fputs(usage, stderr);
  return 2;
}

}  // namespace
}  // namespace tuff::differential

int main(int count, char** arguments) {
  try {
    std::vector<uint32_t> numbers;
    for (int index = 2; index < count; ++index) numbers.push_back(std::stoul(arguments[index]));
    return tuff::differential::dispatch(count > 1 ? arguments[1] : "", numbers);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tuff-fuzz: %s\n", error.what());
    return 2;
  }
}

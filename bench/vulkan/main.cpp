// Times kernels on the first OpenCL device beside their hand-written twins on the same GPU, and checks that all agree.
#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "bench/harness/comparison.hpp"
#include "bench/harness/session.hpp"
#include "bench/harness/timing.hpp"
#include "bench/vulkan/runner.hpp"

namespace bench {
namespace {

constexpr double warmUpSeconds = 0.05;
constexpr double measureSeconds = 0.15;

struct Outcome {
  double microseconds;  ///< Of one launch.
  std::vector<float> output;
};

Outcome measure(const Language& language, const Workload& workload) {
  const std::unique_ptr<Runner> runner = language(workload);
  const double seconds = steadySeconds([&] { runner->run(); }, warmUpSeconds, measureSeconds);
  return {1e6 * seconds / workload.launches, runner->output()};
}

void compareLanguages(const std::set<std::string>& names) {
  Session session;
  const std::string device = session.device.getInfo<CL_DEVICE_NAME>();
  const std::string folder = std::filesystem::canonical("/proc/self/exe").parent_path() / "../bench/vulkan";
  std::vector<std::pair<const char*, Language>> twins{{"GLSL", glsl(device, folder)}};
#ifdef HAS_CUDA
  twins.emplace_back("CUDA", cuda(device, folder));
#endif
  std::erase_if(twins, [](const auto& twin) { return !twin.second; });

  fmt::print("{}: microseconds a launch, and OpenCL's speed as a share of each twin's\n{:16}{:>10}", device, "",
             "OpenCL");
  for (const auto& [name, language] : twins) fmt::print("{:>10}{:7}", name, "");
  fmt::print("\n");
  for (const Workload& workload : workloads(device.starts_with("llvmpipe"))) {
    if (!names.empty() && !names.contains(workload.name)) continue;
    const Outcome own = measure(openCl(session), workload);
    fmt::print("{:16}{:10.2f}", workload.name, own.microseconds);
    for (const auto& [name, language] : twins) {
      const Outcome twin = measure(language, workload);
      compare(own.output, twin.output, {1e-3});
      fmt::print("{:10.2f}{:6.2f}x", twin.microseconds, twin.microseconds / own.microseconds);
    }
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) try {
  bench::compareLanguages({arguments + 1, arguments + count});
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  fmt::print(stderr, "\ntuff-vulkan-bench: {}\n", error.what());
  return EXIT_FAILURE;
}

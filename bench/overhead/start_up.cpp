// What a new process pays before its first results, with a cold disk cache and with a warm one.
#include "bench/overhead/start_up.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <list>
#include <optional>
#include <set>

#include "bench/harness/rows.hpp"
#include "bench/harness/session.hpp"
#include "bench/harness/timing.hpp"
#include "support/clock.hpp"

namespace bench {
namespace {

/// The large program holds the kernels of all files that these rows use, and each of these runs once.
const std::set<std::string> largeProgramRows = {
    "kernels/saxpy",        "kernels/brightness",      "kernels/sgemm-naive",   "kernels/sgemm-tiled",
    "kernels/gemv-columns", "kernels/transpose-tiled", "kernels/convolution",   "kernels/jacobi",
    "kernels/n-body-tiled", "kernels/mandelbrot",      "kernels/black-scholes", "kernels/reduction-tree",
    "kernels/scan",         "kernels/spmv-csr",        "kernels/sha256",        "kernels/histogram-local"};

struct Costs {
  double deviceMilliseconds;
  double buildMilliseconds;
  double peakMebibytes;
};

void defineTiny(Session& session, std::list<Job>& jobs) {
  Job& job = jobs.emplace_back(session, "kernel void count(global int* x) { x[get_global_id(0)] += 1; }", true);
  const auto values = job.zeros<int>(64);
  job.launch("count", {64}, {}, {values});
  job.expect(values, std::vector<int>(64, 1));
}

void defineLarge(Session& session, std::list<Job>& jobs) {
  std::erase_if(allRows(), [](const Row& row) { return !largeProgramRows.contains(row.name); });
  std::set<std::string> files;
  std::string source;
  for (const Row& row : allRows())
    if (files.insert(row.file).second) source += readSource(row.file);
  for (const Row& row : allRows()) row.define(jobs.emplace_back(session, source, true));
}

/// getrusage would also count the parent's pages from before the exec.
double peakMebibytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes / 1024;
}

/// A cache folder for new processes, empty at first.
class Cache {
 public:
  Cache() {
    if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot create " + folder_);
  }
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;
  ~Cache() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  Costs runApplication(std::string program) const {
    std::string name = "tuff-bench";
    std::string option = fmt::format("--{}", startUpOption);
    char* const arguments[] = {name.data(), option.data(), program.data(), nullptr};
    std::string setting = "XDG_CACHE_HOME=" + folder_;
    std::vector<char*> environment{setting.data()};
    for (char** entry = environ; *entry != nullptr; ++entry)
      if (!std::string_view(*entry).starts_with("XDG_CACHE_HOME=")) environment.push_back(*entry);
    environment.push_back(nullptr);
    const std::string report = folder_ + "/report";
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, report.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);

    pid_t child = 0;
    int status = -1;
    const uint64_t started = tuff::hostNanoseconds();
    if (posix_spawn(&child, "/proc/self/exe", &actions, nullptr, arguments, environment.data()) == 0)
      waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&actions);

    uint64_t deviceFound = 0;
    Costs costs{};
    if (status != 0 || !(std::ifstream(report) >> deviceFound >> costs.buildMilliseconds >> costs.peakMebibytes))
      throw std::runtime_error("the new process failed");
    costs.deviceMilliseconds = (deviceFound - started) * 1e-6;
    return costs;
  }

 private:
  std::string folder_ = std::filesystem::temp_directory_path() / "tuff-bench-XXXXXX";
};

enum class Start { cold, warm };

Row startUpRow(const std::string& name, const char* program, Start start, double Costs::* cost, const char* unit) {
  return {"overhead/" + name, [=](const Settings& settings) {
            const Cache warm;
            if (start == Start::warm) warm.runApplication(program);
            std::vector<double> samples;
            double spent = 0;
            do {
              spent += secondsOf([&] {
                samples.push_back(
                    (start == Start::warm ? warm.runApplication(program) : Cache().runApplication(program)).*cost);
              });
            } while (!settings.checkOnly && spent < 4 * settings.measureSeconds);
            return Figure{typical(samples), unit};
          }};
}

[[maybe_unused]] const auto added = allRows().insert(
    allRows().end(), {startUpRow("first-device", "tiny", Start::warm, &Costs::deviceMilliseconds, "ms"),
                      startUpRow("tiny-program-cold", "tiny", Start::cold, &Costs::buildMilliseconds, "ms"),
                      startUpRow("tiny-program-warm", "tiny", Start::warm, &Costs::buildMilliseconds, "ms"),
                      startUpRow("large-program-cold", "large", Start::cold, &Costs::buildMilliseconds, "ms"),
                      startUpRow("large-program-warm", "large", Start::warm, &Costs::buildMilliseconds, "ms"),
                      startUpRow("peak-memory", "large", Start::warm, &Costs::peakMebibytes, "MiB")});

}  // namespace

void startUp(std::string_view program) {
  firstDevice();
  const uint64_t deviceFound = tuff::hostNanoseconds();
  std::optional<Session> session;
  double seconds = secondsOf([&] { session.emplace(); });
  std::list<Job> jobs;
  (program == "tiny" ? defineTiny : defineLarge)(*session, jobs);
  seconds += secondsOf([&] {
    for (Job& job : jobs) {
      job.prepare();
      job.run();
    }
  });
  for (Job& job : jobs) job.verify();
  fmt::print("{} {} {}\n", deviceFound, seconds * 1e3, peakMebibytes());
}

}  // namespace bench

// Kernels that others wrote: CLBlast's, clFFT's and hashcat's. A row is skipped where its software is not installed.
#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdio>
#include <numbers>

#include "bench/harness/rows.hpp"
#include "bench/harness/session.hpp"

namespace bench {
namespace {

/// Calls a C function that returns a status. The arguments must have exactly the types of its parameters.
template <class... Arguments>
void call(const char* library, const char* name, Arguments... arguments) {
  void* handle = dlopen(library, RTLD_NOW);
  if (handle == nullptr) throw Unsupported(fmt::format("{} is not installed", library));
  const int status = reinterpret_cast<int (*)(Arguments...)>(dlsym(handle, name))(arguments...);
  if (status != 0) throw std::runtime_error(fmt::format("{} returned {}", name, status));
}

constexpr size_t noOffset = 0;
constexpr size_t unitStride = 1;
constexpr int rowMajor = 101;
constexpr int notTransposed = 111;

/// Makes a routine of CLBlast the job's step.
template <class... Arguments>
void blasStep(Job& job, const char* name, Arguments... arguments) {
  job.step([=, queue = job.session().queue.get()]() mutable {
    call("libclblast.so.1", name, arguments..., &queue, nullptr);
  });
}

void sgemm(Job& job, size_t order) {
  const auto a = job.random<float>(order * order);
  const auto b = job.random<float>(order * order);
  const auto c = job.zeros<float>(order * order);
  blasStep(job, "CLBlastSgemm", rowMajor, notTransposed, notTransposed, order, order, order, 1.0F, job.buffer(a).handle,
           noOffset, order, job.buffer(b).handle, noOffset, order, 0.0F, c.handle, noOffset, order);
  std::vector<float> expected(c.count);
  for (size_t index = 0; index < a.size(); ++index)
    for (size_t column = 0; column < order; ++column)
      expected[index / order * order + column] += a[index] * b[index % order * order + column];
  job.expect(c, expected, {1e-3});
}

void sgemv(Job& job, size_t order) {
  const auto a = job.random<float>(order * order);
  const auto x = job.random<float>(order);
  const auto y = job.zeros<float>(order);
  blasStep(job, "CLBlastSgemv", rowMajor, notTransposed, order, order, 1.0F, job.buffer(a).handle, noOffset, order,
           job.buffer(x).handle, noOffset, unitStride, 0.0F, y.handle, noOffset, unitStride);
  job.expect(
      y, tabulate<float>(order, [&](int row) { return sum(order, [&](int k) { return x[k] * a[row * order + k]; }); }),
      {1e-3});
}

void sdot(Job& job, size_t count) {
  const auto x = job.random<float>(count, 0, 1);
  const auto y = job.random<float>(count, 0, 1);
  const auto result = job.zeros<float>(1);
  blasStep(job, "CLBlastSdot", count, result.handle, noOffset, job.buffer(x).handle, noOffset, unitStride,
           job.buffer(y).handle, noOffset, unitStride);
  job.expect(result, {static_cast<float>(sum(count, [&](int i) { return x[i] * y[i]; }))}, {1e-4});
}

/// Transforms a batch of pure tones, each of which becomes one spike.
void fft(Job& job, size_t length, size_t batch) {
  constexpr const char* library = "libclFFT.so.2";
  constexpr int outOfPlace = 2;
  constexpr int forward = -1;
  const auto frequency = [=](size_t point) { return (point / length + 3) % length; };
  const auto in = job.buffer(tabulate<float>(2, length * batch, [&](int isImaginary, size_t point) {
    const double angle = 2 * std::numbers::pi * (frequency(point) * point % length) / length;
    return isImaginary ? std::sin(angle) : std::cos(angle);
  }));
  const auto out = job.zeros<float>(in.count);
  size_t plan = 0;
  call(library, "clfftSetup", nullptr);
  const std::shared_ptr<void> tearDown(nullptr, [](void*) { call(library, "clfftTeardown"); });
  call(library, "clfftCreateDefaultPlan", &plan, job.session().context.get(), 1, &length);
  call(library, "clfftSetResultLocation", plan, outOfPlace);
  call(library, "clfftSetPlanBatchSize", plan, batch);
  job.step([tearDown, plan, queue = job.session().queue.get(), from = in.handle, to = out.handle]() mutable {
    call(library, "clfftEnqueueTransform", plan, forward, 1, &queue, 0, nullptr, nullptr, &from, &to, nullptr);
  });
  job.expect(out,
             tabulate<float>(2, length * batch,
                             [&](int isImaginary, size_t point) {
                               return !isImaginary && point % length == frequency(point) ? length : 0;
                             }),
             {0.1});
}

/// hashcat checks itself before it measures. The last field of its report is hashes per second.
Row hashcatRow(const std::string& name, int mode) {
  return {"libraries/hashcat-" + name, [mode](const Settings&) {
            const std::string command = fmt::format(
                "hashcat --benchmark --hash-type={} --opencl-device-types=1,2 --backend-ignore-cuda "
                "--backend-ignore-hip --hwmon-disable --machine-readable --quiet",
                mode);
            FILE* report = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor): the text is fixed.
            std::string text;
            for (int letter = 0; (letter = std::fgetc(report)) != EOF;) text += static_cast<char>(letter);
            const int status = pclose(report);
            if (WIFEXITED(status) && WEXITSTATUS(status) == 127) throw Unsupported("hashcat is not installed");
            if (status != 0) throw std::runtime_error("hashcat failed: " + text);
            return Figure{1e12 / std::stod(text.substr(text.rfind(':') + 1)), "ps"};
          }};
}

const JobRows rows("libraries/", {{"clblast-sgemm-small", [](Job& job) { sgemm(job, 128); }},
                                  {"clblast-sgemm-large", [](Job& job) { sgemm(job, job.size(1024, 200)); }},
                                  {"clblast-sgemv-small", [](Job& job) { sgemv(job, 256); }},
                                  {"clblast-sgemv-large", [](Job& job) { sgemv(job, job.size(4096, 300)); }},
                                  {"clblast-sdot-small", [](Job& job) { sdot(job, 16384); }},
                                  {"clblast-sdot-large", [](Job& job) { sdot(job, job.size(1 << 23, 100'000)); }},
                                  {"clfft-batch", [](Job& job) { fft(job, 1024, job.size(256, 2)); }},
                                  {"clfft-large", [](Job& job) { fft(job, job.size(1 << 18, 1 << 13), 1); }}});

[[maybe_unused]] const auto added =
    allRows().insert(allRows().end(), {hashcatRow("md5", 0), hashcatRow("sha256", 1400), hashcatRow("sha512", 1700)});

}  // namespace
}  // namespace bench

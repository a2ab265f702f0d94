// Measures the error of the maths functions on the first device of any OpenCL platform.
#include <fmt/core.h>

#include <CL/opencl.hpp>
#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <string_view>

#include "conformance/accuracy/judge.hpp"
#include "conformance/accuracy/sampling.hpp"
#include "conformance/accuracy/sieve.hpp"

namespace accuracy {
namespace {

constexpr const char* usage =
    R"(usage: tuff-accuracy [--all-floats] [--stride N] [--samples N] [half|float|double]... [FUNCTION]...

Prints the worst error in ulp of each function, and fails if one is over its bound. Each is tried on edge cases and
random samples; one of a single half also on every input, and one of a single float on every Nth.

  --all-floats  also tries all 2^32 floats against the device's double, and judges the worst of every 4096
  --stride N    1 judges all 2^32 floats on the host, and takes minutes for each function (default 1021)
  --samples N   how many random samples (default 1000000)
)";

constexpr uint64_t batchSize = 1 << 18;

struct Settings {
  bool triesAllFloats = false;
  uint64_t stride = 1021;
  uint64_t samples = 1'000'000;
  std::vector<Format> formats;
  std::vector<Function> functions;
};

uint64_t parseCount(std::string_view option, std::string_view text) {
  uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end() || count == 0) {
    throw std::invalid_argument(fmt::format("{} needs a positive number, not '{}'", option, text));
  }
  return count;
}

Settings parseSettings(std::span<const std::string_view> words) {
  const std::vector formats = {halfFormat, floatFormat, doubleFormat};
  Settings settings;
  for (size_t index = 0; index < words.size(); ++index) {
    const std::string_view word = words[index];
    const auto format = std::ranges::find(formats, word, &Format::name);
    const Function* function = findFunction(word);
    if (word == "--stride" || word == "--samples") {
      const uint64_t count = parseCount(word, ++index < words.size() ? words[index] : "");
      (word == "--stride" ? settings.stride : settings.samples) = count;
    } else if (word == "--all-floats") {
      settings.triesAllFloats = true;
    } else if (format != formats.end()) {
      settings.formats.push_back(*format);
    } else if (function != nullptr) {
      settings.functions.push_back(*function);
    } else {
      throw std::invalid_argument(fmt::format("'{}' is no option, type or function; see --help", word));
    }
  }
  if (settings.formats.empty()) settings.formats = formats;
  if (settings.functions.empty()) settings.functions.assign(allFunctions().begin(), allFunctions().end());
  return settings;
}

/// The measurement of one function in one format.
struct Trial {
  Function function;
  cl::Kernel kernel;
  Judge judge;
};

template <class T>
cl::Buffer bufferOf(const std::vector<T>& values) {
  return {values.begin(), values.end(), true};
}

/// Runs the trials that `isChosen` picks on one batch, which costs as much to make as to judge.
void run(std::span<Trial> trials, const Batch& batch, const auto& isChosen) {
  std::vector<uint8_t> results(batch.xs.size());
  const cl::Buffer target(CL_MEM_WRITE_ONLY, results.size());
  const cl::Buffer inputs[] = {bufferOf(batch.xs), bufferOf(batch.ys), bufferOf(batch.zs), bufferOf(batch.ns)};
  for (Trial& trial : trials) {
    if (!isChosen(trial.function)) continue;
    cl::KernelFunctor<cl::Buffer, cl::Buffer, cl::Buffer, cl::Buffer, cl::Buffer> launch(trial.kernel);
    launch(cl::EnqueueArgs(batch.samples.size()), target, inputs[0], inputs[1], inputs[2], inputs[3]);
    cl::copy(target, results.begin(), results.end());
    trial.judge.add(batch, results);
  }
}

void runAllSamples(std::span<Trial> trials, const Format& format, const Settings& settings) {
  for (const Signature signature : {Signature::X, Signature::XY, Signature::XN, Signature::XYZ}) {
    run(trials, {edgeSamples(signature, format), format},
        [&](const Function& function) { return function.signature == signature; });
  }
  for (uint64_t done = 0; done < settings.samples; done += batchSize) {
    run(trials, {randomSamples(std::min(batchSize, settings.samples - done), format, done), format},
        [](const Function&) { return true; });
  }
  const auto isUnary = [](const Function& function) { return function.signature == Signature::X; };
  if (format.bytes == 8 || std::ranges::none_of(trials, isUnary, &Trial::function)) return;
  for (Trial& trial : trials) {
    if (settings.triesAllFloats && format.bytes == 4 && isUnary(trial.function))
      run({&trial, 1}, {sieveAllFloats(trial.function), format}, isUnary);
  }
  const uint64_t stride = format.bytes == 2 ? 1 : settings.stride;
  const uint64_t count = ((uint64_t{1} << (8 * format.bytes)) - 1) / stride + 1;
  for (uint64_t done = 0; done < count; done += batchSize) {
    run(trials, {stridedSamples(std::min(batchSize, count - done), format, done * stride, stride), format}, isUnary);
  }
}

/// Returns whether every function is within its bound.
bool measure(const Format& format, const Settings& settings) {
  const cl::Device device = cl::Device::getDefault();
  if (!device.getInfo<CL_DEVICE_EXTENSIONS>().contains(format.extension)) {
    fmt::print("{:<7}is not supported\n", format.name);
    return true;
  }
  cl_device_fp_config config = 0;
  device.getInfo(format.configQuery, &config);

  std::vector<Trial> trials;
  for (const Function& function : settings.functions) {
    if (!function.existsFor(format)) continue;
    const cl::Program program(kernelSource(function.call(), format), true);
    trials.push_back({function, {program, "k"}, {function, format, (config & CL_FP_DENORM) == 0}});
  }
  runAllSamples(trials, format, settings);
  for (const auto& [function, kernel, judge] : trials) {
    fmt::print("{:<7}{:<16}{:>9.4g} of {:<5}{:<5}{}\n", format.name, function.name, judge.worstError(),
               function.boundFor(format), judge.passes() ? "" : "FAIL",
               judge.worstError() > 0 ? judge.worstCase() : "");
  }
  return std::ranges::all_of(trials, &Judge::passes, &Trial::judge);
}

}  // namespace
}  // namespace accuracy

int main(int count, char** arguments) try {
  using namespace accuracy;
  const std::vector<std::string_view> words(arguments + 1, arguments + count);
  if (std::ranges::count(words, "--help") > 0) {
    fmt::print("{}", usage);
    return 0;
  }
  const Settings settings = parseSettings(words);
  fmt::print("{}\n", cl::Device::getDefault().getInfo<CL_DEVICE_NAME>());
  bool passes = true;
  for (const Format& format : settings.formats) passes &= measure(format, settings);
  return passes ? 0 : 1;
} catch (const cl::Error& error) {
  fmt::print(stderr, "tuff-accuracy: {} failed with error {}\n", error.what(), error.err());
  return 2;
} catch (const std::exception& error) {
  fmt::print(stderr, "tuff-accuracy: {}\n", error.what());
  return 2;
}

// usage: tuff-mutate FIRST COUNT
//
// Gives the devices, in turn, damaged SPIR-V modules and binaries, numbered from FIRST. What builds is taken as far as
// device code, but is not run: a damaged kernel may do anything. It fails if a refusal has no cause, and by crashing or
// hanging.
#include <unistd.h>

#include <CL/opencl.hpp>
#include <iostream>
#include <map>
#include <random>

#include "compiler/client/container.hpp"
#include "compiler/client/protocol.hpp"
#include "compiler/client/spirv_words.hpp"
#include "support/error.hpp"
#include "support/file.hpp"

namespace tuff {
namespace {

constexpr unsigned sampleCount = 3;

void flipBit(std::span<std::byte> bytes, std::mt19937& random) {
  bytes[random() % bytes.size()] ^= static_cast<std::byte>(1 << random() % 8);
}

/// Most changes keep the module a list of instructions, so that they get past the first checks.
Bytes mutateSpirv(ByteView module, std::mt19937& random) {
  std::vector<uint32_t> words = spirvWords(module);
  const std::vector<SpirvInstruction> instructions = spirvInstructions(words);
  const std::span<const uint32_t> chosen = instructions[random() % instructions.size()].words;
  const std::vector<uint32_t> copy(chosen.begin(), chosen.end());
  const auto start = words.begin() + (chosen.data() - words.data());
  uint32_t& word = start[copy.size() == 1 ? 0 : 1 + random() % (copy.size() - 1)];
  constexpr std::array<uint32_t, 6> extremes{0, 1, 0xFFFF, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF};
  switch (random() % 8) {
    case 0:  flipBit(std::as_writable_bytes(std::span(words)), random); break;
    case 1:  word = random() % words[spirvBoundWord]; break;
    case 2:  word = extremes[random() % extremes.size()]; break;
    case 3:  word += random() % 2 == 0 ? 1 : -1; break;
    case 4:  *start += random() % 2 == 0 ? 1 : -1; break;
    case 5:  words.erase(start, start + copy.size()); break;
    case 6:  words.insert(start, copy.begin(), copy.end()); break;
    default: words.erase(start + random() % copy.size(), words.end());
  }
  return copyOf(std::as_bytes(std::span(words)));
}

class Subject {
 public:
  explicit Subject(const cl::Device& device) : device_(device), context_(device), queue_(context_, device) {
    const std::string source(asText(readAll(openForReading(TUFF_SAMPLE_PROGRAM)).value()));
    for (unsigned sample = 0; sample < sampleCount; ++sample) {
      const cl::Program program(context_, source);
      program.build(fmt::format("-cl-std=CL3.0 -DSAMPLE={}", sample).c_str());
      const cl::Program::Binaries saved = program.getInfo<CL_PROGRAM_BINARIES>();
      binaries_.push_back(copyOf(std::as_bytes(std::span(saved.at(0)))));
    }
  }

  /// Returns how far the program got.
  const char* attempt(unsigned number) {
    const char* stage = "refused when created";
    try {
      cl::Program program = mutant(number);
      stage = "refused by the build";
      build(program);
      stage = "refused when enqueued";
      std::vector<cl::Kernel> kernels;
      program.createKernels(&kernels);
      for (const cl::Kernel& kernel : kernels) generateCode(kernel);
      return "compiled";
    } catch (const cl::Error&) {
      return stage;
    }
  }

 private:
  [[nodiscard]] cl::Program mutant(unsigned number) const {
    std::mt19937 random(number);
    Bytes binary = binaries_[random() % sampleCount];
    Container container = unpackContainer(binary);
    Bytes& spirv = container.units[0].spirv;
    spirv = mutateSpirv(spirv, random);
    const unsigned kind = random() % 8;
    if (kind < 5) return {context_, std::vector<char>(asText(spirv).begin(), asText(spirv).end())};
    if (kind < 7) {
      // With a right checksum, and as if from another release, its SPIR-V reaches the compiler unvalidated.
      container.compiler = {};
      binary = packContainer(container);
    } else {
      flipBit(binary, random);
      if (random() % 2 == 0) binary.resize(1 + random() % binary.size());
    }
    const std::string_view bytes = asText(binary);
    return {context_, {device_}, cl::Program::Binaries{{bytes.begin(), bytes.end()}}};
  }

  void build(const cl::Program& program) const try { program.build(); } catch (const cl::Error& error) {
    require(!program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_).empty(), error.err(), "the build failed with no log");
    throw;
  }

  /// Offers each argument one value after another.
  void setArguments(const cl::Kernel& kernel) const {
    const std::array<std::byte, 128> zeros{};
    for (cl_uint index = 0; index < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++index) {
      const auto takes = [&](size_t size, const void* value) {
        return clSetKernelArg(kernel(), index, size, value) == CL_SUCCESS;
      };
      if (takes(sizeof(cl_mem), &image_()) || takes(sizeof(cl_mem), nullptr)) continue;
      for (size_t size = 1; size <= zeros.size() && !takes(size, zeros.data());) ++size;
    }
  }

  /// A launch gets its code when it is enqueued, and this one is then terminated.
  void generateCode(const cl::Kernel& kernel) const {
    setArguments(kernel);
    cl::UserEvent gate(context_);
    const std::vector<cl::Event> waitList{gate};
    queue_.enqueueNDRangeKernel(kernel, cl::NullRange, 64, 16, &waitList);
    gate.setStatus(-1);
    queue_.finish();
  }

  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  cl::Image2D image_{context_, CL_MEM_READ_WRITE, {CL_RGBA, CL_FLOAT}, 4, 4};
  std::vector<Bytes> binaries_;
};

void mutate(unsigned first, unsigned count) {
  setenv("TUFF_CACHE_SIZE", "0", 1);
  std::vector<cl::Device> devices;
  cl::Platform::getDefault().getDevices(CL_DEVICE_TYPE_ALL, &devices);
  std::vector<Subject> subjects(devices.begin(), devices.end());
  std::map<std::string, unsigned> outcomes;
  for (unsigned number = first; number - first < count; ++number) {
    std::cerr << number << '\r';
    alarm(2 * compileSecondsLimit + 60);
    ++outcomes[subjects[number % subjects.size()].attempt(number)];
  }
  for (const auto& [outcome, times] : outcomes) std::cout << outcome << ": " << times << '\n';
}

}  // namespace
}  // namespace tuff

int main(int count, char** arguments) try {
  tuff::require(count == 3, CL_INVALID_VALUE, "usage: tuff-mutate FIRST COUNT");
  tuff::mutate(std::stoul(arguments[1]), std::stoul(arguments[2]));
} catch (const std::exception& error) {
  std::cerr << "\ntuff-mutate: " << error.what() << '\n';
  return 1;
}

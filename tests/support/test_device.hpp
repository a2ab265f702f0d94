// Runs kernels through the ICD loader, as an application does.
//
//   const TestDevice device = GENERATE(everyDevice());
//   std::vector<cl_int> sums(20);
//   device.build(source).run("k", {.global = {1000}, .local = {50}}, sums, input, Local{200}, 7);
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tests/support/handles.hpp"

namespace tuff::test {

/// The platform of this build, which lists only the CPU unless TUFF_DEVICES says otherwise.
cl_platform_id platform();
std::vector<cl_device_id> allDevices();
Catch::Generators::GeneratorWrapper<cl_device_id> everyDevice();
/// Skips the test if TUFF_DEVICES leaves the CPU out.
cl_device_id cpuDevice();

/// An empty `local` leaves the choice to the device.
struct Range {
  std::vector<size_t> global{1};
  std::vector<size_t> local;
  std::vector<size_t> offset;
};

/// A pointer argument to local memory.
struct Local {
  size_t bytes = 0;
};

/// A vector becomes a buffer, which is read back afterwards unless the vector is const. Anything else goes by value.
struct Argument {
  template <class T>
  Argument(std::vector<T>& values) : Argument(std::as_const(values)) {
    result = values.data();
  }
  template <class T>
  Argument(const std::vector<T>& values) : data(values.data()), size(values.size() * sizeof(T)), isBuffer(true) {}
  template <class Handle>
  Argument(const Owned<Handle>& object) : data(object.list()), size(sizeof(Handle)) {}
  Argument(Local local) : size(local.bytes) {}
  template <class T>
    requires std::is_trivially_copyable_v<T>
  Argument(const T& value) : data(&value), size(sizeof value) {}

  const void* data = nullptr;
  size_t size = 0;
  bool isBuffer = false;
  void* result = nullptr;
};

class TestDevice;

/// A built program. It must not outlive its device.
class TestProgram {
 public:
  TestProgram(const TestDevice& device, Owned<cl_program> program) : device_(&device), program_(std::move(program)) {}

  [[nodiscard]] cl_program handle() const { return program_; }
  [[nodiscard]] Owned<cl_kernel> kernel(const std::string& name = "k") const;

  /// Launches a kernel and waits for it.
  template <class... Arguments>
  void run(const std::string& name, const Range& range, Arguments&&... arguments) const {
    runWith(name, range, std::vector<Argument>{Argument(arguments)...});
  }
  void runWith(const std::string& name, const Range& range, std::span<const Argument> arguments) const;

 private:
  const TestDevice* device_;
  Owned<cl_program> program_;
};

struct BuildOutcome {
  cl_int status = CL_SUCCESS;
  std::string log;
};

/// A device with a context and an in-order queue of its own. While it lives, failures name the device.
class TestDevice {
 public:
  TestDevice(cl_device_id id);
  ~TestDevice();

  [[nodiscard]] cl_device_id id() const { return id_; }
  [[nodiscard]] cl_context context() const { return context_; }
  [[nodiscard]] cl_command_queue queue() const { return queue_; }

  template <class T>
  [[nodiscard]] T info(cl_device_info name) const {
    return query<T>(clGetDeviceInfo, id_, name);
  }
  [[nodiscard]] bool isCpu() const;
  /// Whether it has an extension, such as "cl_khr_fp64", or a feature of OpenCL C, such as "__opencl_c_images".
  [[nodiscard]] bool has(std::string_view name) const;

  [[nodiscard]] Owned<cl_program> program(std::string_view source) const;
  /// Fails the test, showing the log, unless the program builds.
  [[nodiscard]] TestProgram build(std::string_view source, const std::string& options = "") const;
  [[nodiscard]] TestProgram build(Owned<cl_program> program, const std::string& options = "") const;
  [[nodiscard]] BuildOutcome tryBuild(std::string_view source, const std::string& options = "") const;
  [[nodiscard]] BuildOutcome tryBuild(cl_program program, const std::string& options = "") const;

  /// Builds `source`, runs its kernel `k` with a zeroed buffer of one T per work-item followed by `arguments`, and
  /// returns that buffer.
  template <class T, class... Arguments>
  [[nodiscard]] std::vector<T> run(std::string_view source, const Range& range, Arguments&&... arguments) const {
    std::vector<T> results(workItemCount(range));
    build(source).run("k", range, results, arguments...);
    return results;
  }

  template <class T>
  [[nodiscard]] Owned<cl_mem> buffer(const std::vector<T>& values) const {
    return buffer(values.data(), values.size() * sizeof(T));
  }
  [[nodiscard]] Owned<cl_mem> buffer(const void* data, size_t size) const;

  template <class T>
  [[nodiscard]] std::vector<T> read(cl_mem buffer) const {
    std::vector<T> values(query<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) / sizeof(T));
    read(buffer, values.data(), values.size() * sizeof(T));
    return values;
  }
  void read(cl_mem buffer, void* target, size_t size) const;

 private:
  static size_t workItemCount(const Range& range);

  cl_device_id id_;
  Owned<cl_context> context_;
  Owned<cl_command_queue> queue_;
  std::unique_ptr<Catch::ScopedMessage> nameInFailures_;
};

void fillWithRandomBits(void* target, size_t size, uint64_t seed);

/// Repeatable values of which every bit is random, so floating-point ones include infinities and NaNs.
template <class T>
std::vector<T> randomValues(size_t count, uint64_t seed = 1) {
  std::vector<T> values(count);
  fillWithRandomBits(values.data(), count * sizeof(T), seed);
  return values;
}

/// Repeatable values from `least` up to, but without, `limit`.
template <class T>
std::vector<T> randomValues(size_t count, std::type_identity_t<T> least, std::type_identity_t<T> limit,
                            uint64_t seed = 1) {
  std::vector<T> values;
  for (const uint64_t bits : randomValues<uint64_t>(count, seed)) {
    if constexpr (std::is_integral_v<T>) {
      values.push_back(T(uint64_t(least) + bits % (uint64_t(limit) - uint64_t(least))));
    } else {
      values.push_back(T(least + (limit - least) * (double(bits >> 11) * 0x1p-53)));
    }
  }
  return values;
}

}  // namespace tuff::test

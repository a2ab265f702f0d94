#pragma once

#include <CL/cl.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "bench/harness/comparison.hpp"
#include "bench/harness/data.hpp"

namespace bench {

class Session;

/// Thrown by a row that the device cannot run.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A buffer or an image of `count` elements. Its job owns it.
template <class T>
struct Memory {
  cl_mem handle;
  size_t count;
};

/// A kernel argument that points to local memory.
struct Local {
  size_t bytes;
};

/// A kernel argument: memory, a Local, or a value of exactly the parameter's type.
struct Argument {
  template <class T>
  Argument(const T& value) : size(sizeof value), bytes(sizeof value) {
    std::memcpy(bytes.data(), &value, size);
  }
  template <class T>
  Argument(const Memory<T>& memory) : Argument(memory.handle) {}
  Argument(Local local) : size(local.bytes) {}

  size_t size;
  std::vector<std::byte> bytes;
};

/// One to three sizes. An empty local range leaves the choice to the platform.
using Range = std::vector<size_t>;

/// What one row does: its memory, the steps of one run, and the results that a run must leave.
class Job {
 public:
  /// A small job shrinks its problem to what checks the kernels.
  Job(Session& session, std::string source, bool small);
  ~Job();

  [[nodiscard]] int size(int full, int small) const { return small_ ? small : full; }
  [[nodiscard]] Session& session() const { return session_; }

  /// Skips the row unless the device has an extension, or an OpenCL C feature, of this name.
  void needs(const std::string& feature) const;
  void buildOptions(std::string options);

  template <class T>
  std::vector<T> random(size_t count, double low = -1, double high = 1) {
    return tabulate<T>(count, [&](int) { return random_.between(low, high); });
  }

  template <class T>
  Memory<T> buffer(const std::vector<T>& initial) {
    return {createBuffer(std::as_bytes(std::span(initial))), initial.size()};
  }

  template <class T>
  Memory<T> zeros(size_t count) {
    return buffer(std::vector<T>(count));
  }

  template <class T>
  Memory<T> image(cl_image_format format, int width, int height, const std::vector<T>& initial) {
    return {createImage(format, width, height, std::as_bytes(std::span(initial))), initial.size()};
  }

  /// Adds a launch to each run.
  void launch(std::string kernel, const Range& global, const Range& local, std::vector<Argument> arguments);
  /// Adds any other work to each run.
  void step(std::function<void()> work);
  /// Adds a fill with zeros to each run.
  template <class T>
  void clear(Memory<T> memory) {
    clearBytes(memory.handle, memory.count * sizeof(T));
  }
  /// The row's figure is the time of a run divided by this.
  void countsAs(int operations) { operations_ = operations; }
  [[nodiscard]] int operations() const { return operations_; }

  /// One run from the initial contents must leave `expected` in `memory`.
  template <class T>
  void expect(Memory<T> memory, std::vector<T> expected, Tolerance tolerance = {}) {
    checks_.emplace_back([this, memory, tolerance, expected = std::move(expected)] {
      std::vector<T> actual(memory.count);
      read(memory.handle, actual.data());
      compare(std::move(actual), expected, tolerance);
    });
  }

  /// Builds the program and sets the arguments.
  void prepare();
  /// Runs the steps once and waits for them.
  void run();
  /// Restores the initial contents, runs once, and throws unless the results are as expected.
  void verify();

 private:
  struct State;

  cl_mem createBuffer(std::span<const std::byte> initial);
  cl_mem createImage(cl_image_format format, size_t width, size_t height, std::span<const std::byte> initial);
  void clearBytes(cl_mem memory, size_t size);
  void read(cl_mem memory, void* target);

  Session& session_;
  bool small_;
  int operations_ = 1;
  Random random_{1};
  std::vector<std::function<void()>> checks_;
  std::unique_ptr<State> state_;
};

}  // namespace bench

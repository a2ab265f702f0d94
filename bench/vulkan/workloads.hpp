#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace bench {

/// A parameter of a kernel. A twin takes its buffers in this order, then its numbers, and sizes its own local memory.
struct Parameter {
  enum class Kind : uint8_t { Input, Output, Number, LocalMemory };
  Kind kind;
  uint32_t value;  ///< The floats of a buffer, the bits of a number, or the bytes of local memory.

  [[nodiscard]] bool isBuffer() const { return kind == Kind::Input || kind == Kind::Output; }
  [[nodiscard]] size_t bufferSize() const { return value * sizeof(float); }
};

/// A kernel of the main benchmark, at a size that suits a GPU.
struct Workload {
  std::string name;
  std::string file;
  std::string kernel;
  std::vector<Parameter> parameters;
  std::array<uint32_t, 2> global;
  std::array<uint32_t, 2> local;
  int launches;  ///< In one run. Each waits for the one before.

  [[nodiscard]] uint32_t groups(size_t dimension) const { return global[dimension] / local[dimension]; }
};

std::vector<Workload> workloads(bool small);

/// The same values for every runner.
std::vector<float> initialContents(const Parameter& buffer);

}  // namespace bench

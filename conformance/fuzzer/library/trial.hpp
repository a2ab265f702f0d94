// One launch of a kernel whose result is defined, for comparing a device with the host. Every such kernel starts
//
//   kernel void NAME(global uint* out, global const uint* in, global uint* counters, uint a, uint b
//
// and may have `local uint* tile` after that, with one word for each work-item.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace tuff::differential {

using Sizes = std::array<size_t, 3>;
using Words = std::vector<uint32_t>;

constexpr size_t outputWordsPerItem = 32;
constexpr size_t inputWords = 33 << 10;
constexpr size_t counterWords = 64;

struct Shape {
  unsigned dimensions = 1;
  Sizes global{1, 1, 1};
  Sizes local{1, 1, 1};
  Sizes offset{0, 0, 0};
  bool deviceChoosesLocal = false;  ///< Only for kernels that cannot tell.

  [[nodiscard]] size_t itemCount() const { return global[0] * global[1] * global[2]; }
  [[nodiscard]] size_t groupSize() const { return local[0] * local[1] * local[2]; }
  [[nodiscard]] bool isUniform() const;
};

struct Trial {
  std::string kernel;
  Shape shape;
  uint32_t a = 0;
  uint32_t b = 0;
  uint32_t dataSeed = 0;
};

/// The buffers. `out` and `in` start as noise, and `counters` as zeros.
struct Memory {
  explicit Memory(const Trial& trial);

  Words out;
  Words in;
  Words counters;
};

std::string describe(const Trial& trial);

/// Names the first word that differs. Empty if none does.
std::string difference(const Memory& actual, const Memory& expected);

}  // namespace tuff::differential

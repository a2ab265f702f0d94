#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace bench {

/// A seeded generator (SplitMix64) whose values are the same with every standard library.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t bits() {
    uint64_t value = state_ += 0x9e3779b97f4a7c15;
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
  }

  /// Uniform in [low, high).
  double between(double low, double high) { return low + (high - low) * static_cast<double>(bits() >> 11) * 0x1p-53; }

 private:
  uint64_t state_;
};

/// The values of `element` at 0 to `count` - 1.
template <class T, class Element>
std::vector<T> tabulate(size_t count, Element element) {
  std::vector<T> values(count);
  for (size_t index = 0; index < count; ++index) values[index] = static_cast<T>(element(static_cast<int>(index)));
  return values;
}

/// The values of `element(x, y)`, row after row.
template <class T, class Element>
std::vector<T> tabulate(int width, int height, Element element) {
  return tabulate<T>(static_cast<size_t>(width) * height, [&](int index) {
    const int row = index / width;
    return element(index % width, row);
  });
}

/// The sum of `term` at 0 to `count` - 1.
template <class Term>
double sum(int count, Term term) {
  double total = 0;
  for (int index = 0; index < count; ++index) total += term(index);
  return total;
}

constexpr size_t roundUp(size_t value, size_t multiple) { return (value + multiple - 1) / multiple * multiple; }

}  // namespace bench

#pragma once

#include "bench/harness/job.hpp"

namespace bench {

/// A grid of random values for a host reference to read.
template <class T>
struct Picture {
  Picture(Job& job, int width, int height, double low = 0, double high = 1)
      : width(width), height(height), values(job.random<T>(static_cast<size_t>(width) * height, low, high)) {}

  /// Coordinates outside the grid read its nearest edge.
  T operator()(int x, int y) const {
    return values[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)];
  }

  [[nodiscard]] bool contains(int x, int y) const { return x >= 0 && y >= 0 && x < width && y < height; }
  [[nodiscard]] bool isInterior(int x, int y) const { return x > 0 && y > 0 && x < width - 1 && y < height - 1; }

  /// The range that covers the grid with groups of this size.
  [[nodiscard]] Range range(size_t groupWidth = 1, size_t groupHeight = 1) const {
    return {roundUp(width, groupWidth), roundUp(height, groupHeight)};
  }

  /// A grid of the same size with the values of `element(x, y)`.
  template <class Element>
  std::vector<T> map(Element element) const {
    return tabulate<T>(width, height, element);
  }

  int width;
  int height;
  std::vector<T> values;
};

/// Interpolates between the values that `sample(x, y)` has at whole coordinates.
template <class Sample>
double bilinear(double x, double y, Sample sample) {
  const int left = std::floor(x);
  const int top = std::floor(y);
  const auto along = [&](int row) { return std::lerp(sample(left, row), sample(left + 1, row), x - left); };
  return std::lerp(along(top), along(top + 1), y - top);
}

}  // namespace bench

#pragma once

#include <vector>

namespace bench {

struct Tolerance {
  double relative = 0;    ///< Of the expected value, or of the mean magnitude where that is larger.
  double outliers = 0;    ///< The share of elements that may be off, for kernels in which rounding decides a branch.
  bool anyOrder = false;  ///< The result is sorted before it is compared.
};

/// Throws, naming the first wrong element, unless the two agree. T is a scalar type of OpenCL.
template <class T>
void compare(std::vector<T> actual, const std::vector<T>& expected, Tolerance tolerance);

}  // namespace bench

#include "bench/harness/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <stdexcept>

namespace bench {

template <class T>
void compare(std::vector<T> actual, const std::vector<T>& expected, Tolerance tolerance) {
  if (actual.size() != expected.size()) throw std::logic_error("the reference has another size than the result");
  if (tolerance.anyOrder) std::sort(actual.begin(), actual.end());
  if (actual == expected) return;

  double mean = 0;
  for (const T value : expected) mean += std::fabs(value) / expected.size();
  size_t wrong = 0;
  size_t first = 0;
  for (size_t index = 0; index < actual.size(); ++index) {
    const double wanted = expected[index];
    const bool isClose = std::fabs(actual[index] - wanted) < tolerance.relative * std::max(std::fabs(wanted), mean);
    if (!isClose && actual[index] != expected[index] && wrong++ == 0) first = index;
  }
  if (wrong > tolerance.outliers * actual.size())
    throw std::runtime_error(fmt::format("{} of {} results are wrong; element {} is {} and should be {}", wrong,
                                         actual.size(), first, actual[first], expected[first]));
}

template void compare(std::vector<uint8_t>, const std::vector<uint8_t>&, Tolerance);
template void compare(std::vector<int8_t>, const std::vector<int8_t>&, Tolerance);
template void compare(std::vector<uint16_t>, const std::vector<uint16_t>&, Tolerance);
template void compare(std::vector<int32_t>, const std::vector<int32_t>&, Tolerance);
template void compare(std::vector<uint32_t>, const std::vector<uint32_t>&, Tolerance);
template void compare(std::vector<uint64_t>, const std::vector<uint64_t>&, Tolerance);
template void compare(std::vector<float>, const std::vector<float>&, Tolerance);
template void compare(std::vector<double>, const std::vector<double>&, Tolerance);

}  // namespace bench

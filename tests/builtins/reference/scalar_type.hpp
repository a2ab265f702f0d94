// The scalar types of OpenCL C as values, so that one test can loop over them.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tests/support/test_device.hpp"

namespace tuff::test {

/// Holds every value of every scalar type exactly.
using Number = long double;
using Numbers = std::vector<Number>;

/// Takes a number to a whole one, as std::floor does.
using RoundingFunction = Number (*)(Number);

struct RoundingMode {
  const char* suffix;
  RoundingFunction toWhole;
};
extern const RoundingMode nearestEven, towardZero, upward, downward;

struct ScalarType {
  std::string name;
  int bits = 0;
  bool isSigned = true;
  int precision = 0;  ///< Zero for integers.

  [[nodiscard]] bool isFloat() const { return precision != 0; }
  [[nodiscard]] std::string vector(int width) const { return width == 1 ? name : name + std::to_string(width); }
  /// The finite bounds.
  [[nodiscard]] Number least() const;
  [[nodiscard]] Number greatest() const;
  [[nodiscard]] Number leastNormal() const;
  /// The distance between the floating-point numbers around `value`.
  [[nodiscard]] Number ulp(Number value) const;
  /// The floating-point number that `value` rounds to.
  [[nodiscard]] Number round(Number value, const RoundingMode& mode = nearestEven) const;
  /// The integer with the same low bits as `value`.
  [[nodiscard]] Number wrap(__int128 value) const;

  [[nodiscard]] Numbers decode(const std::vector<std::byte>& bytes) const;
  [[nodiscard]] std::vector<std::byte> encode(const Numbers& values) const;

  /// Zeros, bounds and the like.
  [[nodiscard]] Numbers edgeValues() const;
  /// The edge values, the neighbours of each power of two up to 2^64, and `randomCount` values with random bits.
  [[nodiscard]] Numbers samples(size_t randomCount) const;
};

extern const ScalarType charType, ucharType, shortType, ushortType, intType, uintType, longType, ulongType;
extern const ScalarType halfType, floatType, doubleType;

ScalarType integerType(int bits, bool isSigned);
std::vector<ScalarType> integerTypes();
std::vector<ScalarType> floatTypes(const TestDevice& device);
std::vector<ScalarType> allTypes(const TestDevice& device);

/// Whether the device may take `value` for zero.
bool mayFlush(const TestDevice& device, const ScalarType& type, Number value);

/// Lines that enable half and name `type` and its vectors T, T2, T3 and so on.
std::string declareAsT(const ScalarType& type);

}  // namespace tuff::test

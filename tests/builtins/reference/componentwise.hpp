// Compares functions that work component by component with references on the host.
#pragma once

#include <functional>

#include "tests/builtins/reference/scalar_type.hpp"

namespace tuff::test {

struct Operands {
  Number a = 0;
  Number b = 0;
  Number c = 0;
};

struct Expression {
  /// OpenCL C in the operands a, b and c. A $ stands for the vector width, as in convert_int$.
  std::string text;
  ScalarType type;
  std::function<Number(Operands)> expected;
  Number tolerance = 0;  ///< In ulp. Without one, even the sign of a zero must be right.
};

/// Every triple of the type's edge values, then `randomCount` triples with random bits.
std::vector<Operands> triplesOf(const ScalarType& type, size_t randomCount);
std::vector<Operands> asFirstOperands(const Numbers& values);

/// Evaluates all the expressions in one kernel, on vectors of `width` components of `type`.
void checkComponentwise(const TestDevice& device, const ScalarType& type, int width, std::vector<Operands> operands,
                        const std::vector<Expression>& expressions);

/// Whether `actual` is within `tolerance` ulp of `expected`, or is the very same value if there is no tolerance.
bool agrees(const TestDevice& device, const ScalarType& type, Number actual, Number expected, Number tolerance = 0);

}  // namespace tuff::test

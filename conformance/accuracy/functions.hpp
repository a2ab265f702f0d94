#pragma once

#include <span>
#include <string>
#include <string_view>

#include "conformance/accuracy/format.hpp"

namespace accuracy {

/// The arguments of one call. A function uses those that its Signature names.
struct Sample {
  double x = 0;
  double y = 0;
  double z = 0;
  int n = 0;
};

enum class Signature { X, XY, XN, XYZ };

/// One result of one built-in function.
struct Function {
  const char* name;
  Signature signature;
  /// The greatest error in ulp for float and double, and for half. Zero asks for correct rounding, and a negative
  /// bound for half marks a function of float alone.
  double bound;
  double halfBound;
  /// The true result to at least ten more bits than the format has.
  long double (*reference)(const Sample&, const Format&);
  /// An OpenCL C expression of x, y, z and n, with `T other` and `int integer` for second results. Null for a plain
  /// call.
  const char* expression = nullptr;
  /// The greatest |x| for which a result is specified, if there is one.
  double domain = 0;

  [[nodiscard]] bool existsFor(const Format& format) const { return halfBound >= 0 || format.bytes == 4; }
  [[nodiscard]] double boundFor(const Format& format) const;
  [[nodiscard]] std::string call() const;
};

std::span<const Function> allFunctions();
/// Null if there is none of that name.
const Function* findFunction(std::string_view name);

/// The source of a kernel `k(results, xs, ys, zs, ns)` that evaluates an expression like that of a Function.
std::string kernelSource(const std::string& expression, const Format& format);

}  // namespace accuracy

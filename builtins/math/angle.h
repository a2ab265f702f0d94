// Reduces angles by multiples of pi / 2, and evaluates the circular functions of what remains.
#pragma once

#include "builtins/math/approximations.h"

namespace math {

/// quadrant * pi / 2 + remainder, give or take whole turns.
template <class T>
struct Angle {
  T remainder;
  UnsignedOf<T> quadrant;  ///< Only the last two bits count.
};

// clang-format off
/// pi() + piMiddle() + piLow() is pi.
template <class T> constexpr T piMiddle() { return byType<T>(-0x1.777a5cp-24f, 0x1.1a62633145c07p-53); }
template <class T> constexpr T piLow() { return byType<T>(-0x1.ee59dap-49f, -0x1.f1976b7ed8fbcp-109); }
// clang-format on

/// Below this, reduceModerateAngle is accurate.
template <class T>
inline T moderateAngleLimit() {
  return byType<T>(__tuff_has_fused_fma() ? 0x1p20f : 0x1p17f, 0x1p40);
}

/// Cody and Waite's reduction.
template <class T>
inline Angle<T> reduceModerateAngle(T x) {
  const Integer<T> count = roundProduct(x, 2 * inversePi<T>());
  const T rough = cancellingMultiplyAdd(count.value, -pi<T>() / 2, x);
  const T finer = cancellingMultiplyAdd(count.value, -piMiddle<T>() / 2, rough);
  return {multiplyAdd(count.value, -piLow<T>() / 2, finer), count.lowBits};
}

/// tan(x), or with `isInverted` its reciprocal, for |x| <= pi / 4.
template <class T>
inline T reducedTan(T x, bool isInverted) {
  const T numerator = x * tanNumerator(x * x);
  const T denominator = tanDenominator(x * x);
  return (isInverted ? denominator : numerator) / (isInverted ? numerator : denominator);
}

enum class Circular { Sine, Cosine, Tangent };

/// A function of x, given |x| as an angle. Sine and cosine differ only in the last steps, so a kernel that takes both
/// of one angle pays for little more than one.
template <Circular Function, class T>
inline T evaluate(T x, Angle<T> angle) {
  const auto [remainder, quadrant] = angle;
  const int lastBit = Format<T>::Bits - 1;
  const bool isOdd = quadrant & 1;
  if constexpr (Function == Circular::Tangent) {
    return flipSign(reducedTan(remainder, isOdd), quadrant << lastBit ^ bitsOf(x));
  }
  const T square = remainder * remainder;
  const T sine = multiplyAdd(sinTail(square), square * remainder, remainder);
  const T cosine = multiplyAdd(cosTail(square), square, T(1));
  if constexpr (Function == Circular::Sine)
    return flipSign(isOdd ? cosine : sine, quadrant << (lastBit - 1) ^ bitsOf(x));
  return flipSign(isOdd ? sine : cosine, (quadrant + 1) << (lastBit - 1));
}

/// Free of branches. Beyond moderateAngleLimit the result is ever less accurate, but stays in the function's range.
template <Circular Function, class T>
inline T roughCircular(T x) {
  const Angle<T> angle = reduceModerateAngle(magnitude(x));
  return evaluate<Function, T>(x, {within<T>(angle.remainder, -1, 1), angle.quadrant});
}

/// sin(pi x) for 0 <= x <= 1/2. Callers take the root of 1 - sin^2, so rounding must not carry it past 1.
template <class T>
inline T reducedSinpi(T x) {
  const T radians = pi<T>() * x;
  const T square = radians * radians;
  return atMost<T>(multiplyAdd(wideSinTail(square), square * radians, radians), 1);
}

/// sin(pi x). The order of the subtraction gives integers the zero that is specified.
template <class T>
inline T sinpi(T x) {
  const T size = magnitude(x);
  const T count = nearestInteger(size);
  const T remainder = isEven(count) ? size - count : count - size;
  return flipSign(reducedSinpi(magnitude(size - count)), bitsOf(remainder) ^ bitsOf(x));
}

}  // namespace math

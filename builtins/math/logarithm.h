// The cores of the logarithms.
#pragma once

#include "builtins/math/approximations.h"
#include "builtins/math/exponent.h"

namespace math {

/// log(1 + x) for sqrt(1/2) <= 1 + x <= sqrt(2).
inline float reducedLog1p(float x) { return multiplyAdd(log1pTail(x), x * x, x); }

/// It is 2 atanh(q) for q = x / (2 + x). Writing 2 q as x - q x keeps the rounding of q out of the leading term.
inline double reducedLog1p(double x) {
  const double quotient = x / (2 + x);
  const double square = quotient * quotient;
  return multiplyAdd(multiplyAdd(atanhTail(square), square, -x), quotient, x);
}

template <class T>
inline T log(T x) {
  const Split<T> split = splitAroundOne(x);
  return multiplyAdd(split.exponent, ln2<T>(), reducedLog1p(split.mantissa - 1));
}

template <class T>
inline T log2(T x) {
  const Split<T> split = splitAroundOne(x);
  return multiplyAdd(reducedLog1p(split.mantissa - 1), log2OfE<T>(), split.exponent);
}

/// log(x) with about seven more bits than T has: an exponential multiplies its error by up to the greatest exponent.
template <class T>
inline Pair<T> preciseLog(T x) {
  const Split<T> split = splitAroundOne(x);
  const T offset = split.mantissa - 1;
  const T inverse = 1 / (split.mantissa + 1);
  const T quotient = offset * inverse;
  const T quotientError = cancellingMultiplyAdd(-quotient, offset, multiplyAdd(quotient, T(-2), offset)) * inverse;

  const Pair<T> square = exactProduct(quotient, quotient);
  const Pair<T> cube = exactProduct(square.high, quotient);
  const T tail = preciseAtanhTail(square.high);
  T low = multiplyAdd(split.exponent, ln2Low<T>(), 2 * multiplyAdd(quotientError, square.high, quotientError));
  // Only double has exponents so great that the roundings of the cube matter.
  if constexpr (sizeof(T) == 8) low = multiplyAdd(multiplyAdd(square.low, quotient, cube.low), tail, low);

  const Pair<T> leading = exactOrderedSum(split.exponent * ln2High<T>(), 2 * quotient);
  const T high = multiplyAdd(cube.high, tail, leading.high);
  return {high, multiplyAdd(cube.high, tail, leading.high - high) + (leading.low + low)};
}

/// Only the product of the high parts is exact, which suffices while the low parts are a few ulp.
template <class T>
inline Pair<T> multiply(Pair<T> a, T b) {
  const Pair<T> product = exactProduct(a.high, b);
  return {product.high, multiplyAdd(a.low, b, product.low)};
}

}  // namespace math

// The cores of the exponential functions.
#pragma once

#include "builtins/math/approximations.h"
#include "builtins/math/exponent.h"

namespace math {

/// Beyond this magnitude exp gives zero or infinity, and within it the exponent suits `scale`.
template <class T>
constexpr T expLimit() {
  return byType<T>(128, 1024);
}

/// x = exponent * ln 2 + remainder.
template <class T>
struct Ln2Multiple {
  T exponent;
  T remainder;
};

template <class T>
inline Ln2Multiple<T> reduceByLn2(T x) {
  const T exponent = roundProduct(x, log2OfE<T>()).value;
  return {exponent, multiplyAdd(exponent, -ln2Low<T>(), multiplyAdd(exponent, -ln2High<T>(), x))};
}

/// exp(x) for |x| <= ln 2 / 2.
template <class T>
inline T reducedExp(T x) {
  return multiplyAdd(expTail(x), x, T(1));
}

template <class T>
inline T reducedExpm1(T x) {
  return multiplyAdd(expm1Tail(x), x * x, x);
}

/// exp(x.high + x.low) before it is scaled, so that it can be multiplied without overflow. `x.low` is a few ulp of
/// `x.high` at most, and that is within expLimit.
template <class T>
inline Split<T> unscaledExp(Pair<T> x) {
  const Ln2Multiple<T> reduced = reduceByLn2(x.high);
  const T remainder = reduced.remainder + x.low;
  // The longer polynomial for float lets a power that is a whole number come out as one.
  return {sizeof(T) == 4 ? 1 + reducedExpm1(remainder) : reducedExp(remainder), reduced.exponent};
}

template <class T>
inline T exp2(T x) {
  const T bounded = within(x, -byType<T>(160, 1100), byType<T>(160, 1100));
  const T exponent = roundProduct(bounded, T(1)).value;
  const T remainder = bounded - exponent;
  return scale(multiplyAdd(exp2Tail(remainder), remainder, T(1)), exponent);
}

}  // namespace math

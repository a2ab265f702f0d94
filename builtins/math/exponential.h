// The cores of the exponential functions.
#pragma once

#include "builtins/math/approximations.h"
#include "builtins/math/exponent.h"

namespace math {

// A base gives `limit`, beyond which its power is zero or infinite but within which the exponent suits `scale`; its
// binary logarithm; what remains of x after a power of two is taken out; and its polynomials.
template <class T>
struct BaseE {
  static constexpr T limit() { return byType<T>(128, 1024); }
  static constexpr T log2() { return log2OfE<T>(); }
  static T remainder(T x, T exponent) {
    return multiplyAdd(exponent, -ln2Low<T>(), multiplyAdd(exponent, -ln2High<T>(), x));
  }
  static T tail(T x) { return expTail(x); }
  static T shortTail(T x) { return shortExpTail(x); }
};

template <class T>
struct Base2 {
  static constexpr T limit() { return byType<T>(160, 1100); }
  static constexpr T log2() { return 1; }
  static T remainder(T x, T exponent) { return x - exponent; }
  static T tail(T x) { return exp2Tail(x); }
  static T shortTail(T x) { return shortExp2Tail(x); }
};

template <class T>
struct Base10 {
  static constexpr T limit() { return byType<T>(50, 330); }
  static constexpr T log2() { return byType<T>(0x1.a934fp1f, 0x1.a934f0979a371p1); }
  static T remainder(T x, T exponent) {
    return multiplyAdd(exponent, -log10Of2Low<T>(), multiplyAdd(exponent, -log10Of2High<T>(), x));
  }
  static T tail(T x) { return exp10Tail(x); }
  static T shortTail(T x) { return shortExp10Tail(x); }
};

/// The base to the power of x, for an x within its limit, times 2^doublings.
template <template <class> class Base, class T>
inline T boundedExponential(T x, T doublings) {
  if constexpr (sizeof(T) == 8) {
    // A table that fits in registers halves the polynomial.
    if (__tuff_has_exponent_instructions()) {
      const T shifter = Format<T>::shifter() / 16;
      const T shifted = multiplyAdd(x, Base<T>::log2(), shifter);
      const T exponent = shifted - shifter;
      const T remainder = Base<T>::remainder(x, exponent);
      const T fraction = instruction::sixteenths(shifted);
      const T mantissa = multiplyAdd(Base<T>::shortTail(remainder), remainder * fraction, fraction);
      return instruction::scale(mantissa, exponent + doublings);
    }
  }
  const T exponent = roundProduct(x, Base<T>::log2()).value;
  const T remainder = Base<T>::remainder(x, exponent);
  return scale(multiplyAdd(Base<T>::tail(remainder), remainder, T(1)), exponent + doublings);
}

template <template <class> class Base, class T>
inline T exponential(T x) {
  return boundedExponential<Base, T>(within(x, -Base<T>::limit(), Base<T>::limit()), -0.0f);
}

/// x = exponent * ln 2 + remainder.
template <class T>
struct Ln2Multiple {
  T exponent;
  T remainder;
};

template <class T>
inline Ln2Multiple<T> reduceByLn2(T x) {
  const T exponent = roundProduct(x, BaseE<T>::log2()).value;
  return {exponent, BaseE<T>::remainder(x, exponent)};
}

/// expm1(x) for |x| <= ln 2 / 2.
template <class T>
inline T reducedExpm1(T x) {
  return multiplyAdd(expm1Tail(x), x * x, x);
}

/// exp(x.high + x.low) before it is scaled, so that it can be multiplied without overflow. `x.low` is a few ulp of
/// `x.high` at most, and that is within the limit of BaseE.
template <class T>
inline Split<T> unscaledExp(Pair<T> x) {
  const Ln2Multiple<T> reduced = reduceByLn2(x.high);
  const T remainder = reduced.remainder + x.low;
  // The longer polynomial for float lets a power that is a whole number come out as one.
  return {sizeof(T) == 4 ? 1 + reducedExpm1(remainder) : multiplyAdd(expTail(remainder), remainder, T(1)),
          reduced.exponent};
}

}  // namespace math

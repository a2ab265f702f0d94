// The arithmetic that the maths functions are built from. `T` is float or double throughout.
#pragma once

#include "builtins/include/common.h"

/// Exports the static members of `Functions<T>` for every floating-point type.
#define TUFF_EXPORT_MATH(Functions) \
  template struct Functions<half>;  \
  template struct Functions<float>; \
  template struct Functions<double>

namespace math {

/// The type in which a function of `T` is computed. Float has enough spare bits to give half its accuracy.
template <class T>
using Working = typename Sized<sizeof(T) == 8 ? 8 : 4>::Float;

template <class T>
constexpr T byType(float forFloat, double forDouble) {
  if constexpr (sizeof(T) == 4) {
    return forFloat;
  } else {
    return forDouble;
  }
}

/// The facts of an IEEE 754 format. They are functions because OpenCL gives variables an address space.
template <class T>
struct Format {
  enum : int {
    Bits = 8 * sizeof(T),
    MantissaBits = sizeof(T) == 2 ? 10 : (sizeof(T) == 4 ? 23 : 52),
    Bias = (1 << (Bits - MantissaBits - 2)) - 1,
  };
  static constexpr UnsignedOf<T> signMask() { return UnsignedOf<T>(1) << (Bits - 1); }
  static constexpr UnsignedOf<T> mantissaMask() { return (UnsignedOf<T>(1) << MantissaBits) - 1; }
  static constexpr T infinity() { return __builtin_inff(); }
  static constexpr T nan() { return __builtin_nanf(""); }
  static constexpr T leastNormal() { return __builtin_bit_cast(T, UnsignedOf<T>(mantissaMask() + 1)); }
  /// Adding this rounds a small number to an integer, which lands in the low bits of the sum.
  static constexpr T shifter() { return T(UnsignedOf<T>(3) << (MantissaBits - 1)); }
};

// clang-format off
template <class T> constexpr T pi() { return byType<T>(0x1.921fb6p1f, 0x1.921fb54442d18p1); }
template <class T> constexpr T inversePi() { return byType<T>(0x1.45f306p-2f, 0x1.45f306dc9c883p-2); }
template <class T> constexpr T ln2() { return byType<T>(0x1.62e43p-1f, 0x1.62e42fefa39efp-1); }
template <class T> constexpr T log2OfE() { return byType<T>(0x1.715476p0f, 0x1.71547652b82fep0); }
/// ln2High + ln2Low is ln 2, and the product of ln2High with any exponent is exact.
template <class T> constexpr T ln2High() { return byType<T>(0x1.62e4p-1f, 0x1.62e42fefa3p-1); }
template <class T> constexpr T ln2Low() { return byType<T>(0x1.7f7d1cp-20f, 0x1.3de6af278ece6p-42); }
/// The same for log10(2). Both parts are positive, so that they do not cancel for an infinite exponent.
template <class T> constexpr T log10Of2High() { return byType<T>(0x1.344p-2f, 0x1.34413509f7p-2); }
template <class T> constexpr T log10Of2Low() { return byType<T>(0x1.3509f8p-18f, 0x1.3fde623e2566bp-43); }

template <class T> inline T magnitude(T x) { return __builtin_elementwise_abs(x); }
template <class T> inline T withSignOf(T x, T sign) { return __builtin_elementwise_copysign(x, sign); }
template <class T> inline T nearestInteger(T x) { return __builtin_elementwise_rint(x); }
inline float squareRoot(float x) { return __builtin_sqrtf(x); }
inline double squareRoot(double x) { return __builtin_sqrt(x); }

/// These three pass a NaN in `x` on, unlike fmin and fmax, and are one instruction for each bound.
template <class T> inline T atMost(T x, T limit) { return x > limit ? limit : x; }
template <class T> inline T atLeast(T x, T limit) { return x < limit ? limit : x; }
template <class T> inline T within(T x, T least, T most) { return atLeast(atMost(x, most), least); }

template <class T> inline bool isFinite(T x) { return magnitude(x) < Format<T>::infinity(); }
template <class T> inline bool hasSignBit(T x) { return bitCast<SignedOf<T>>(x) < 0; }
/// Infinities count as even integers.
template <class T> inline bool isInteger(T x) { return nearestInteger(x) == x; }
template <class T> inline bool isEven(T x) { return isInteger(x * T(0.5f)); }
// clang-format on

/// Negates `x` if the top bit of `bits` is set.
template <class T>
inline T flipSign(T x, UnsignedOf<T> bits) {
  return bitCast<T>(bitsOf(x) ^ (bits & Format<T>::signMask()));
}

template <class T>
inline T horner(T, T last) {
  return last;
}

template <class T, class... Rest>
inline T horner(T x, T first, T second, Rest... rest) {
  return multiplyAdd(horner(x, second, rest...), x, first);
}

/// Horner's rule over the first coefficient, the third, and so on.
template <class T, class... Rest>
inline T hornerOfEveryOther(T x, T first, T, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return first;
  } else if constexpr (sizeof...(rest) == 1) {
    return horner(x, first, rest...);
  } else {
    return multiplyAdd(hornerOfEveryOther(x, rest...), x, first);
  }
}

/// first + second * x + ... A long one runs as two chains, which halves its latency for one more product.
template <class T, class... Rest>
inline T polynomial(T x, T first, Rest... rest) {
  if constexpr (sizeof...(rest) < 9) {
    return horner(x, first, rest...);
  } else {
    const auto tail = [](T at, T even, auto... others) {
      return multiplyAdd(hornerOfEveryOther(at * at, others...), at, hornerOfEveryOther(at * at, even, others...));
    };
    return multiplyAdd(tail(x, rest...), x, first);
  }
}

/// An integer, both as a floating-point number and in the low bits of a word.
template <class T>
struct Integer {
  T value;
  UnsignedOf<T> lowBits;
};

/// The integer nearest to x * factor, which must be under a quarter of 2^precision.
template <class T>
inline Integer<T> roundProduct(T x, T factor) {
  const T shifted = multiplyAdd(x, factor, Format<T>::shifter());
  return {shifted - Format<T>::shifter(), bitsOf(shifted)};
}

/// The unevaluated sum of two numbers, for more precision than T has.
template <class T>
struct Pair {
  T high;
  T low;
};

/// Requires that `larger` is zero or not smaller in magnitude.
template <class T>
inline Pair<T> exactOrderedSum(T larger, T smaller) {
  const T sum = larger + smaller;
  return {sum, (larger - sum) + smaller};
}

/// Two parts of half the precision each, so that products of parts are exact.
template <class T>
inline Pair<T> halves(T x) {
  const UnsignedOf<T> unit = UnsignedOf<T>(1) << (Format<T>::MantissaBits + 2) / 2;
  const T high = bitCast<T>((bitsOf(x) + unit / 2) & -unit);
  return {high, x - high};
}

template <class T>
inline Pair<T> exactProduct(T a, T b) {
  const T product = a * b;
  if (__tuff_has_fused_fma()) return {product, __builtin_elementwise_fma(a, b, -product)};
  const Pair<T> first = halves(a);
  const Pair<T> second = halves(b);
  return {product, ((first.high * second.high - product) + first.high * second.low + first.low * second.high) +
                       first.low * second.low};
}

/// a * b + c where the terms may cancel: the rounding of the product does not count, even without a fused fma.
template <class T>
inline T cancellingMultiplyAdd(T a, T b, T c) {
  if (__tuff_has_fused_fma()) return __builtin_elementwise_fma(a, b, c);
  const Pair<T> product = exactProduct(a, b);
  return (product.high + c) + product.low;
}

/// The full product of two words.
inline Pair<uint> wideProduct(uint a, uint b) { return {uint(ulong(a) * b >> 32), a * b}; }

inline Pair<ulong> wideProduct(ulong a, ulong b) {
  const ulong lower = ulong(uint(a)) * uint(b);
  const ulong middle = (a >> 32) * uint(b) + (lower >> 32);
  const ulong across = uint(a) * (b >> 32) + uint(middle);
  return {(a >> 32) * (b >> 32) + (middle >> 32) + (across >> 32), across << 32 | uint(lower)};
}

}  // namespace math

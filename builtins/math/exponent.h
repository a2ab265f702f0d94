// Takes numbers apart into mantissa and exponent, and puts them together.
#pragma once

#include "builtins/math/arithmetic.h"

/// The back end has the instructions below, which backend-cpu/codegen/lower_elementwise.hpp describes.
extern "C" __attribute__((const)) bool __tuff_has_exponent_instructions();

namespace instruction {
__attribute__((const)) float scale(float x, float exponent) __asm__("__tuff_elementwise_scale_f32");
__attribute__((const)) double scale(double x, double exponent) __asm__("__tuff_elementwise_scale_f64");
__attribute__((const)) float exponent(float x) __asm__("__tuff_elementwise_exponent_f32");
__attribute__((const)) double exponent(double x) __asm__("__tuff_elementwise_exponent_f64");
__attribute__((const)) float mantissa(float x) __asm__("__tuff_elementwise_mantissa_f32");
__attribute__((const)) double mantissa(double x) __asm__("__tuff_elementwise_mantissa_f64");
__attribute__((const)) float rsqrt(float x) __asm__("__tuff_elementwise_rsqrt_f32");
__attribute__((const)) double rsqrt(double x) __asm__("__tuff_elementwise_rsqrt_f64");
__attribute__((const)) double sixteenths(double bits) __asm__("__tuff_elementwise_sixteenths_f64");
}  // namespace instruction

namespace math {

/// 2^exponent, for an integer in the normal range.
template <class T>
inline T powerOfTwo(T exponent) {
  return bitCast<T>(bitsOf(exponent + (Format<T>::shifter() + Format<T>::Bias)) << Format<T>::MantissaBits);
}

/// x * 2^exponent, rounded once. `x` is not far from 1, and `exponent` is an integer under twice the bias in magnitude.
template <class T>
inline T scale(T x, T exponent) {
  if (__tuff_has_exponent_instructions()) return instruction::scale(x, exponent);
  const UnsignedOf<T> biased = bitsOf(exponent + (Format<T>::shifter() + 2 * Format<T>::Bias));
  const UnsignedOf<T> first = biased >> 1 << Format<T>::MantissaBits;
  return x * bitCast<T>(first) * bitCast<T>((biased << Format<T>::MantissaBits) - first);
}

/// As scale, but quicker, for an exponent in the normal range.
template <class T>
inline T scaleInRange(T x, T exponent) {
  return __tuff_has_exponent_instructions() ? instruction::scale(x, exponent) : x * powerOfTwo(exponent);
}

/// mantissa * 2^exponent.
template <class T>
struct Split {
  T mantissa;
  T exponent;
};

/// Splits a positive, finite number so that the mantissa is in [least, 2 * least), where 1/2 < least <= 1.
template <class T>
inline Split<T> splitPositive(T x, T least) {
  using F = Format<T>;
  if (__tuff_has_exponent_instructions()) {
    const Split<T> split = {instruction::mantissa(x), instruction::exponent(x)};
    const bool isOver = least < 1 && split.mantissa >= 2 * least;
    return {isOver ? split.mantissa * 0.5f : split.mantissa, isOver ? split.exponent + 1 : split.exponent};
  }
  const bool isDenormal = x < F::leastNormal();
  const T normal = isDenormal ? x * powerOfTwo<T>(F::MantissaBits) : x;
  const UnsignedOf<T> moved = bitsOf(normal) + (bitsOf(T(1)) - bitsOf(least));
  const T shiftedExponent = bitCast<T>(moved >> F::MantissaBits | bitsOf(F::shifter()));
  return {bitCast<T>((moved & F::mantissaMask()) + bitsOf(least)),
          shiftedExponent - (isDenormal ? F::shifter() + (F::Bias + F::MantissaBits) : F::shifter() + F::Bias)};
}

/// Splits any number so that the mantissa is within a factor of sqrt(2) of 1. Where the logarithm of `x` is
/// infinite, so is the exponent, and where it is NaN, so is one of the parts.
template <class T>
inline Split<T> splitAroundOne(T x) {
  const Split<T> split = splitPositive(x, byType<T>(0x1.6a09e6p-1f, 0x1.6a09e667f3bcdp-1));
  if (__tuff_has_exponent_instructions()) return split;
  const T ifPositive = x < Format<T>::infinity() ? split.exponent : x;
  const T otherwise = x == 0 ? -Format<T>::infinity() : Format<T>::nan();
  return {split.mantissa, x > 0 ? ifPositive : otherwise};
}

}  // namespace math

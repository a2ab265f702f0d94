// Reduces angles by multiples of pi, and evaluates the circular functions of what remains.
#pragma once

#include "builtins/math/approximations.h"

namespace math {

/// The points that an angle is measured from.
enum class Grid {
  HalfTurns,         ///< count * pi
  BetweenHalfTurns,  ///< count * pi - pi / 2
  QuarterTurns,      ///< count * pi / 2
};

/// An angle as the nearest point of a grid and the signed distance from it.
template <class T>
struct Angle {
  T remainder;
  UnsignedOf<T> count;  ///< Only the bits that count within one turn are valid.
};

// clang-format off
/// pi() + piMiddle() + piLow() is pi.
template <class T> constexpr T piMiddle() { return byType<T>(-0x1.777a5cp-24f, 0x1.1a62633145c07p-53); }
template <class T> constexpr T piLow() { return byType<T>(-0x1.ee59dap-49f, -0x1.f1976b7ed8fbcp-109); }
// clang-format on

/// Cody and Waite's reduction. It is accurate up to the limit in reduceAngle, and degrades gradually beyond.
template <Grid Points, class T>
inline Angle<T> reduceModerateAngle(T x) {
  const T step = Points == Grid::QuarterTurns ? 0.5f : 1.0f;
  const Integer<T> count = Points == Grid::BetweenHalfTurns
                               ? roundProduct(multiplyAdd(x, inversePi<T>(), T(0.5f)), T(1))
                               : roundProduct(x, inversePi<T>() / step);
  const T steps = Points == Grid::BetweenHalfTurns ? count.value - 0.5f : count.value;
  const T rough = cancellingMultiplyAdd(steps, -step * pi<T>(), x);
  const T finer = cancellingMultiplyAdd(steps, -step * piMiddle<T>(), rough);
  return {multiplyAdd(steps, -step * piLow<T>(), finer), count.lowBits};
}

inline constant uint* turnsPerRadian(float) { return floatTurnsPerRadian; }
inline constant ulong* turnsPerRadian(double) { return doubleTurnsPerRadian; }

/// Payne and Hanek's method: the fraction of x / (2 pi) in two words, for an x that is not small. Bits of 1 / (2 pi)
/// above a window of three words only add whole turns, and those below it are too small to matter.
template <class T>
inline Pair<UnsignedOf<T>> fractionOfTurn(T x) {
  using F = Format<T>;
  using Word = UnsignedOf<T>;
  const uint position = uint(bitsOf(x) >> F::MantissaBits) + (F::Bits - F::Bias - F::MantissaBits);
  const uint shift = position % F::Bits;
  constant Word* words = turnsPerRadian(x) + position / F::Bits;
  const auto window = [=](int index) { return words[index] << shift | words[index + 1] >> 1 >> (F::Bits - 1 - shift); };

  const Word mantissa = (bitsOf(x) & F::mantissaMask()) + F::mantissaMask() + 1;
  const Pair<Word> middle = wideProduct(mantissa, window(1));
  const Word low = middle.low + wideProduct(mantissa, window(2)).high;
  return {mantissa * window(0) + middle.high + (low < middle.low), low};
}

template <Grid Points, class T>
inline Angle<T> reduceHugeAngle(T x) {
  using F = Format<T>;
  using Word = UnsignedOf<T>;
  const int countBits = Points == Grid::QuarterTurns ? 2 : 1;
  const Word step = Word(1) << (F::Bits - countBits);
  const Pair<Word> turn = fractionOfTurn(x);
  const Word moved = turn.high + (Points == Grid::BetweenHalfTurns ? step / 2 : 0);
  const Word count = (moved + step / 2) / step;

  // The distance is converted as a magnitude, or its words would cancel. The leading part converts exactly.
  const Word distance = moved - count * step;
  const Word complement = -(distance >> (F::Bits - 1));
  const Word high = distance ^ complement;
  const Word spareBits = (Word(1) << (F::Bits - F::MantissaBits - 1)) - 1;
  const T unit = byType<T>(0x1p-32f, 0x1p-64);
  const T leading = T(high & ~spareBits) * (2 * unit);
  const T trailing = multiplyAdd(T(turn.low ^ complement), unit, T(high & spareBits)) * (2 * unit);
  const T radians = multiplyAdd(leading, pi<T>(), multiplyAdd(leading, piMiddle<T>(), trailing * pi<T>()));
  // x - x makes NaN of an infinity.
  return {flipSign(radians, distance) + (x - x), count};
}

/// `x` is not negative.
template <Grid Points, class T>
inline Angle<T> reduceAngle(T x) {
  Angle<T> angle = reduceModerateAngle<Points>(x);
  if (__builtin_expect(x >= byType<T>(0x1p17f, 0x1p40), false)) angle = reduceHugeAngle<Points>(x);
  return angle;
}

/// sin(x) for 0 <= x <= pi / 2. Callers take the root of 1 - sin^2, so rounding must not carry it past 1.
template <class T>
inline T reducedSin(T x) {
  const T square = x * x;
  return atMost<T>(multiplyAdd(wideSinTail(square), square * x, x), 1);
}

/// The sine of an angle on the grid HalfTurns, which is the cosine of one on BetweenHalfTurns.
template <class T>
inline T sine(Angle<T> angle) {
  return flipSign(reducedSin(magnitude(angle.remainder)),
                  bitsOf(angle.remainder) ^ angle.count << (Format<T>::Bits - 1));
}

/// tan(x), or with `isInverted` its reciprocal, for |x| <= pi / 4.
template <class T>
inline T reducedTan(T x, bool isInverted) {
  const T numerator = x * tanNumerator(x * x);
  const T denominator = tanDenominator(x * x);
  return (isInverted ? denominator : numerator) / (isInverted ? numerator : denominator);
}

/// The tangent of an angle on the grid QuarterTurns.
template <class T>
inline T tangent(Angle<T> angle) {
  return flipSign(reducedTan(angle.remainder, angle.count & 1), angle.count << (Format<T>::Bits - 1));
}

/// sin(pi x). The order of the subtraction gives integers the zero that is specified.
template <class T>
inline T sinpi(T x) {
  const T size = magnitude(x);
  const T count = nearestInteger(size);
  const T remainder = isEven(count) ? size - count : count - size;
  return flipSign(reducedSin(pi<T>() * magnitude(remainder)), bitsOf(remainder) ^ bitsOf(x));
}

}  // namespace math

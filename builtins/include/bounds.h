// Bounds of types and of values.
#pragma once

#include "builtins/include/common.h"

template <class Integer>
constexpr Integer greatest() {
  return Integer(UnsignedOf<Integer>(-1) >> __is_signed(Integer));
}

/// Of a number and a NaN, these give the number.
template <class T>
inline T minimum(T x, T y) {
  return T(__builtin_elementwise_min(x, y));
}

template <class T>
inline T maximum(T x, T y) {
  return T(__builtin_elementwise_max(x, y));
}

template <class T>
inline T clamped(T x, T least, T most) {
  return minimum(maximum(x, least), most);
}

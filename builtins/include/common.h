// Types, bit casts and device traits for the whole library.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;

template <class T, int Size>
using Vector = T __attribute__((ext_vector_type(Size)));

// The linker replaces these calls with constants, so only one side of a branch on them survives.
extern "C" {
/// llvm.fma rounds once, and is fast.
__attribute__((const)) bool __tuff_has_fused_fma();
/// The device has double precision.
__attribute__((const)) bool __tuff_has_double();
/// The program was built with -cl-fast-relaxed-math or -cl-unsafe-math-optimizations.
__attribute__((const)) bool __tuff_relaxed_math();
}

/// The types with `Bytes` bytes.
template <int Bytes>
struct Sized;
template <>
struct Sized<1> {
  using Signed = char;
  using Unsigned = uchar;
};
template <>
struct Sized<2> {
  using Signed = short;
  using Unsigned = ushort;
  using Float = half;
};
template <>
struct Sized<4> {
  using Signed = int;
  using Unsigned = uint;
  using Float = float;
};
template <>
struct Sized<8> {
  using Signed = long;
  using Unsigned = ulong;
  using Float = double;
};

template <class T>
using SignedOf = typename Sized<sizeof(T)>::Signed;
template <class T>
using UnsignedOf = typename Sized<sizeof(T)>::Unsigned;

template <class To, class From>
inline To bitCast(From value) {
  return __builtin_bit_cast(To, value);
}

/// The bits of a number, as an unsigned integer of its size.
template <class T>
inline UnsignedOf<T> bitsOf(T value) {
  return bitCast<UnsignedOf<T>>(value);
}

/// a * b + c, with one rounding or two, whichever is faster. The library is otherwise compiled without contraction.
template <class T>
inline T multiplyAdd(T a, T b, T c) {
#pragma clang fp contract(on)
  return a * b + c;
}

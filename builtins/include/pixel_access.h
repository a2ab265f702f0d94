// Loading, decoding and storing one pixel. Every branch here depends on the image's format alone, so all work-items
// take it together, and it disappears from code that is specialised on the format.
#pragma once

#include "builtins/include/bounds.h"
#include "builtins/include/pixel.h"

using int4 = Vector<int, 4>;
using uint4 = Vector<uint, 4>;
using float4 = Vector<float, 4>;

namespace tuff::pixel {

/// An image in the application's own memory may be aligned to no more than a word.
using WordPair __attribute__((aligned(4))) = Vector<uint, 2>;
using WordQuad __attribute__((aligned(4))) = uint4;

inline uint4 load(PixelFormat format, global char* row, int x) {
  switch (pixelBytes(format)) {
    case 1:  return (uint4)(((global uchar*)row)[x], 0, 0, 0);
    case 2:  return (uint4)(((global ushort*)row)[x], 0, 0, 0);
    case 4:  return (uint4)(((global uint*)row)[x], 0, 0, 0);
    case 8:  return (uint4)(((global WordPair*)row)[x], 0, 0);
    default: return ((global WordQuad*)row)[x];
  }
}

inline void store(PixelFormat format, global char* row, int x, Quad<uint> words) {
  switch (pixelBytes(format)) {
    case 1:  ((global uchar*)row)[x] = words.x; break;
    case 2:  ((global ushort*)row)[x] = words.x; break;
    case 4:  ((global uint*)row)[x] = words.x; break;
    case 8:  ((global WordPair*)row)[x] = (WordPair)(words.x, words.y); break;
    default: ((global WordQuad*)row)[x] = (uint4)(words.x, words.y, words.z, words.w);
  }
}

/// The channels in memory order, extended to 32 bits.
inline int4 unpack(PixelFormat format, uint4 words, bool isSigned) {
  if (channelBytes(format) == 4) return bitCast<int4>(words);
  const bool isByte = channelBytes(format) == 1;
  const uint4 atTop = isByte ? words.xxxx << (uint4)(24, 16, 8, 0) : words.xxyy << (uint4)(16, 0, 16, 0);
  const int excess = isByte ? 24 : 16;
  return isSigned ? bitCast<int4>(atTop) >> excess : bitCast<int4>(atTop >> excess);
}

inline float4 toFloat(int4 values) { return __builtin_convertvector(values, float4); }

/// Within a relative error of 2^-14, as fitted by srgb.sollya.
inline float srgbToLinear(float value) {
  const float curve = polynomial(value, 0x1.3a4c2ap-3F, -0x1.26d0c6p-1F, 0x1.d9ba1p-1F, -0x1.cf336ep-1F, 0x1.c4c714p-1F,
                                 0x1.ec8a78p-2F, 0x1.240ae6p-5F, 0x1.bb5db2p-11F);
  const float belowOne = value > 0.04045F ? curve : value * (1 / 12.92F);
  return value < 1 ? belowOne : 1;
}

inline float4 decodePacked(PixelFormat format, uint word) {
  const PackedWidths widths = packedWidths(format);
  const int4 masks = ((int4)1 << (int4)(widths.blue, widths.green, widths.blue, 1)) - 1;
  const int4 fields = (int4)word >> (int4)(widths.blue + widths.green, widths.blue, 0, 0) & masks;
  return toFloat(fields) * (1.0F / toFloat(masks));
}

/// The values of the channels, in memory order.
template <class Color>
Color decode(PixelFormat format, uint4 words);

template <>
inline int4 decode(PixelFormat format, uint4 words) {
  return unpack(format, words, isSignedInteger(format));
}

template <>
inline float4 decode(PixelFormat format, uint4 words) {
  if (format.type == TypeFloat) return bitCast<float4>(words);
  if (isPacked(format)) return decodePacked(format, words.x);
  const bool isSigned = format.type == TypeSnorm8 || format.type == TypeSnorm16;
  const int4 channels = unpack(format, words, isSigned);
  if (format.type == TypeHalf)
    return __builtin_convertvector(bitCast<Vector<half, 4>>(__builtin_convertvector(channels, Vector<short, 4>)),
                                   float4);
  // Multiplying by these reciprocals takes the greatest integer to exactly 1.
  const bool isByte = channelBytes(format) == 1;
  if (isSigned) return maximum(toFloat(channels) * (isByte ? 1 / 127.0F : 1 / 32767.0F), (float4)-1);
  const float4 values = toFloat(channels) * (isByte ? 1 / 255.0F : 1 / 65535.0F);
  if (!isSrgb(format)) return values;
  return (float4)(srgbToLinear(values.x), srgbToLinear(values.y), srgbToLinear(values.z), values.w);
}

/// Zeros in memory order give the border colour.
template <class T>
inline Vector<T, 4> inColorOrder(PixelFormat format, Vector<T, 4> channels) {
  const T x = channels.x;
  switch (format.order) {
    case OrderR:
    case OrderDepth:     return {x, 0, 0, 1};
    case OrderA:         return {0, 0, 0, x};
    case OrderRG:        return {x, channels.y, 0, 1};
    case OrderRA:        return {x, 0, 0, channels.y};
    case OrderRGB:       return {x, channels.y, channels.z, 1};
    case OrderIntensity: return {x, x, x, x};
    case OrderLuminance: return {x, x, x, 1};
    case OrderBGRA:
    case OrderSBGRA:     return channels.zyxw;
    case OrderARGB:      return channels.yzwx;
    case OrderABGR:      return channels.wzyx;
    default:             return channels;
  }
}

}  // namespace tuff::pixel

// How pixels are stored. The library writes images with this code, and the host fills them with it.
#pragma once

#include "builtins/include/image_descriptor.h"

namespace tuff {

/// A colour as red, green, blue and alpha; or a pixel's channels in their order in memory; or its 32-bit words.
template <class T>
struct Quad {
  T x, y, z, w;
};

struct PixelFormat {
  unsigned order;  ///< A ChannelOrder.
  unsigned type;   ///< A ChannelType.
};

/// Whether the three channels share one integer.
constexpr bool isPacked(PixelFormat format) { return format.order == OrderRGB; }

constexpr bool isSrgb(PixelFormat format) { return format.order == OrderSRGBA || format.order == OrderSBGRA; }

constexpr bool isSignedInteger(PixelFormat format) { return format.type >= TypeSigned8 && format.type <= TypeSigned32; }

/// Tests one bit, so that kernels need no branch. The orders differ in their low five bits, and so do the types.
template <unsigned... Values>
constexpr bool isAmong(unsigned value) {
  return (((1U << Values % 32) | ...) >> value % 32 & 1) != 0;
}

/// The size of a channel, or of a whole packed pixel.
constexpr unsigned channelBytes(PixelFormat format) {
  return 2 - isAmong<TypeSnorm8, TypeUnorm8, TypeSigned8, TypeUnsigned8>(format.type) +
         2 * isAmong<TypeUnorm101010, TypeSigned32, TypeUnsigned32, TypeFloat>(format.type);
}

constexpr unsigned pixelBytes(PixelFormat format) {
  const bool hasFour = isAmong<OrderRGBA, OrderBGRA, OrderARGB, OrderABGR, OrderSRGBA, OrderSBGRA>(format.order);
  return channelBytes(format) << (isAmong<OrderRG, OrderRA>(format.order) + 2 * hasFour);
}

/// Whether the specification allows the format, and the library can read and write it.
constexpr bool isSupported(PixelFormat format) {
  const unsigned type = format.type;
  const bool hasPackedType = type >= TypeUnorm565 && type <= TypeUnorm101010;
  const bool isInteger = type >= TypeSigned8 && type <= TypeUnsigned32;
  if (type < TypeSnorm8 || type > TypeFloat || hasPackedType != isPacked(format)) return false;
  switch (format.order) {
    case OrderR:
    case OrderA:
    case OrderRG:
    case OrderRA:
    case OrderRGB:
    case OrderRGBA:      return true;
    case OrderBGRA:
    case OrderARGB:
    case OrderABGR:      return channelBytes(format) == 1;
    case OrderIntensity:
    case OrderLuminance: return !isInteger;
    case OrderDepth:     return type == TypeUnorm16 || type == TypeFloat;
    case OrderSRGBA:
    case OrderSBGRA:     return type == TypeUnorm8;
    default:             return false;
  }
}

namespace pixel {

/// The coefficients come highest first.
template <class... Coefficients>
float polynomial(float x, float sum, Coefficients... rest) {
  return ((sum = sum * x + rest), ...);
}

/// Within 2^-14, as fitted by srgb.sollya. A general power would double the code of an image write.
inline float linearToSrgb(float value) {
  const float curve = polynomial(__builtin_sqrtf(__builtin_sqrtf(value < 1 ? value : 1)), 0x1.4da602p-4F,
                                 -0x1.57e548p-2F, 0x1.1f7c94p0F, 0x1.916f48p-3F, -0x1.089472p-4F);
  return value > 0.0031308F ? curve : 12.92F * value;
}

template <class T>
Quad<T> inMemoryOrder(PixelFormat format, Quad<T> color) {
  switch (format.order) {
    case OrderA:     return {color.w, 0, 0, 0};
    case OrderRA:    return {color.x, color.w, 0, 0};
    case OrderBGRA:
    case OrderSBGRA: return {color.z, color.y, color.x, color.w};
    case OrderARGB:  return {color.w, color.x, color.y, color.z};
    case OrderABGR:  return {color.w, color.z, color.y, color.x};
    default:         return color;
  }
}

/// Scales a value between `least` and 1 to an integer. A NaN gives zero.
inline unsigned quantise(float value, float least, float scale) {
  const float raised = value > least ? value : value <= least ? least : 0;
  return static_cast<int>(__builtin_rintf((raised < 1 ? raised : 1) * scale));
}

template <class T, class Function>
Quad<unsigned> map(Quad<T> channels, Function function) {
  return {function(channels.x), function(channels.y), function(channels.z), function(channels.w)};
}

inline Quad<unsigned> pack(PixelFormat format, Quad<unsigned> channels) {
  const auto [x, y, z, w] = channels;
  switch (channelBytes(format)) {
    case 1:  return {(x & 0xFF) | (y & 0xFF) << 8 | (z & 0xFF) << 16 | w << 24, 0, 0, 0};
    case 2:  return {(x & 0xFFFF) | y << 16, (z & 0xFFFF) | w << 16, 0, 0};
    default: return channels;
  }
}

/// The widths of the fields of a packed pixel. Blue is lowest, and as wide as red.
struct PackedWidths {
  int blue;
  int green;
};

constexpr PackedWidths packedWidths(PixelFormat format) {
  const int blue = format.type == TypeUnorm101010 ? 10 : 5;
  return {blue, format.type == TypeUnorm565 ? 6 : blue};
}

inline unsigned encodePacked(PixelFormat format, Quad<float> color) {
  const PackedWidths widths = packedWidths(format);
  const auto field = [](float value, int width) { return quantise(value, 0, (1 << width) - 1); };
  return (field(color.x, widths.blue) << widths.green | field(color.y, widths.green)) << widths.blue |
         field(color.z, widths.blue);
}

}  // namespace pixel

/// The words of a pixel of a floating-point or normalised format. Its first `pixelBytes` bytes count.
inline Quad<unsigned> encodePixel(PixelFormat format, Quad<float> color) {
  using namespace pixel;
  if (isPacked(format)) return {encodePacked(format, color), 0, 0, 0};
  if (isSrgb(format)) color = {linearToSrgb(color.x), linearToSrgb(color.y), linearToSrgb(color.z), color.w};
  const Quad<float> channels = inMemoryOrder(format, color);
  if (format.type == TypeFloat) return map(channels, [](float value) { return __builtin_bit_cast(unsigned, value); });
  if (format.type == TypeHalf)
    return pack(format, map(channels, [](float value) -> unsigned {
                  return __builtin_bit_cast(unsigned short, static_cast<_Float16>(value));
                }));
  const bool isSigned = format.type == TypeSnorm8 || format.type == TypeSnorm16;
  const float scale = (channelBytes(format) == 1 ? 0xFF : 0xFFFF) >> isSigned;
  return pack(format, map(channels, [=](float value) { return quantise(value, isSigned ? -1 : 0, scale); }));
}

/// The words of a pixel of an integer format. The components are signed if the format is, and saturate.
inline Quad<unsigned> encodePixel(PixelFormat format, Quad<unsigned> color) {
  using namespace pixel;
  const bool isSigned = isSignedInteger(format);
  const unsigned greatest = ~0U >> (32 - 8 * channelBytes(format) + isSigned);
  const auto saturate = [=](unsigned value) {
    if (isSigned && static_cast<int>(value) < 0) return value > ~greatest ? value : ~greatest;
    return value < greatest ? value : greatest;
  };
  return pack(format, map(inMemoryOrder(format, color), saturate));
}

}  // namespace tuff

// How a kernel sees images and samplers. Both the host and the library include this file.
#pragma once

namespace tuff {

/// The value of an image argument. Sizes and pitches that the image's type lacks are 1 and 0.
struct ImageDescriptor {
  unsigned long address;     ///< Of the first pixel, on the device; aligned to the size of a pixel, up to 4 bytes.
  unsigned long slicePitch;  ///< Bytes between the slices of a 3D image, or the layers of a 1D or 2D array.
  unsigned long rowPitch;    ///< In bytes.
  unsigned channelOrder;     ///< A cl_channel_order.
  unsigned channelType;      ///< A cl_channel_type.
  unsigned width;
  unsigned height;
  unsigned depth;
  unsigned layers;  ///< The array size.
};

/// The values of cl_channel_order.
enum ChannelOrder : unsigned {
  OrderR = 0x10B0,
  OrderA = 0x10B1,
  OrderRG = 0x10B2,
  OrderRA = 0x10B3,
  OrderRGB = 0x10B4,
  OrderRGBA = 0x10B5,
  OrderBGRA = 0x10B6,
  OrderARGB = 0x10B7,
  OrderIntensity = 0x10B8,
  OrderLuminance = 0x10B9,
  OrderDepth = 0x10BD,
  OrderSRGBA = 0x10C1,
  OrderSBGRA = 0x10C2,
  OrderABGR = 0x10C3,
};

/// The values of cl_channel_type.
enum ChannelType : unsigned {
  TypeSnorm8 = 0x10D0,
  TypeSnorm16 = 0x10D1,
  TypeUnorm8 = 0x10D2,
  TypeUnorm16 = 0x10D3,
  TypeUnorm565 = 0x10D4,
  TypeUnorm555 = 0x10D5,
  TypeUnorm101010 = 0x10D6,
  TypeSigned8 = 0x10D7,
  TypeSigned16 = 0x10D8,
  TypeSigned32 = 0x10D9,
  TypeUnsigned8 = 0x10DA,
  TypeUnsigned16 = 0x10DB,
  TypeUnsigned32 = 0x10DC,
  TypeHalf = 0x10DD,
  TypeFloat = 0x10DE,
};

/// A sampler is the bitwise or of these, as is a sampler literal in OpenCL C.
enum SamplerBits : unsigned {
  NormalizedCoordinates = 0x1,

  AddressNone = 0x0,
  AddressClampToEdge = 0x2,
  AddressClamp = 0x4,
  AddressRepeat = 0x6,
  AddressMirroredRepeat = 0x8,
  AddressMask = 0xE,

  FilterNearest = 0x10,
  FilterLinear = 0x20,
};

}  // namespace tuff

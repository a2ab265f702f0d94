// How a kernel sees images and samplers. Both the host and the library include this file.
#pragma once

namespace tuff {

/// The value of an image argument. Sizes and pitches that the image's type lacks are 1 and 0.
struct ImageDescriptor {
  unsigned long address;     ///< Of the first pixel, on the device; aligned to the size of a channel or packed pixel.
  unsigned long slicePitch;  ///< Bytes between the slices of a 3D image, or the layers of a 1D or 2D array.
  unsigned long rowPitch;    ///< In bytes.
  unsigned channelOrder;     ///< A cl_channel_order.
  unsigned channelType;      ///< A cl_channel_type.
  unsigned width;
  unsigned height;
  unsigned depth;
  unsigned layers;  ///< The array size.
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

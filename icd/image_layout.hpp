// The formats, sizes and pitches that images may have.
#pragma once

#include <vector>

#include "runtime/memory/memory.hpp"

namespace tuff {

inline bool isImageType(cl_mem_object_type type) {
  return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}
inline bool isArray(cl_mem_object_type type) {
  return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}
inline bool isVolume(cl_mem_object_type type) { return type == CL_MEM_OBJECT_IMAGE3D; }
inline bool hasRows(cl_mem_object_type type) {
  return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || isVolume(type);
}
inline bool hasSlices(cl_mem_object_type type) { return isArray(type) || isVolume(type); }

std::vector<cl_image_format> supportedFormats(cl_mem_object_type type);
uint32_t checkedPixelSize(const cl_image_format* format, cl_mem_object_type type);

/// In pixels, rows, and slices or layers.
Size3 largestImage(cl_mem_object_type type);
/// The format and the size, without pitches.
ImageLayout checkedLayout(const cl_image_format* format, const cl_image_desc* image);

/// Sets the pitches, of which zero stands for the tightest. Wrong ones are the error `code`.
void setPitches(ImageLayout& layout, cl_mem_object_type type, uint64_t rowPitch, uint64_t slicePitch, cl_int code);
/// Sets those of an image that is made from a buffer.
void setPitchesInBuffer(ImageLayout& layout, const cl_image_desc& image, cl_int code);
/// What such an image needs of the buffer's host pointer.
inline size_t alignmentInBuffer(cl_mem_object_type type, uint32_t pixelSize) {
  return type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? 1 : pixelSize;
}

uint64_t sizeInBytes(const ImageLayout& layout);

}  // namespace tuff

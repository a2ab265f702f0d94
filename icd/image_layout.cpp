#include "icd/image_layout.hpp"

#include "builtins/include/pixel.h"
#include "icd/regions.hpp"
#include "runtime/platform/limits.hpp"
#include "support/error.hpp"

namespace tuff {
namespace {

constexpr cl_channel_order firstOrder = CL_R;
constexpr cl_channel_order lastOrder = CL_ABGR;
constexpr cl_channel_type firstType = CL_SNORM_INT8;
constexpr cl_channel_type lastType = CL_UNORM_INT_101010_2;

bool isSupportedFor(cl_mem_object_type type, PixelFormat format) {
  return isSupported(format) && (format.order != CL_DEPTH || (hasRows(type) && !isVolume(type)));
}

/// Whether the specification has such a format at all.
bool isValid(PixelFormat format) {
  if (format.order < firstOrder || format.order > lastOrder || format.type < firstType || format.type > lastType) {
    return false;
  }
  if (format.type == CL_UNORM_INT_101010_2) return format.order == CL_RGBA;
  switch (format.order) {
    case CL_Rx:
    case CL_RGx:   return isSupported({CL_R, format.type});
    case CL_RGBx:  return isSupported({CL_RGB, format.type});
    case CL_sRGB:
    case CL_sRGBx: return format.type == CL_UNORM_INT8;
    default:       return isSupported(format);
  }
}

Size3 checkedSize(const cl_image_desc& image) {
  const cl_mem_object_type type = image.image_type;
  const size_t slices = isVolume(type) ? image.image_depth : image.image_array_size;
  const Size3 size{image.image_width, hasRows(type) ? image.image_height : 1, hasSlices(type) ? slices : 1};
  const Size3 limit = largestImage(type);
  for (size_t axis = 0; axis < 3; ++axis) {
    require(size[axis] > 0 && size[axis] <= limit[axis], CL_INVALID_IMAGE_SIZE,
            "the image's size must be from 1 to {}, not {}", limit[axis], size[axis]);
  }
  return size;
}

}  // namespace

std::vector<cl_image_format> supportedFormats(cl_mem_object_type type) {
  std::vector<cl_image_format> formats;
  for (cl_channel_order order = firstOrder; order <= lastOrder; ++order) {
    for (cl_channel_type channelType = firstType; channelType <= lastType; ++channelType) {
      if (isSupportedFor(type, {order, channelType})) formats.push_back({order, channelType});
    }
  }
  return formats;
}

uint32_t checkedPixelSize(const cl_image_format* format, cl_mem_object_type type) {
  require(format != nullptr, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is null");
  const PixelFormat pixel{format->image_channel_order, format->image_channel_data_type};
  require(isSupportedFor(type, pixel),
          isValid(pixel) ? CL_IMAGE_FORMAT_NOT_SUPPORTED : CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "there are no such images with channel order {:#x} and type {:#x}", pixel.order, pixel.type);
  return pixelBytes(pixel);
}

Size3 largestImage(cl_mem_object_type type) {
  if (isVolume(type)) return {limits::image3dSize, limits::image3dSize, limits::image3dSize};
  if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER) return {limits::imageBufferPixels, 1, 1};
  return {limits::image2dSize, limits::image2dSize, limits::imageLayers};
}

ImageLayout checkedLayout(const cl_image_format* format, const cl_image_desc* image) {
  require(image && isImageType(image->image_type) && image->num_mip_levels == 0 && image->num_samples == 0,
          CL_INVALID_IMAGE_DESCRIPTOR, "the description is null, or has a wrong type, mip levels or samples");
  const uint32_t pixelSize = checkedPixelSize(format, image->image_type);
  return {*format, pixelSize, checkedSize(*image)};
}

void setPitches(ImageLayout& layout, cl_mem_object_type type, uint64_t rowPitch, uint64_t slicePitch, cl_int code) {
  const uint64_t rowSize = layout.size[0] * layout.pixelSize;
  layout.rowPitch = rowPitch ? rowPitch : rowSize;
  require(layout.rowPitch >= rowSize && layout.rowPitch % layout.pixelSize == 0, code,
          "the row pitch must be a multiple of the pixel's size, and at least {}", rowSize);
  if (!hasSlices(type)) return;
  const uint64_t sliceSize = checkedOffset(0, layout.size[1], layout.rowPitch, code);
  layout.slicePitch = slicePitch ? slicePitch : sliceSize;
  require(layout.slicePitch >= sliceSize && layout.slicePitch % layout.rowPitch == 0, code,
          "the slice pitch must be a multiple of the row pitch, and at least {}", sliceSize);
}

void setPitchesInBuffer(ImageLayout& layout, const cl_image_desc& image, cl_int code) {
  const bool isOneRow = !hasRows(image.image_type) && !isArray(image.image_type);
  setPitches(layout, image.image_type, isOneRow ? 0 : image.image_row_pitch, image.image_slice_pitch, code);
}

uint64_t sizeInBytes(const ImageLayout& layout) {
  return layout.slicePitch ? checkedOffset(0, layout.size[2], layout.slicePitch, CL_INVALID_IMAGE_SIZE)
                           : checkedOffset(0, layout.size[1], layout.rowPitch, CL_INVALID_IMAGE_SIZE);
}

}  // namespace tuff

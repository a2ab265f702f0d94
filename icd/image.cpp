// Creating and describing images.
#include "builtins/include/pixel.h"
#include "icd/memory_flags.hpp"
#include "icd/regions.hpp"
#include "icd/reply.hpp"
#include "runtime/platform/limits.hpp"

using namespace tuff;

namespace {

constexpr cl_channel_order firstOrder = CL_R;
constexpr cl_channel_order lastOrder = CL_ABGR;
constexpr cl_channel_type firstType = CL_SNORM_INT8;
constexpr cl_channel_type lastType = CL_UNORM_INT_101010_2;

bool isImageType(cl_mem_object_type type) {
  return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}
bool isArray(cl_mem_object_type type) {
  return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}
bool isPlanar(cl_mem_object_type type) { return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY; }
bool hasSlices(cl_mem_object_type type) { return isArray(type) || type == CL_MEM_OBJECT_IMAGE3D; }

bool isSupportedFor(cl_mem_object_type type, PixelFormat format) {
  return isSupported(format) && (format.order != CL_DEPTH || isPlanar(type));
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

uint32_t checkedPixelSize(const cl_image_format* given, cl_mem_object_type type) {
  require(given != nullptr, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is null");
  const PixelFormat format{given->image_channel_order, given->image_channel_data_type};
  require(isSupportedFor(type, format),
          isValid(format) ? CL_IMAGE_FORMAT_NOT_SUPPORTED : CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "there are no such images with channel order {:#x} and type {:#x}", format.order, format.type);
  return pixelBytes(format);
}

Size3 checkedSize(const cl_image_desc& image) {
  const cl_mem_object_type type = image.image_type;
  const bool isVolume = type == CL_MEM_OBJECT_IMAGE3D;
  const Size3 size{image.image_width, isVolume || isPlanar(type) ? image.image_height : 1,
                   isVolume        ? image.image_depth
                   : isArray(type) ? image.image_array_size
                                   : 1};
  Size3 limit{limits::image2dSize, limits::image2dSize, limits::imageLayers};
  if (isVolume) limit.fill(limits::image3dSize);
  if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER) limit[0] = limits::imageBufferPixels;
  for (size_t axis = 0; axis < 3; ++axis) {
    require(size[axis] > 0 && size[axis] <= limit[axis], CL_INVALID_IMAGE_SIZE,
            "the image's size must be from 1 to {}, not {}", limit[axis], size[axis]);
  }
  return size;
}

/// Sets the pitches, of which zero stands for the tightest. Wrong ones are the error `code`.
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

uint64_t sizeInBytes(const ImageLayout& layout) {
  return layout.slicePitch ? checkedOffset(0, layout.size[2], layout.slicePitch, CL_INVALID_IMAGE_SIZE)
                           : checkedOffset(0, layout.size[1], layout.rowPitch, CL_INVALID_IMAGE_SIZE);
}

bool canReinterpret(const cl_image_format& from, const cl_image_format& to) {
  const auto plain = [](cl_channel_order order) -> cl_channel_order {
    return order == CL_sRGBA ? CL_RGBA : order == CL_sBGRA ? CL_BGRA : order == CL_DEPTH ? CL_R : order;
  };
  return from.image_channel_data_type == to.image_channel_data_type &&
         plain(from.image_channel_order) == plain(to.image_channel_order);
}

/// An image over a buffer, or a 2D image that gives another's pixels a different channel order.
Memory::Description describeImageView(Context& context, cl_mem_flags flags, const cl_image_desc& image,
                                      ImageLayout layout) {
  Memory& parent = unwrapIn(context, image.mem_object, CL_INVALID_IMAGE_DESCRIPTOR);
  const bool is2d = image.image_type == CL_MEM_OBJECT_IMAGE2D;
  require(parent.isBuffer() ? is2d || image.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER
                            : is2d && parent.type() == CL_MEM_OBJECT_IMAGE2D,
          CL_INVALID_IMAGE_DESCRIPTOR, "such an image cannot be made from such a memory object");
  Memory::Description description = describeView(parent, flags, 0);
  if (parent.isImage()) {
    const ImageLayout& original = parent.image();
    require(canReinterpret(original.format, layout.format), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            "the format is not compatible with that of the underlying image");
    require(original.size == layout.size, CL_INVALID_IMAGE_DESCRIPTOR, "the size differs from the underlying image's");
    layout.rowPitch = original.rowPitch;
  } else {
    setPitches(layout, image.image_type, is2d ? image.image_row_pitch : 0, 0, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    require(reinterpret_cast<uintptr_t>(description.applicationMemory) % layout.pixelSize == 0 || !is2d,
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the buffer's host pointer is not aligned to a pixel");
    require(sizeInBytes(layout) <= parent.size(), CL_INVALID_IMAGE_SIZE, "the image does not fit in the buffer");
  }
  description.image = layout;
  return description;
}

/// `pitchCode` is the error for wrong pitches, on which the old functions and the new ones differ.
cl_mem createImage(Context& context, const cl_mem_properties* properties, cl_mem_flags flags,
                   const cl_image_format* format, const cl_image_desc* image, void* hostPointer,
                   cl_int pitchCode = CL_INVALID_IMAGE_DESCRIPTOR) {
  auto parsed = parseProperties(properties, CL_INVALID_PROPERTY, [](cl_ulong, cl_ulong) { return false; });
  checkMemoryFlags(flags);
  require(image && isImageType(image->image_type) && image->num_mip_levels == 0 && image->num_samples == 0,
          CL_INVALID_IMAGE_DESCRIPTOR, "the description is null, or has a wrong type, mip levels or samples");
  const cl_mem_object_type type = image->image_type;
  const uint32_t pixelSize = checkedPixelSize(format, type);
  ImageLayout onHost{*format, pixelSize, checkedSize(*image)};

  Memory::Description description{.flags = flags, .image = onHost};
  if (image->mem_object || type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    description = describeImageView(context, flags, *image, onHost);
    checkHostPointer(flags, hostPointer);
  } else {
    checkHostPointer(flags, hostPointer);
    require(hostPointer || (image->image_row_pitch == 0 && (image->image_slice_pitch == 0 || !hasSlices(type))),
            pitchCode, "pitches need a host pointer");
    setPitches(onHost, type, image->image_row_pitch, image->image_slice_pitch, pitchCode);
    setPitches(*description.image, type, 0, 0, pitchCode);
    if (flags & CL_MEM_USE_HOST_PTR) {
      description.image = onHost;
      description.applicationMemory = static_cast<std::byte*>(hostPointer);
    }
  }
  description.type = type;
  description.properties = std::move(parsed);
  description.size = sizeInBytes(*description.image);

  const Ref<Memory> created = Memory::create(context, std::move(description));
  if (flags & CL_MEM_COPY_HOST_PTR) {
    const ImageLayout& layout = created->image();
    created->storage().initialize({nullptr, Place::onHost(hostPointer).offset, onHost.rowPitch, onHost.slicePitch},
                                  {layout.size[0] * pixelSize, layout.size[1], layout.size[2]}, layout.rowPitch,
                                  layout.slicePitch);
  }
  return created->giveToApplication();
}

void answerImageQuery(const Memory& memory, cl_image_info name, const Reply& reply) {
  require(memory.isImage(), CL_INVALID_MEM_OBJECT, "the memory object is not an image");
  const ImageLayout& image = memory.image();
  const bool isVolume = memory.type() == CL_MEM_OBJECT_IMAGE3D;
  switch (name) {
    case CL_IMAGE_FORMAT:         return reply.value<cl_image_format>(image.format);
    case CL_IMAGE_ELEMENT_SIZE:   return reply.value<size_t>(image.pixelSize);
    case CL_IMAGE_ROW_PITCH:      return reply.value<size_t>(image.rowPitch);
    case CL_IMAGE_SLICE_PITCH:    return reply.value<size_t>(image.slicePitch);
    case CL_IMAGE_WIDTH:          return reply.value<size_t>(image.size[0]);
    case CL_IMAGE_HEIGHT:         return reply.value<size_t>(isVolume || isPlanar(memory.type()) ? image.size[1] : 0);
    case CL_IMAGE_DEPTH:          return reply.value<size_t>(isVolume ? image.size[2] : 0);
    case CL_IMAGE_ARRAY_SIZE:     return reply.value<size_t>(isArray(memory.type()) ? image.size[2] : 0);
    case CL_IMAGE_BUFFER:         return reply.handleOrNull(memory.parent());
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES:    return reply.value<cl_uint>(0);
    default:                      failForQuery(name);
  }
}

}  // namespace

cl_mem clCreateImageWithProperties(cl_context handle, const cl_mem_properties* properties, cl_mem_flags flags,
                                   const cl_image_format* format, const cl_image_desc* image, void* hostPointer,
                                   cl_int* errorCode) {
  return apiCreate(handle, errorCode, [&](Context& context) {
    return createImage(context, properties, flags, format, image, hostPointer);
  });
}

cl_mem clCreateImage(cl_context handle, cl_mem_flags flags, const cl_image_format* format, const cl_image_desc* image,
                     void* hostPointer, cl_int* errorCode) {
  return apiCreate(handle, errorCode,
                   [&](Context& context) { return createImage(context, nullptr, flags, format, image, hostPointer); });
}

cl_mem clCreateImage2D(cl_context handle, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t rowPitch, void* hostPointer, cl_int* errorCode) {
  return apiCreate(handle, errorCode, [&](Context& context) {
    const cl_image_desc image{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, rowPitch};
    return createImage(context, nullptr, flags, format, &image, hostPointer, CL_INVALID_IMAGE_SIZE);
  });
}

cl_mem clCreateImage3D(cl_context handle, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t rowPitch, size_t slicePitch, void* hostPointer,
                       cl_int* errorCode) {
  return apiCreate(handle, errorCode, [&](Context& context) {
    require(depth > 1, CL_INVALID_IMAGE_SIZE, "the depth must be more than 1");
    const cl_image_desc image{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, rowPitch, slicePitch};
    return createImage(context, nullptr, flags, format, &image, hostPointer, CL_INVALID_IMAGE_SIZE);
  });
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint capacity,
                                  cl_image_format* formats, cl_uint* count) {
  return apiCall(context, [&](Context&) {
    checkMemoryFlags(flags & ~cl_mem_flags{CL_MEM_KERNEL_READ_AND_WRITE});
    require(isImageType(type), CL_INVALID_VALUE, "{:#x} is no type of image", type);
    require(!formats || capacity > 0, CL_INVALID_VALUE, "there is no room for the formats");
    cl_uint found = 0;
    for (cl_channel_order order = firstOrder; order <= lastOrder; ++order) {
      for (cl_channel_type channelType = firstType; channelType <= lastType; ++channelType) {
        if (!isSupportedFor(type, {order, channelType})) continue;
        if (formats && found < capacity) formats[found] = {order, channelType};
        ++found;
      }
    }
    if (count) *count = found;
  });
}

cl_int clGetImageInfo(cl_mem image, cl_image_info name, size_t capacity, void* value, size_t* size) {
  return apiQuery(image, name, {capacity, value, size}, answerImageQuery);
}

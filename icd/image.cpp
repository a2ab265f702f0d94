// Creating and describing images.
#include <algorithm>

#include "icd/image_layout.hpp"
#include "icd/memory_flags.hpp"
#include "icd/reply.hpp"
#include "runtime/queue/job.hpp"

using namespace tuff;

namespace {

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
  require(parent.isBuffer() || (image.image_type == CL_MEM_OBJECT_IMAGE2D && parent.type() == CL_MEM_OBJECT_IMAGE2D),
          CL_INVALID_IMAGE_DESCRIPTOR, "such an image cannot be made from such a memory object");
  require(!parent.isImmutable() || (flags & Memory::immutable), CL_INVALID_VALUE,
          "an image that is made from an immutable memory object needs CL_MEM_IMMUTABLE_EXT");
  Memory::Description description = describeView(parent, flags, 0);
  if (parent.isImage()) {
    const ImageLayout& original = parent.image();
    require(canReinterpret(original.format, layout.format), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            "the format is not compatible with that of the underlying image");
    require(original.size == layout.size, CL_INVALID_IMAGE_DESCRIPTOR, "the size differs from the underlying image's");
    layout.rowPitch = original.rowPitch;
  } else {
    setPitchesInBuffer(layout, image, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    const size_t alignment = alignmentInBuffer(image.image_type, layout.pixelSize);
    require(reinterpret_cast<uintptr_t>(description.applicationMemory) % alignment == 0,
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
  ImageLayout onHost = checkedLayout(format, image);
  const cl_mem_object_type type = image->image_type;

  Memory::Description description{.flags = flags, .image = onHost};
  if (image->mem_object || type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    description = describeImageView(context, flags, *image, onHost);
    require(!hostPointer, CL_INVALID_HOST_PTR, "a view of a memory object takes no host pointer");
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
                                  {layout.size[0] * layout.pixelSize, layout.size[1], layout.size[2]}, layout.rowPitch,
                                  layout.slicePitch);
  }
  return created->giveToApplication();
}

void answerImageQuery(const Memory& memory, cl_image_info name, const Reply& reply) {
  require(memory.isImage(), CL_INVALID_MEM_OBJECT, "the memory object is not an image");
  const ImageLayout& image = memory.image();

  switch (name) {
    case CL_IMAGE_FORMAT:         return reply.value<cl_image_format>(image.format);
    case CL_IMAGE_ELEMENT_SIZE:   return reply.value<size_t>(image.pixelSize);
    case CL_IMAGE_ROW_PITCH:      return reply.value<size_t>(image.rowPitch);
    case CL_IMAGE_SLICE_PITCH:    return reply.value<size_t>(image.slicePitch);
    case CL_IMAGE_WIDTH:          return reply.value<size_t>(image.size[0]);
    case CL_IMAGE_HEIGHT:         return reply.value<size_t>(hasRows(memory.type()) ? image.size[1] : 0);
    case CL_IMAGE_DEPTH:          return reply.value<size_t>(isVolume(memory.type()) ? image.size[2] : 0);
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
    checkFlagsOfImageQuery(flags);
    require(isImageType(type), CL_INVALID_VALUE, "{:#x} is no type of image", type);
    require(!formats || capacity > 0, CL_INVALID_VALUE, "there is no room for the formats");
    const std::vector<cl_image_format> supported = supportedFormats(type);
    if (formats) std::copy_n(supported.begin(), std::min<size_t>(capacity, supported.size()), formats);
    if (count) *count = supported.size();
  });
}

cl_int clGetImageInfo(cl_mem image, cl_image_info name, size_t capacity, void* value, size_t* size) {
  return apiQuery(image, name, {capacity, value, size}, answerImageQuery);
}

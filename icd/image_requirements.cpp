// cl_ext_image_requirements_info: what an image would need, before it is created.
#include "icd/image_layout.hpp"
#include "icd/memory_flags.hpp"
#include "icd/reply.hpp"

using namespace tuff;

namespace {

constexpr uint32_t largestPixelSize = sizeof(cl_float4);

/// What the application has said of the image. An answer holds for all that it leaves open.
struct Outline {
  const cl_image_format* format = nullptr;
  const cl_image_desc* image = nullptr;

  [[nodiscard]] cl_mem_object_type type() const { return image ? image->image_type : 0; }

  /// Every format can be had in a 2D image.
  [[nodiscard]] cl_mem_object_type likelyType() const { return type() != 0 ? type() : CL_MEM_OBJECT_IMAGE2D; }

  [[nodiscard]] uint32_t pixelSize() const {
    require(type() == 0 || image->image_width > 0, CL_INVALID_IMAGE_DESCRIPTOR, "the width is zero");
    return format ? checkedPixelSize(format, likelyType()) : largestPixelSize;
  }

  [[nodiscard]] uint64_t size() const {
    require(format && image, CL_INVALID_VALUE, "the size depends on the format and the description");
    ImageLayout layout = checkedLayout(format, image);
    setPitchesInBuffer(layout, *image, CL_INVALID_IMAGE_DESCRIPTOR);
    return sizeInBytes(layout);
  }

  /// The limit along an axis that only some types of image have.
  [[nodiscard]] uint64_t limit(size_t axis, bool (*hasAxis)(cl_mem_object_type)) const {
    require(type() == 0 || hasAxis(type()), CL_INVALID_IMAGE_DESCRIPTOR, "such an image has no such dimension");
    if (format) checkedPixelSize(format, likelyType());
    uint64_t least = UINT64_MAX;
    for (cl_mem_object_type other = CL_MEM_OBJECT_IMAGE2D; isImageType(other); ++other) {
      if (type() == 0 ? hasAxis(other) : type() == other) least = std::min(least, largestImage(other)[axis]);
    }
    return least;
  }
};

void answerRequirementsQuery(const Outline& outline, cl_image_requirements_info_ext name, const Reply& reply) {
  require(outline.type() == 0 || isImageType(outline.type()), CL_INVALID_IMAGE_DESCRIPTOR, "{:#x} is no type of image",
          outline.type());

  switch (name) {
    case CL_IMAGE_REQUIREMENTS_BASE_ADDRESS_ALIGNMENT_EXT:
      return reply.value<size_t>(alignmentInBuffer(outline.type(), outline.pixelSize()));
    case CL_IMAGE_REQUIREMENTS_ROW_PITCH_ALIGNMENT_EXT:
    case CL_IMAGE_REQUIREMENTS_SLICE_PITCH_ALIGNMENT_EXT: return reply.value<size_t>(outline.pixelSize());
    case CL_IMAGE_REQUIREMENTS_SIZE_EXT:                  return reply.value<size_t>(outline.size());
    case CL_IMAGE_REQUIREMENTS_MAX_WIDTH_EXT:             return reply.value<cl_uint>(outline.limit(0, isImageType));
    case CL_IMAGE_REQUIREMENTS_MAX_HEIGHT_EXT:            return reply.value<cl_uint>(outline.limit(1, hasRows));
    case CL_IMAGE_REQUIREMENTS_MAX_DEPTH_EXT:             return reply.value<cl_uint>(outline.limit(2, isVolume));
    case CL_IMAGE_REQUIREMENTS_MAX_ARRAY_SIZE_EXT:        return reply.value<cl_uint>(outline.limit(2, isArray));
    default:                                              failForQuery(name);
  }
}

}  // namespace

cl_int clGetImageRequirementsInfoEXT(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                     const cl_image_format* format, const cl_image_desc* image,
                                     cl_image_requirements_info_ext name, size_t capacity, void* value, size_t* size) {
  return apiCall(context, [&](Context&) {
    parseProperties(properties, CL_INVALID_PROPERTY, [](cl_ulong, cl_ulong) { return false; });
    checkFlagsOfImageQuery(flags);
    answerRequirementsQuery({format, image}, name, {capacity, value, size});
  });
}

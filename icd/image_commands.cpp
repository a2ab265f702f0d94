#include <cstring>

#include "builtins/include/pixel.h"
#include "icd/enqueue.hpp"
#include "icd/memory_flags.hpp"
#include "icd/transfers.hpp"
#include "support/floating_point.hpp"

namespace tuff {
namespace {

constexpr size_t noOffset[3] = {0, 0, 0};

/// Copies between the host and an image, whose side `access` describes.
void addImageTransfer(Job& job, Access access, cl_mem handle, const size_t* origin, const size_t* region,
                      size_t rowPitch, size_t slicePitch, const void* pointer) {
  Memory& image = imageIn(job.context(), handle);
  const auto [inImage, extent] = regionOfImage(image, origin, region);
  require(slicePitch == 0 || image.image().slicePitch != 0, CL_INVALID_VALUE, "a 1D or 2D image takes no slice pitch");
  addHostTransfer(job, access, inImage, placeOnHost(pointer, {noOffset, rowPitch, slicePitch}, extent), extent);
}

/// Where a region of `image` lies when it is packed into a buffer.
Place packedPlace(const Memory& image, Memory& buffer, size_t offset, const Size3& extent) {
  require(image.type() != CL_MEM_OBJECT_IMAGE1D_BUFFER || image.parent() != &buffer, CL_INVALID_MEM_OBJECT,
          "the image is made from that very buffer");
  const size_t origin[3] = {offset, 0, 0};
  return placeInBuffer(buffer, {origin}, extent);
}

Quad<unsigned> encodeColor(const cl_image_format& imageFormat, const void* color) {
  const PixelFormat format{imageFormat.image_channel_order, imageFormat.image_channel_data_type};
  if (format.type >= CL_SIGNED_INT8 && format.type <= CL_UNSIGNED_INT32) {
    Quad<unsigned> components{};
    std::memcpy(&components, color, sizeof components);
    return encodePixel(format, components);
  }
  Quad<float> components{};
  std::memcpy(&components, color, format.order == CL_DEPTH ? sizeof(float) : sizeof components);

  // The result must be what a kernel would write, whatever mode the application's thread is in. The volatile pointer
  // keeps the arithmetic between the two changes of mode.
  Quad<unsigned> (*const volatile encode)(PixelFormat, Quad<float>) = encodePixel;
  const DefaultFloatingPoint arithmetic;
  return encode(format, components);
}

}  // namespace

void addImageCopy(Job& job, cl_mem source, cl_mem target, const size_t* sourceOrigin, const size_t* targetOrigin,
                  const size_t* region) {
  Memory& sourceImage = imageIn(job.context(), source);
  Memory& targetImage = imageIn(job.context(), target);
  require(std::memcmp(&sourceImage.image().format, &targetImage.image().format, sizeof(cl_image_format)) == 0,
          CL_IMAGE_FORMAT_MISMATCH, "the images have different formats");
  ImageRegion from = regionOfImage(sourceImage, sourceOrigin, region);
  ImageRegion to = regionOfImage(targetImage, targetOrigin, region);
  // The layers of a 1D array stand for the rows of the other image.
  for (ImageRegion* side : {&from, &to}) {
    if (side->place.memory->type() != CL_MEM_OBJECT_IMAGE1D_ARRAY) continue;
    side->place.rowPitch = side->place.slicePitch;
    std::swap(side->extent[1], side->extent[2]);
  }
  requireNoOverlap(from.place, to.place, from.extent);
  job.copy(from.place, to.place, from.extent);
}

void addImageToBufferCopy(Job& job, cl_mem image, cl_mem buffer, const size_t* origin, const size_t* region,
                          size_t offset) {
  const auto [from, extent] = regionOfImage(imageIn(job.context(), image), origin, region);
  job.copy(from, packedPlace(*from.memory, bufferIn(job.context(), buffer), offset, extent), extent);
}

void addBufferToImageCopy(Job& job, cl_mem buffer, cl_mem image, size_t offset, const size_t* origin,
                          const size_t* region) {
  const auto [to, extent] = regionOfImage(imageIn(job.context(), image), origin, region);
  job.copy(packedPlace(*to.memory, bufferIn(job.context(), buffer), offset, extent), to, extent);
}

void addImageFill(Job& job, cl_mem handle, const void* color, const size_t* origin, const size_t* region) {
  Memory& image = imageIn(job.context(), handle);
  requireGiven(color, "the colour");
  const auto [target, extent] = regionOfImage(image, origin, region);
  const Quad<unsigned> pixel = encodeColor(image.image().format, color);
  job.fill(target, extent, std::as_bytes(std::span(&pixel, 1)).first(image.image().pixelSize));
}

}  // namespace tuff

using namespace tuff;

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t* origin,
                          const size_t* region, size_t rowPitch, size_t slicePitch, void* pointer, cl_uint waitCount,
                          const cl_event* waitList, cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_READ_IMAGE, {waitCount, waitList, event, blocks}, [&](Job& job) {
    addImageTransfer(job, Access::Read, image, origin, region, rowPitch, slicePitch, pointer);
  });
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t* origin,
                           const size_t* region, size_t rowPitch, size_t slicePitch, const void* pointer,
                           cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_WRITE_IMAGE, {waitCount, waitList, event, blocks}, [&](Job& job) {
    addImageTransfer(job, Access::Write, image, origin, region, rowPitch, slicePitch, pointer);
  });
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem source, cl_mem target, const size_t* sourceOrigin,
                          const size_t* targetOrigin, const size_t* region, cl_uint waitCount, const cl_event* waitList,
                          cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_COPY_IMAGE, {waitCount, waitList, event},
                    [&](Job& job) { addImageCopy(job, source, target, sourceOrigin, targetOrigin, region); });
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t* origin,
                                  const size_t* region, size_t offset, cl_uint waitCount, const cl_event* waitList,
                                  cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, {waitCount, waitList, event},
                    [&](Job& job) { addImageToBufferCopy(job, image, buffer, origin, region, offset); });
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                  const size_t* origin, const size_t* region, cl_uint waitCount,
                                  const cl_event* waitList, cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, {waitCount, waitList, event},
                    [&](Job& job) { addBufferToImageCopy(job, buffer, image, offset, origin, region); });
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void* color, const size_t* origin,
                          const size_t* region, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiEnqueue(queue, CL_COMMAND_FILL_IMAGE, {waitCount, waitList, event},
                    [&](Job& job) { addImageFill(job, image, color, origin, region); });
}

void* clEnqueueMapImage(cl_command_queue queue, cl_mem handle, cl_bool blocks, cl_map_flags flags, const size_t* origin,
                        const size_t* region, size_t* rowPitch, size_t* slicePitch, cl_uint waitCount,
                        const cl_event* waitList, cl_event* event, cl_int* errorCode) {
  return apiMap(queue, handle, CL_COMMAND_MAP_IMAGE, {waitCount, waitList, event, blocks}, errorCode, [&](Job& job) {
    Memory& image = imageIn(job.context(), handle);
    const auto [place, extent] = regionOfImage(image, origin, region);
    checkMapFlags(flags, image);
    requireGiven(rowPitch, "the place for the row pitch");
    if (place.slicePitch != 0) requireGiven(slicePitch, "the place for the slice pitch");
    *rowPitch = place.rowPitch;
    if (slicePitch) *slicePitch = place.slicePitch;
    return job.map(image, {place.offset, extent, place.rowPitch, place.slicePitch, flags});
  });
}

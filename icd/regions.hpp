// Turns the API's offsets, origins, regions and pitches into places that are known to lie within their objects.
#pragma once

#include "runtime/queue/job.hpp"

namespace tuff {

/// `base + count * step`. An overflow is the error `code`.
uint64_t checkedOffset(uint64_t base, uint64_t count, uint64_t step, cl_int code = CL_INVALID_VALUE);

Memory& bufferIn(const Context& context, cl_mem handle);
Memory& imageIn(const Context& context, cl_mem handle);

Place placeInBuffer(Memory& buffer, uint64_t offset, uint64_t size);

/// An origin in bytes, rows and slices, with pitches that may be zero for the tightest.
struct Rectangle {
  const size_t* origin = nullptr;
  uint64_t rowPitch = 0;
  uint64_t slicePitch = 0;
};

/// No element may be zero.
Size3 extentOf(const size_t* region);
Place placeInBuffer(Memory& buffer, const Rectangle& rectangle, const Size3& extent);
Place placeOnHost(const void* pointer, const Rectangle& rectangle, const Size3& extent);

struct ImageRegion {
  Place place;
  Size3 extent;  ///< In bytes, rows and slices.
};

ImageRegion regionOfImage(Memory& image, const size_t* origin, const size_t* region);

/// Throws CL_MEM_COPY_OVERLAP if a byte is in both.
void requireNoOverlap(const Place& source, const Place& target, const Size3& extent);

/// A pattern that can fill `size` bytes from `start`.
ByteView checkedPattern(const void* pattern, size_t patternSize, uint64_t start, uint64_t size);

}  // namespace tuff

#include "icd/regions.hpp"

#include <bit>

#include "icd/api_call.hpp"

namespace tuff {
namespace {

/// The offset just past the last byte.
uint64_t endOf(const Place& place, const Size3& extent) {
  const uint64_t lastSlice = checkedOffset(place.offset, extent[2] - 1, place.slicePitch);
  return checkedOffset(checkedOffset(lastSlice, extent[1] - 1, place.rowPitch), extent[0], 1);
}

Place placeFrom(uint64_t base, const Rectangle& rectangle, const Size3& extent) {
  requireGiven(rectangle.origin, "an origin");
  const uint64_t rowPitch = rectangle.rowPitch ? rectangle.rowPitch : extent[0];
  require(rowPitch >= extent[0], CL_INVALID_VALUE, "the row pitch {} is less than a row of {} bytes", rowPitch,
          extent[0]);
  const uint64_t sliceSize = checkedOffset(0, extent[1], rowPitch);
  const uint64_t slicePitch = rectangle.slicePitch ? rectangle.slicePitch : sliceSize;
  require(slicePitch >= sliceSize, CL_INVALID_VALUE, "the slice pitch {} is less than a slice of {} bytes", slicePitch,
          sliceSize);

  const size_t* origin = rectangle.origin;
  const uint64_t slice = checkedOffset(base, origin[2], slicePitch);
  return {nullptr, checkedOffset(checkedOffset(slice, origin[1], rowPitch), origin[0], 1), rowPitch, slicePitch};
}

/// Visits the rows of a region in the order of their addresses.
class RowCursor {
 public:
  RowCursor(const Place& place, const Size3& extent)
      : place_(place), extent_(extent), start_(place.offset + (place.memory ? place.memory->offsetInStorage() : 0)) {}

  [[nodiscard]] ByteRange bounds() const { return {start_, start_ + (endOf(place_, extent_) - place_.offset)}; }
  [[nodiscard]] bool isAtEnd() const { return index_ == extent_[1] * extent_[2]; }
  [[nodiscard]] ByteRange row() const {
    const uint64_t begin = start_ + index_ / extent_[1] * place_.slicePitch + index_ % extent_[1] * place_.rowPitch;
    return {begin, begin + extent_[0]};
  }
  void advance() { ++index_; }

 private:
  Place place_;
  Size3 extent_;
  uint64_t start_;
  uint64_t index_ = 0;
};

}  // namespace

uint64_t checkedOffset(uint64_t base, uint64_t count, uint64_t step, cl_int code) {
  uint64_t result = 0;
  require(!__builtin_mul_overflow(count, step, &result) && !__builtin_add_overflow(base, result, &result), code,
          "a size or an offset overflows");
  return result;
}

Memory& bufferIn(const Context& context, cl_mem handle) {
  Memory& memory = unwrapIn(context, handle);
  require(memory.isBuffer(), CL_INVALID_MEM_OBJECT, "the memory object is not a buffer");
  return memory;
}

Memory& imageIn(const Context& context, cl_mem handle) {
  Memory& memory = unwrapIn(context, handle);
  require(memory.isImage(), CL_INVALID_MEM_OBJECT, "the memory object is not an image");
  return memory;
}

Place placeInBuffer(Memory& buffer, uint64_t offset, uint64_t size) {
  require(offset <= buffer.size() && size <= buffer.size() - offset, CL_INVALID_VALUE,
          "{} bytes from offset {} do not fit in a buffer of {} bytes", size, offset, buffer.size());
  return {&buffer, offset};
}

Size3 extentOf(const size_t* region) {
  requireGiven(region, "the region");
  require(region[0] > 0 && region[1] > 0 && region[2] > 0, CL_INVALID_VALUE, "the region is empty");
  return {region[0], region[1], region[2]};
}

Place placeInBuffer(Memory& buffer, const Rectangle& rectangle, const Size3& extent) {
  Place place = placeFrom(0, rectangle, extent);
  placeInBuffer(buffer, place.offset, endOf(place, extent) - place.offset);
  place.memory = &buffer;
  return place;
}

Place placeOnHost(const void* pointer, const Rectangle& rectangle, const Size3& extent) {
  requireGiven(pointer, "the host pointer");
  const Place place = placeFrom(Place::onHost(pointer).offset, rectangle, extent);
  endOf(place, extent);
  return place;
}

ImageRegion regionOfImage(Memory& image, const size_t* origin, const size_t* region) {
  requireGiven(origin, "the origin");
  Size3 extent = extentOf(region);
  Size3 start{origin[0], origin[1], origin[2]};
  if (image.type() == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
    std::swap(start[1], start[2]);
    std::swap(extent[1], extent[2]);
  }
  const ImageLayout& layout = image.image();
  for (size_t axis = 0; axis < 3; ++axis) {
    require(start[axis] < layout.size[axis] && extent[axis] <= layout.size[axis] - start[axis], CL_INVALID_VALUE,
            "the region reaches outside the image");
  }
  extent[0] *= layout.pixelSize;
  const uint64_t offset = start[0] * layout.pixelSize + start[1] * layout.rowPitch + start[2] * layout.slicePitch;
  return {{&image, offset, layout.rowPitch, layout.slicePitch}, extent};
}

void requireNoOverlap(const Place& source, const Place& target, const Size3& extent) {
  const auto storageOf = [](const Place& place) { return place.memory ? &place.memory->storage() : nullptr; };
  if (storageOf(source) != storageOf(target) || extent[0] == 0) return;
  RowCursor one(source, extent);
  RowCursor other(target, extent);
  if (!one.bounds().overlaps(other.bounds())) return;
  while (!one.isAtEnd() && !other.isAtEnd()) {
    require(!one.row().overlaps(other.row()), CL_MEM_COPY_OVERLAP, "the source and the target overlap");
    (one.row().begin < other.row().begin ? one : other).advance();
  }
}

ByteView checkedPattern(const void* pattern, size_t patternSize, uint64_t start, uint64_t size) {
  requireGiven(pattern, "the pattern");
  require(std::has_single_bit(patternSize) && patternSize <= sizeof(Fill::pattern), CL_INVALID_VALUE,
          "the pattern's size {} is not a power of two up to {}", patternSize, sizeof(Fill::pattern));
  require(start % patternSize == 0 && size % patternSize == 0, CL_INVALID_VALUE,
          "the start and the size must be multiples of the pattern's size");
  return {static_cast<const std::byte*>(pattern), patternSize};
}

}  // namespace tuff

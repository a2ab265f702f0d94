#include "backend-cpu/device/transfer.hpp"

#ifdef __x86_64__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstring>

#include "runtime/device/device.hpp"

namespace tuff::cpu {
namespace {

constexpr size_t lineSize = 64;

/// Shorter rows have too few whole lines to gain from streaming.
constexpr size_t leastStreamedSize = 512;

std::byte* startOf(const Location& location) {
  return location.allocation ? location.allocation->hostPointer() + location.offset
                             : reinterpret_cast<std::byte*>(location.offset);
}

/// A place in the strided bytes of a command.
struct Position {
  uint64_t column;
  uint64_t row;
  uint64_t slice;

  [[nodiscard]] uint64_t offsetIn(const Location& location) const {
    return slice * location.slicePitch + row * location.rowPitch + column;
  }
};

/// Calls `visit` with the position and size of each stretch of a row that lies in the part.
template <class Visit>
void forEachStretch(const Size3& extent, uint64_t first, uint64_t end, Stores stores, Visit visit) {
  Position position{first, 0, 0};
  if (first >= extent[0]) position = {first % extent[0], first / extent[0] % extent[1], first / extent[0] / extent[1]};
  while (first < end) {
    const uint64_t size = std::min(extent[0] - position.column, end - first);
    visit(position, size);
    first += size;
    position = position.row + 1 < extent[1] ? Position{0, position.row + 1, position.slice}
                                            : Position{0, 0, position.slice + 1};
  }
  if (stores == Stores::Cached) return;
#ifdef __x86_64__
  _mm_sfence();  // No other kind of fence is sure to order streaming stores.
#endif
}

void streamLine(std::byte* target, const std::byte* source) {
#ifdef __x86_64__
#pragma GCC unroll 4
  for (size_t offset = 0; offset < lineSize; offset += sizeof(__m128i))
    _mm_stream_si128(reinterpret_cast<__m128i*>(target + offset),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(source + offset)));
#else
  std::memcpy(target, source, lineSize);
#endif
}

/// Writes `size` bytes, taking those at each offset from `source + (offset & mask)`.
void stream(std::byte* target, const std::byte* source, size_t mask, size_t size) {
  size_t offset = -reinterpret_cast<uintptr_t>(target) % lineSize;
  std::memcpy(target, source, offset);
  for (; offset + lineSize <= size; offset += lineSize) streamLine(target + offset, source + (offset & mask));
  std::memcpy(target + offset, source + (offset & mask), size - offset);
}

/// Twice the longest pattern, so that a whole period starts at each of its phases.
constexpr size_t period = sizeof(Fill::pattern);
using Repeats = std::array<std::byte, 2 * period>;

Repeats repeat(const Fill& fill) {
  Repeats repeats;
  std::memcpy(repeats.data(), fill.pattern.data(), period);
  for (size_t size = fill.patternSize; size < repeats.size(); size *= 2)
    std::memcpy(repeats.data() + size, repeats.data(), size);
  return repeats;
}

void fillCached(std::byte* target, const Repeats& repeats, size_t size) {
  for (; size >= period; target += period, size -= period) std::memcpy(target, repeats.data(), period);
  std::memcpy(target, repeats.data(), size);
}

}  // namespace

void copyPart(const Copy& copy, uint64_t first, uint64_t end, Stores stores) {
  const std::byte* const sourceStart = startOf(copy.source);
  std::byte* const targetStart = startOf(copy.target);
  forEachStretch(copy.extent, first, end, stores, [&](const Position& position, size_t size) {
    const std::byte* const source = sourceStart + position.offsetIn(copy.source);
    std::byte* const target = targetStart + position.offsetIn(copy.target);
    if (source == target) return;
    if (stores == Stores::Streaming && size >= leastStreamedSize)
      stream(target, source, SIZE_MAX, size);
    else
      std::memmove(target, source, size);
  });
}

void fillPart(const Fill& fill, uint64_t first, uint64_t end, Stores stores) {
  const Repeats repeats = repeat(fill);
  const bool isOneByte = std::memcmp(repeats.data(), repeats.data() + 1, period) == 0;
  std::byte* const targetStart = startOf(fill.target);
  forEachStretch(fill.extent, first, end, stores, [&](const Position& position, size_t size) {
    std::byte* const target = targetStart + position.offsetIn(fill.target);
    if (isOneByte)  // The processor's own string instruction is as fast as streaming.
      std::memset(target, std::to_integer<int>(repeats[0]), size);
    else if (stores == Stores::Streaming && size >= leastStreamedSize)
      stream(target, repeats.data(), period - 1, size);
    else
      fillCached(target, repeats, size);
  });
}

}  // namespace tuff::cpu

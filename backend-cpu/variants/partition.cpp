#include "backend-cpu/variants/partition.hpp"

#include <algorithm>
#include <bit>

namespace tuff::cpu {
namespace {

constexpr uint64_t preferredGroupSize = 256;
constexpr uint64_t widestVector = 16;
/// Enough for threads that fall behind to be helped out.
constexpr uint64_t tilesPerThread = 32;
constexpr uint64_t maxTileSize = 16384;
constexpr uint64_t longRow = 65536;

/// Multiples of a vector win over somewhat larger divisors.
uint64_t bestDivisor(uint64_t size, uint64_t limit) {
  uint64_t best = 1;
  for (uint64_t divisor = std::min(size, limit); divisor > best / 4; --divisor) {
    if (size % divisor != 0) continue;
    if (divisor % widestVector == 0) return divisor;
    best = std::max(best, divisor);
  }
  return best;
}

}  // namespace

Size3 suggestLocalSize(const Size3& globalSize, bool mustDivide, unsigned threadCount) {
  const uint64_t share = product(globalSize) / threadCount;
  uint64_t room = std::clamp(share, widestVector, preferredGroupSize);
  Size3 localSize{};
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    localSize[dimension] = bestDivisor(globalSize[dimension], room);
    if (!mustDivide && localSize[dimension] < widestVector)
      localSize[dimension] = std::min(globalSize[dimension], std::bit_floor(room));
    room /= localSize[dimension];
  }
  return localSize;
}

Size3 typicalTile(const Size3& globalSize, unsigned threadCount) {
  Size3 tile = globalSize;
  uint64_t& outermost = tile[2] >= threadCount ? tile[2] : tile[1] >= threadCount ? tile[1] : tile[0];
  outermost = divideRoundingUp(outermost, threadCount);
  for (uint64_t& size : tile)
    if (size > preferredGroupSize) size = std::min(std::bit_floor(size), longRow);
  return tile;
}

Size3 cutIntoTiles(const Size3& globalSize, const Gang& gang, bool tall, unsigned threadCount) {
  const uint64_t itemCount = product(globalSize);
  uint64_t room = std::min(itemCount / (tilesPerThread * threadCount), maxTileSize);
  Size3 tile{1, 1, 1};
  tile[gang.laneDimension] = gang.width();
  tile[gang.rowDimension] = gang.rows;
  room /= gang.size();
  const auto grow = [&](unsigned dimension, uint64_t limit) {
    const uint64_t wanted = divideRoundingUp(globalSize[dimension], tile[dimension]);
    const uint64_t factor = std::max<uint64_t>(1, std::min({wanted, room, limit}));
    tile[dimension] *= factor;
    room /= factor;
  };
  if (tall) {
    grow(gang.laneDimension, widestVector / gang.width());
    grow(gang.rowDimension, preferredGroupSize / gang.rows);
  }
  for (const unsigned dimension : {gang.laneDimension, gang.rowDimension, gang.outerDimension()})
    grow(dimension, UINT64_MAX);
  return tile;
}

Geometry geometryOf(const Launch& launch, const Size3& localSize) {
  const NDRange& range = launch.range;
  Geometry geometry{range.offset, range.globalSize, localSize, {1, 1, 1}, range.dimensions, launch.dynamicLocalSize};
  for (unsigned dimension = 0; dimension < range.dimensions; ++dimension)
    geometry.groupCount[dimension] = (range.globalSize[dimension] - 1) / localSize[dimension] + 1;
  return geometry;
}

}  // namespace tuff::cpu

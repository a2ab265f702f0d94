#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cstring>
#include <random>
#include <set>

#include "backend-cpu/device/allocator.hpp"
#include "backend-cpu/device/transfer.hpp"
#include "support/error.hpp"

namespace tuff::cpu {
namespace {

constexpr size_t mebibyte = 1 << 20;

TEST_CASE("allocations are aligned and writable throughout") {
  Allocator allocator(16 * mebibyte);
  for (const size_t size : {size_t{1}, size_t{4097}, mebibyte - 1, mebibyte, 2 * mebibyte, 3 * mebibyte + 5}) {
    const auto allocation = allocator.allocate(size);
    CHECK(allocation->deviceAddress() % 128 == 0);
    std::memset(allocation->hostPointer(), 7, size);
    CHECK(allocation->hostPointer()[size - 1] == std::byte{7});
  }
}

TEST_CASE("successive large buffers start in different cache sets") {
  Allocator allocator(0);
  std::set<uint64_t> offsets;
  for (int count = 0; count < 8; ++count) offsets.insert(allocator.allocate(4 * mebibyte)->deviceAddress() % 4096);
  CHECK(offsets.size() == 8);
}

TEST_CASE("released pages are reused within the limit") {
  const auto isReused = [](size_t limit) {
    Allocator allocator(limit);
    std::memset(allocator.allocate(4 * mebibyte)->hostPointer(), 9, 4 * mebibyte);
    return allocator.allocate(4 * mebibyte)->hostPointer()[mebibyte] == std::byte{9};
  };
  CHECK(isReused(8 * mebibyte));
  CHECK_FALSE(isReused(2 * mebibyte));
}

TEST_CASE("an impossible allocation fails alone") {
  Allocator allocator(0);
  CHECK_THROWS_AS(allocator.allocate(uint64_t{1} << 60), Error);
  CHECK_THROWS_AS(allocator.allocate(UINT64_MAX), Error);
  CHECK(allocator.allocate(mebibyte)->hostPointer() != nullptr);
}

/// Random strided bytes in memory of their own.
struct Strided {
  Strided(const Size3& extent, std::mt19937& random) : start(random() % 70) {
    location.rowPitch = extent[0] + random() % 9;
    location.slicePitch = location.rowPitch * extent[1] + random() % 9;
    bytes.resize(start + location.slicePitch * extent[2] + 70);
    for (std::byte& byte : bytes) byte = static_cast<std::byte>(random());
    location.offset = reinterpret_cast<uintptr_t>(&bytes[start]);
  }
  [[nodiscard]] size_t indexOf(const Size3& extent, size_t number) const {
    const size_t row = number / extent[0];
    return start + row / extent[1] * location.slicePitch + row % extent[1] * location.rowPitch + number % extent[0];
  }

  size_t start;
  Location location;
  Bytes bytes;
};

TEST_CASE("a copy in two parts writes its bytes and no others") {
  const Stores stores = GENERATE(Stores::Cached, Stores::Streaming);
  std::mt19937 random(GENERATE(1, 11));
  for (int round = 0; round < 60; ++round) {
    const Size3 extent{1 + random() % 1500, 1 + random() % 3, 1 + random() % 3};
    const size_t count = extent[0] * extent[1] * extent[2];
    const Strided source(extent, random);
    Strided target(extent, random);
    Bytes expected = target.bytes;
    for (size_t number = 0; number < count; ++number)
      expected[target.indexOf(extent, number)] = source.bytes[source.indexOf(extent, number)];

    const size_t split = random() % count;
    copyPart({source.location, target.location, extent}, split, count, stores);
    copyPart({source.location, target.location, extent}, 0, split, stores);
    REQUIRE((target.bytes == expected));
  }
}

TEST_CASE("a fill in two parts keeps the pattern's phase at any alignment") {
  const Stores stores = GENERATE(Stores::Cached, Stores::Streaming);
  std::mt19937 random(GENERATE(2, 12));
  for (int round = 0; round < 64; ++round) {
    Fill fill{.patternSize = 1U << round % 8};
    for (std::byte& byte : fill.pattern) byte = static_cast<std::byte>(random());
    fill.extent = {roundUp(1 + random() % 1500, fill.patternSize), 1 + random() % 3, 1 + random() % 3};
    const size_t count = fill.extent[0] * fill.extent[1] * fill.extent[2];
    Strided target(fill.extent, random);
    fill.target = target.location;
    Bytes expected = target.bytes;
    for (size_t number = 0; number < count; ++number)
      expected[target.indexOf(fill.extent, number)] = fill.pattern[number % fill.patternSize];

    const size_t split = roundUp(random() % count, fill.patternSize);
    fillPart(fill, split, count, stores);
    fillPart(fill, 0, split, stores);
    REQUIRE((target.bytes == expected));
  }
}

}  // namespace
}  // namespace tuff::cpu

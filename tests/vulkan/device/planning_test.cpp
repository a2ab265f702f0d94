// What needs no device: cutting ranges, choosing local sizes, and the table of drivers.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <random>
#include <set>

#include "backend-vulkan/device/dispatches.hpp"
#include "backend-vulkan/device/known_drivers.hpp"

using namespace tuff;
using namespace tuff::vulkan;

namespace {

const Capabilities gpu{.computeUnits = 8,
                       .maxWorkGroupSize = 1024,
                       .maxWorkItemSizes = {1024, 1024, 64},
                       .preferredWorkGroupMultiple = 32};

}  // namespace

TEST_CASE("dispatches cover each work-item once, within the limits") {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): repeatable.
  const auto size = [&](unsigned limit) {
    return Size3{1 + random() % limit, 1 + random() % limit, 1 + random() % limit};
  };
  for (int round = 0; round < 100; ++round) {
    const NDRange range{.dimensions = 3, .globalSize = size(9), .localSize = size(4)};
    const DispatchLimits limits{size(3), product(range.localSize) + random() % 100, round % 2 == 0};
    std::multiset<Size3> items;
    Dispatches dispatches(range, limits);
    for (Dispatch dispatch; dispatches.next(dispatch);) {
      REQUIRE(product(dispatch.groupCount) * product(dispatch.localSize) <= limits.workItems);
      REQUIRE((limits.mayOverhang ||
               product(dispatch.extent) == product(dispatch.groupCount) * product(dispatch.localSize)));
      for (uint64_t number = 0; number < product(dispatch.extent); ++number) {
        Size3 id{number % dispatch.extent[0], number / dispatch.extent[0] % dispatch.extent[1],
                 number / dispatch.extent[0] / dispatch.extent[1]};
        for (size_t d = 0; d < 3; ++d) id[d] += dispatch.firstGroup[d] * range.localSize[d];
        items.insert(id);
      }
      for (size_t d = 0; d < 3; ++d) REQUIRE(dispatch.groupCount[d] <= limits.groupCount[d]);
    }
    REQUIRE(items.size() == product(range.globalSize));
    REQUIRE(std::set(items.begin(), items.end()).size() == items.size());
    REQUIRE(*items.rbegin() == Size3{range.globalSize[0] - 1, range.globalSize[1] - 1, range.globalSize[2] - 1});
  }
}

TEST_CASE("no dispatch has more invocations in a dimension than 32 bits can count") {
  Dispatches dispatches({.globalSize = {uint64_t{1} << 33, 1, 1}, .localSize = {1024, 1, 1}},
                        {.groupCount = {INT32_MAX, 1, 1}});
  uint64_t total = 0;
  for (Dispatch dispatch; dispatches.next(dispatch); total += dispatch.extent[0])
    CHECK(dispatch.extent[0] <= INT32_MAX);
  CHECK(total == uint64_t{1} << 33);
}

TEST_CASE("a chosen local size fills the lanes, and divides the range if it must") {
  const auto chosen = [](const Size3& global, bool mustDivide) {
    return chooseLocalSize({.dimensions = 3, .globalSize = global}, gpu, mustDivide);
  };
  CHECK(chosen({1'000'003, 1, 1}, false) == Size3{256, 1, 1});
  CHECK(chosen({1'000'003, 1, 1}, true) == Size3{1, 1, 1});
  CHECK(chosen({1'000'000, 1, 1}, true) == Size3{160, 1, 1});
  CHECK(chosen({1024, 1024, 1}, true) == Size3{32, 8, 1});
  CHECK(chosen({1, 1, 100'000}, false) == Size3{1, 1, 64});
  CHECK(chosen({512, 1, 1}, true) == Size3{64, 1, 1});
  for (const uint64_t small : {2, 7, 33}) CHECK(chosen({small, 1, 1}, false) == Size3{64, 1, 1});
}

TEST_CASE("drivers are told apart by their versions") {
  CHECK(factsAbout(VK_DRIVER_ID_MESA_LLVMPIPE, "Mesa 22.3.6 (LLVM 15.0.6)").fault != nullptr);
  CHECK_FALSE(factsAbout(VK_DRIVER_ID_MESA_LLVMPIPE, "Mesa 25.0.7-2~bpo12+1 (LLVM 15.0.6)").fusedMultiplyAdd);
  CHECK(factsAbout(VK_DRIVER_ID_MESA_LLVMPIPE, "Mesa 26.2.3 (LLVM 23.1.1)").fusedMultiplyAdd);
  CHECK_FALSE(factsAbout(VK_DRIVER_ID_MOLTENVK, "").exactDoubles);
}

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "backend-cpu/variants/contest.hpp"
#include "backend-cpu/variants/partition.hpp"
#include "backend-cpu/variants/variant_store.hpp"

using namespace tuff;
using namespace tuff::cpu;

namespace {

/// Plays a contest in which launch n takes the incumbent `cycle[n % size]` times 0.1 ms, and the challenger `ratio`
/// times that. The incumbent takes `handicap` times as long just after the challenger.
bool challengerWins(double ratio, const std::vector<double>& cycle, double handicap = 1) {
  Contest contest;
  bool wasChallenger = false;
  for (size_t launch = 0; launch < 1000; ++launch) {
    const bool isChallenger = contest.isChallengersTurn();
    const double time = 1e5 * cycle[launch % cycle.size()] * (isChallenger ? ratio : wasChallenger ? handicap : 1);
    if (const std::optional<bool> hasWon = contest.record(isChallenger, 1000, time)) return *hasWon;
    wasChallenger = isChallenger;
  }
  FAIL("the contest does not end");
  return false;
}

}  // namespace

TEST_CASE("a challenger must be clearly faster") {
  CHECK(challengerWins(0.9, {1}));
  CHECK_FALSE(challengerWins(0.99, {1}));
  CHECK_FALSE(challengerWins(3, {1}));
}

TEST_CASE("launches that alternate between short and long do not favour a slower challenger") {
  CHECK_FALSE(challengerWins(1.2, {1, 1.1}));
  CHECK_FALSE(challengerWins(1.2, {1.1, 1}));
}

TEST_CASE("launches that swell and shrink are compared over whole cycles") {
  std::vector<double> levels{0.5, 0.5, 0.5, 1, 2, 5, 14, 18, 6, 1, 0.5, 0.5};
  for (size_t phase = 0; phase < levels.size(); ++phase) {
    CAPTURE(phase);
    std::rotate(levels.begin(), levels.begin() + 1, levels.end());
    CHECK_FALSE(challengerWins(1.2, levels));
    CHECK(challengerWins(0.6, levels));
  }
}

TEST_CASE("a slower challenger gains nothing by leaving the caches cold") { CHECK_FALSE(challengerWins(1.2, {1}, 5)); }

TEST_CASE("a suggested local size divides the range and fills vectors where it can") {
  CHECK(suggestLocalSize({1 << 20, 1, 1}, true, 2) == Size3{256, 1, 1});
  CHECK(suggestLocalSize({1920, 1080, 1}, true, 2) == Size3{240, 1, 1});
  CHECK(suggestLocalSize({32, 1000, 1}, true, 2) == Size3{32, 8, 1});
  CHECK(suggestLocalSize({100003, 1, 1}, true, 2) == Size3{1, 1, 1});
  CHECK(suggestLocalSize({100003, 1, 1}, false, 2) == Size3{256, 1, 1});
}

TEST_CASE("tiles hold whole gangs and leave work for every thread") {
  const Gang gang{16, 4, 2};
  const bool tall = GENERATE(false, true);
  const Size3 range = GENERATE(Size3{1000, 1000, 1}, Size3{100003, 1, 1}, Size3{70, 50, 90});
  const Size3 tile = cutIntoTiles(range, gang, tall, 8);
  CHECK(tile[0] % gang.width() == 0);
  CHECK(tile[1] % gang.rows == 0);
  CHECK(product(range) / product(tile) >= 8);
}

TEST_CASE("a variant serves only the launches that meet its assumptions") {
  const std::array<uint32_t, 2> words{5, 6};
  const ByteView arguments = std::as_bytes(std::span(words));
  const Assumptions facts{.localSize = {64, 1, 1}, .hasSmallIds = true, .distinctArguments = 0b011};
  CHECK(holds({}, facts, arguments));
  CHECK(holds({.localSize = {64, 1, 1}, .hasSmallIds = true, .distinctArguments = 0b001, .knownFields = {{4, 4, 6}}},
              facts, arguments));
  CHECK_FALSE(holds({.localSize = {32, 1, 1}}, facts, arguments));
  CHECK_FALSE(holds({.hasSmallIds = true}, {}, arguments));
  CHECK_FALSE(holds({.distinctArguments = 0b100}, facts, arguments));
  CHECK_FALSE(holds({.knownFields = {{0, 4, 6}}}, facts, arguments));
}

TEST_CASE("a range with a smaller last group has no known local size") {
  const KernelInfo kernel{.observesWorkGroups = true};
  CHECK(factsOf({.range = {.globalSize = {128, 1, 1}, .localSize = {64, 1, 1}}}, kernel).localSize == Size3{64, 1, 1});
  CHECK(factsOf({.range = {.globalSize = {100, 1, 1}, .localSize = {64, 1, 1}}}, kernel).localSize == Size3{});
  CHECK_FALSE(factsOf({.range = {.offset = {1U << 31, 0, 0}}}, kernel).hasSmallIds);
}

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

#include "tests/builtins/reference/scalar_type.hpp"

namespace tuff::test {
namespace {

/// One work-item's view of its sub-group.
struct Lane {
  int id = 0;
  int fullSize = 0;
  std::span<const cl_int> values;  ///< One for each work-item that the sub-group has.

  [[nodiscard]] int size() const { return int(values.size()); }
  /// Whether a work-item takes the branch around the non-uniform functions.
  [[nodiscard]] bool isActive(int lane) const { return values[lane] % 3 != 0; }

  /// Folds the values of the lanes from `first` up to `end`.
  template <class Operation>
  [[nodiscard]] int fold(int first, int end, int result, Operation operation, bool onlyActive = true) const {
    for (int lane = first; lane < std::min(end, size()); ++lane)
      if (!onlyActive || isActive(lane)) result = int(operation(unsigned(result), unsigned(values[lane])));
    return result;
  }
  [[nodiscard]] uint64_t ballot() const {
    uint64_t lanes = 0;
    for (int lane = 0; lane < size(); ++lane) lanes |= uint64_t(isActive(lane)) << lane;
    return lanes;
  }
};

struct Case {
  std::string text;  ///< In the work-item's value x and its sub-group local id i.
  std::function<int(const Lane&)> expected;
};

/// Work-groups of 2 x 37 work-items, so that the last sub-group of each is partial.
void checkSubGroups(const TestDevice& device, bool onlyActive, const std::vector<Case>& cases) {
  constexpr size_t groupSize = 74;
  constexpr size_t count = 2 * groupSize;
  std::string body;
  for (size_t index = 0; index < cases.size(); ++index)
    body += fmt::format("out[{}] = {};\n", index, cases[index].text);
  const auto values = randomValues<cl_int>(count, 1, 1000);
  std::vector<cl_int> results(count * cases.size());
  std::vector<cl_int> fullSize(1);
  device
      .build(fmt::format(R"(
        kernel void k(global int* out, global int* fullSize, global const int* values) {{
          const int x = values[get_global_linear_id()], i = get_sub_group_local_id();
          *fullSize = get_max_sub_group_size();
          out += {} * get_global_linear_id();
          if ({}) {{ {} }}
        }})",
                         cases.size(), onlyActive ? "x % 3 != 0" : "true", body),
             "-cl-std=CL3.0")
      .run("k", {.global = {2, groupSize}, .local = {2, groupSize / 2}}, results, fullSize, values);

  for (size_t index = 0; index < cases.size(); ++index) {
    std::vector<cl_int> actual;
    std::vector<cl_int> expected;
    for (size_t item = 0; item < count; ++item) {
      const int id = int(item % groupSize % fullSize[0]);
      const size_t size = std::min<size_t>(fullSize[0], groupSize - (item - id) % groupSize);
      const Lane lane{id, fullSize[0], std::span(values).subspan(item - id, size)};
      if (onlyActive && !lane.isActive(id)) continue;
      actual.push_back(results[item * cases.size() + index]);
      expected.push_back(cases[index].expected(lane));
    }
    CAPTURE(cases[index].text);
    CHECK(actual == expected);
  }
}

constexpr auto least = [](unsigned x, unsigned y) { return std::min(x, y); };

TEST_CASE("sub-groups slice the work-group, and their collectives cover a partial one") {
  const TestDevice device = GENERATE(everyDevice());
  if (!device.isCpu() && !device.has("cl_khr_subgroup_rotate")) return;
  checkSubGroups(
      device, false,
      {{"i", [](const Lane& l) { return l.id; }},
       {"get_sub_group_size()", [](const Lane& l) { return l.size(); }},
       {"get_num_sub_groups()", [](const Lane& l) { return (74 + l.fullSize - 1) / l.fullSize; }},
       {"get_local_linear_id() - get_sub_group_id() * get_max_sub_group_size()", [](const Lane& l) { return l.id; }},
       {"sub_group_broadcast((long2)(0, x), 1).y", [](const Lane& l) { return l.values[1]; }},
       {"sub_group_shuffle_xor((float)x, 1)", [](const Lane& l) { return l.values[l.id ^ 1]; }},
       {"sub_group_shuffle((short)x, i / 2)", [](const Lane& l) { return l.values[l.id / 2]; }},
       {"sub_group_shuffle_up(x, i > 0)", [](const Lane& l) { return l.values[std::max(l.id - 1, 0)]; }},
       {"sub_group_shuffle_down(x, i == 0)", [](const Lane& l) { return l.values[std::max(l.id, 1)]; }},
       {"sub_group_clustered_rotate(x, 3, 2)", [](const Lane& l) { return l.values[l.id ^ 1]; }},
       {"sub_group_reduce_add(x)", [](const Lane& l) { return l.fold(0, 64, 0, std::plus(), false); }},
       {"sub_group_scan_inclusive_add((float)x)",
        [](const Lane& l) { return l.fold(0, l.id + 1, 0, std::plus(), false); }},
       {"sub_group_scan_exclusive_min((uint)x)", [](const Lane& l) { return l.fold(0, l.id, -1, least, false); }},
       {"!!sub_group_all(x > 40)", [](const Lane& l) { return std::ranges::min(l.values) > 40; }},
       {"!!sub_group_any(x > 960)", [](const Lane& l) { return std::ranges::max(l.values) > 960; }},
       {"get_sub_group_lt_mask().x", [](const Lane& l) { return int((1ULL << l.id) - 1); }},
       {"sub_group_ballot_bit_count(get_sub_group_gt_mask())", [](const Lane& l) { return l.fullSize - 1 - l.id; }}});
}

TEST_CASE("a sub-group function before a break or a return sees only those that leave the loop together") {
  const TestDevice device = GENERATE(everyDevice());
  if (!device.has("__opencl_c_subgroups")) SKIP("no sub-groups");
  std::vector<cl_int> sums(8);
  device
      .build(R"(
    int sumOfLike(int key, int value) {
      while (true)
        if (key == sub_group_broadcast_first(key)) return sub_group_non_uniform_reduce_add(value);
    }
    kernel void k(global int* sums) {
      int i = get_global_id(0);
      sums[i] = sumOfLike(i % 2, i);
      for (int turn = 0; turn < 4; ++turn)
        if (turn == i / 3) {
          while (sums[4 + i] == 0) sums[4 + i] = sub_group_non_uniform_reduce_add(1);
          break;
        }
    })",
             "-cl-std=CL3.0")
      .run("k", {.global = {4}, .local = {4}}, sums);
  CHECK(sums == std::vector<cl_int>{2, 4, 2, 4, 3, 3, 3, 1});
}

TEST_CASE("a sub-group's barrier does not concern the other sub-groups") {
  const TestDevice device = GENERATE(everyDevice());
  if (!device.has("__opencl_c_subgroups")) SKIP("no sub-groups");
  std::vector<cl_int> count(1);
  device
      .build(R"(
    kernel void k(global int* count) {
      for (uint turn = get_sub_group_id(); turn < 4; ++turn) {
        sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
        if (get_local_id(0) == 0) ++*count;
      }
    })")
      .run("k", {.global = {128}, .local = {128}}, count);
  CHECK(count[0] == 4);
}

TEST_CASE("the non-uniform sub-group functions see only the work-items that reach them") {
  const TestDevice device = GENERATE(everyDevice());
  if (!device.isCpu() && !device.has("cl_khr_subgroup_clustered_reduce")) return;
  const auto first = [](const Lane& l) { return std::countr_zero(l.ballot()); };
  checkSubGroups(
      device, true,
      {{"sub_group_ballot(1).x", [](const Lane& l) { return int(l.ballot()); }},
       {"!!sub_group_elect()", [=](const Lane& l) { return l.id == first(l); }},
       {"sub_group_broadcast_first(x)", [=](const Lane& l) { return l.values[first(l)]; }},
       {"sub_group_ballot_find_lsb(sub_group_ballot(1))", first},
       {"sub_group_ballot_find_msb(sub_group_ballot(1))", [](const Lane& l) { return std::bit_width(l.ballot()) - 1; }},
       {"sub_group_ballot_exclusive_scan(sub_group_ballot(1))",
        [](const Lane& l) { return std::popcount(l.ballot() & ((1ULL << l.id) - 1)); }},
       {"!!sub_group_inverse_ballot((uint4)0x55555555)", [](const Lane& l) { return l.id % 2 == 0; }},
       {"!!sub_group_non_uniform_all_equal(x % 3 != 0)", [](const Lane&) { return 1; }},
       {"!!sub_group_non_uniform_all_equal(i)", [](const Lane& l) { return std::has_single_bit(l.ballot()); }},
       {"sub_group_non_uniform_reduce_mul(x)", [](const Lane& l) { return l.fold(0, 64, 1, std::multiplies()); }},
       {"sub_group_non_uniform_scan_exclusive_and(x)",
        [](const Lane& l) { return l.fold(0, l.id, -1, std::bit_and()); }},
       {"!!sub_group_non_uniform_scan_inclusive_logical_xor(x & 1)",
        [](const Lane& l) { return l.fold(0, l.id + 1, 0, std::bit_xor()) & 1; }},
       {"sub_group_clustered_reduce_or(x, 4)",
        [](const Lane& l) { return l.fold(l.id / 4 * 4, l.id / 4 * 4 + 4, 0, std::bit_or()); }}});
}

}  // namespace
}  // namespace tuff::test

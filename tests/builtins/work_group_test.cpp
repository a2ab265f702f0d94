// Work-item functions and work-group collectives.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "tests/builtins/reference/scalar_type.hpp"

namespace tuff::test {
namespace {

TEST_CASE("work-item functions take any dimension, known only at run time") {
  const TestDevice device = GENERATE(everyDevice());
  std::vector<cl_ulong> answers(5 * 8);
  device
      .build(R"(
        kernel void k(global ulong8* out, uint count) {
          if (get_global_linear_id() != 5 * 7 + 6 || get_local_linear_id() != 1 * 4 + 1) return;
          for (uint d = 0; d < count; ++d)
            out[d] = (ulong8)(get_global_id(d), get_global_size(d), get_global_offset(d), get_local_id(d),
                              get_local_size(d), get_group_id(d), get_num_groups(d), get_enqueued_local_size(d));
          out[count] = get_work_dim();
        })",
             "-cl-std=CL3.0")
      .run("k", {.global = {12, 6}, .local = {4, 2}, .offset = {100, 200}}, answers, cl_uint(4));
  CHECK(answers == std::vector<cl_ulong>{105, 12, 100, 1, 4, 1, 3, 4,  //
                                         203, 6,  200, 1, 2, 1, 3, 2,  //
                                         0,   1,  0,   0, 1, 0, 1, 1,  //
                                         0,   1,  0,   0, 1, 0, 1, 1,  //
                                         2,   2,  2,   2, 2, 2, 2, 2});
}

constexpr const char* collectivesSource = R"(
  kernel void k(global T* out, global const T* in) {
    const T value = in[get_global_linear_id()];
    out += 9 * get_global_linear_id();
    out[0] = work_group_scan_exclusive_add(value);
    out[1] = work_group_scan_inclusive_add(value);
    out[2] = work_group_reduce_add(value);
    out[3] = work_group_scan_exclusive_min(value);
    out[4] = work_group_scan_inclusive_min(value);
    out[5] = work_group_reduce_min(value);
    out[6] = work_group_scan_exclusive_max(value);
    out[7] = work_group_scan_inclusive_max(value);
    out[8] = work_group_reduce_max(value);
  })";

/// What `collectivesSource` gives for one group.
Numbers collectivesOf(const ScalarType& type, std::span<const Number> values) {
  const std::pair<Number, std::function<Number(Number, Number)>> operations[] = {
      {0, [&](Number x, Number y) { return type.isFloat() ? x + y : type.wrap(__int128(x) + __int128(y)); }},
      {type.isFloat() ? INFINITY : type.greatest(), fminl},
      {type.isFloat() ? -INFINITY : type.least(), fmaxl}};
  Numbers results(9 * values.size());
  size_t column = 0;
  for (const auto& [identity, combine] : operations) {
    const Number total = std::accumulate(values.begin(), values.end(), identity, combine);
    Number before = identity;
    for (size_t index = 0; index < values.size(); ++index) {
      results[9 * index + column] = before;
      results[9 * index + column + 1] = before = combine(before, values[index]);
      results[9 * index + column + 2] = total;
    }
    column += 3;
  }
  return results;
}

TEST_CASE("reductions and scans are right for groups of any size") {
  const TestDevice device = GENERATE(everyDevice());
  const ScalarType type = GENERATE(intType, ulongType, floatType);
  const TestProgram program = device.build(declareAsT(type) + collectivesSource, "-cl-std=CL3.0");
  for (const std::vector<size_t>& local : {std::vector<size_t>{1, 1}, {13, 1}, {16, 16}, {100, 7}}) {
    const size_t size = local[0] * local[1];
    if (size > device.info<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE)) continue;
    Numbers values;
    for (const int value : randomValues<int>(2 * size, -1000, 1000))
      values.push_back(type.isFloat() ? value : type.wrap(value));
    auto results = type.encode(Numbers(9 * values.size()));
    program.run("k", {.global = {local[0], 2 * local[1]}, .local = local}, results, type.encode(values));

    Numbers expected = collectivesOf(type, std::span(values).first(size));
    std::ranges::copy(collectivesOf(type, std::span(values).last(size)), std::back_inserter(expected));
    CAPTURE(type.name, local);
    CHECK(type.decode(results) == expected);
  }
}

TEST_CASE("broadcasts and votes reach the whole group") {
  const TestDevice device = GENERATE(everyDevice());
  std::vector<cl_int> answers(5 * 4 * 3);
  device
      .build(R"(
        kernel void k(global int* out) {
          const int id = get_local_linear_id();
          out[id] = work_group_broadcast(id, 2, 3, 1) + 100 * work_group_any(id == 17) + 200 * work_group_any(id < 0) +
                    400 * work_group_all(id + 1) + 800 * work_group_all(id != 59);
        })",
             "-cl-std=CL3.0")
      .run("k", {.global = {5, 4, 3}, .local = {5, 4, 3}}, answers);
  CHECK(answers == std::vector(answers.size(), 2 + 3 * 5 + 1 * 20 + 100 + 400));
}

}  // namespace
}  // namespace tuff::test

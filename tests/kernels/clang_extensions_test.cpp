// Clang's attributes and built-in functions, which programs from C bring along.
#include <catch2/catch_template_test_macros.hpp>
#include <limits>

#include "tests/support/test_device.hpp"

namespace tuff::test {
namespace {

TEST_CASE("variables have the alignment that they ask for") {
  const TestDevice device = cpuDevice();
  std::vector<cl_ulong> addresses(4 * 5);
  device
      .build(R"(
        #define ALIGNED __attribute__((aligned(4096)))
        global char before = 1, inProgram[3] __attribute__((aligned(16384)));
        constant char table[3] ALIGNED = {1, 2, 3};
        kernel void k(global ulong4* addresses) {
          local char first[3], inGroup[3] __attribute__((aligned(16384)));
          char own[3] ALIGNED;
          first[0] = before;
          addresses[get_global_id(0)] = (ulong4)((ulong)inProgram, (ulong)table, (ulong)own, (ulong)inGroup);
        })",
             "-cl-std=CL3.0")
      .run("k", {.global = {5}}, addresses);
  for (size_t index = 0; index < addresses.size(); ++index) {
    CAPTURE(index);
    CHECK(addresses[index] % (index % 4 == 0 || index % 4 == 3 ? 16384 : 4096) == 0);
  }
}

TEMPLATE_TEST_CASE("arithmetic reports its overflow", "", cl_char, cl_ushort, cl_int, cl_long, cl_ulong) {
  using Limits = std::numeric_limits<TestType>;
  const TestDevice device = GENERATE(everyDevice());
  const TestType root = TestType{1} << (4 * sizeof(TestType));
  std::vector<TestType> values{Limits::min(), TestType(Limits::min() + 1), TestType(Limits::max() - 1), Limits::max()};
  for (const TestType value : {TestType{0}, TestType{1}, TestType{2}, TestType(root / 2), TestType(root - 1), root})
    values.insert(values.end(), {value, TestType(-value)});
  std::vector<TestType> expected;
  for (const TestType left : values) {
    for (const TestType right : values) {
      TestType results[6];
      results[0] = __builtin_add_overflow(left, right, &results[1]);
      results[2] = __builtin_sub_overflow(left, right, &results[3]);
      results[4] = __builtin_mul_overflow(left, right, &results[5]);
      expected.insert(expected.end(), results, results + 6);
    }
  }
  const std::string type = sizeof(TestType) == 1   ? "char"
                           : sizeof(TestType) == 2 ? "short"
                           : sizeof(TestType) == 4 ? "int"
                                                   : "long";
  std::vector<TestType> results(expected.size());
  device
      .build(R"(
        kernel void k(global T* out, global const T* values) {
          const T left = values[get_global_id(1)], right = values[get_global_id(0)];
          __builtin_prefetch(&left);
          out += 6 * (get_global_id(1) * get_global_size(0) + get_global_id(0));
          out[0] = __builtin_add_overflow(left, right, &out[1]);
          out[2] = __builtin_sub_overflow(left, right, &out[3]);
          out[4] = __builtin_mul_overflow(left, right, &out[5]);
        })",
             (Limits::is_signed ? "-DT=" : "-DT=u") + type)
      .run("k", {.global = {values.size(), values.size()}}, results, std::as_const(values));
  CHECK(results == expected);
}

}  // namespace
}  // namespace tuff::test

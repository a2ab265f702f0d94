// Builtins that move data: vector loads and stores, shuffles, async copies and casts of generic pointers.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "tests/builtins/reference/scalar_type.hpp"

namespace tuff::test {
namespace {

Numbers countTo(size_t count) {
  Numbers values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

TEST_CASE("vloadn and vstoren need only the alignment of a component, and touch nothing else") {
  const TestDevice device = GENERATE(everyDevice());
  const auto [type, width] =
      GENERATE(table<ScalarType, size_t>({{ucharType, 3}, {shortType, 8}, {floatType, 4}, {longType, 16}}));
  constexpr size_t items = 7;
  const Numbers input = countTo(items * width + 4);
  auto output = type.encode(Numbers(input.size(), 0));
  device
      .build(declareAsT(type) + fmt::format(R"(
        kernel void k(global T* out, constant T* in) {{
          T scratch[{0} + 1];
          vstore{0}(vload{0}(get_global_id(0), in + 1), 0, scratch + 1);
          vstore{0}(vload{0}(0, scratch + 1), get_global_id(0), out + 3);
        }})",
                                            width))
      .run("k", {.global = {items}}, output, type.encode(input));
  Numbers expected(input.size(), 0);
  std::copy_n(input.begin() + 1, items * width, expected.begin() + 3);
  CHECK(type.decode(output) == expected);
}

TEST_CASE("the aligned half loads and stores give three components the room of four") {
  const TestDevice device = GENERATE(everyDevice());
  auto packed = halfType.encode(Numbers(8, -1));
  auto padded = packed;
  device
      .build(R"(
        kernel void k(global half* packed, global half* padded, global const half* in) {
          const size_t i = get_global_id(0);
          vstore_half3(vloada_half3(i, in), i, packed);
          vstorea_half3_rtz(vload_half3(i, in), i, padded);
        })")
      .run("k", {.global = {2}}, packed, padded, halfType.encode(countTo(8)));
  CHECK(halfType.decode(packed) == Numbers{0, 1, 2, 4, 5, 6, -1, -1});
  CHECK(halfType.decode(padded) == Numbers{0, 1, 2, -1, 3, 4, 5, -1});
}

TEST_CASE("shuffles use only the low bits of the mask") {
  const TestDevice device = GENERATE(everyDevice());
  const auto masks = randomValues<cl_uint>(8 * 20);
  std::vector<cl_float> narrowed(masks.size());
  std::vector<cl_float> widened(masks.size());
  device
      .build(R"(
        kernel void k(global float8* narrowed, global float8* widened, global const uint8* masks, global float16* in) {
          const size_t i = get_global_id(0);
          narrowed[i] = shuffle2(in[0], in[1], masks[i]);
          widened[i] = shuffle(in[0].s01, masks[i]);
        })")
      .run("k", {.global = {20}}, narrowed, widened, masks, floatType.encode(countTo(32)));
  CHECK(std::ranges::equal(narrowed, masks, {}, {}, [](cl_uint mask) { return cl_float(mask % 32); }));
  CHECK(std::ranges::equal(widened, masks, {}, {}, [](cl_uint mask) { return cl_float(mask % 2); }));
}

TEST_CASE("async copies gather and scatter elements of any size") {
  const TestDevice device = GENERATE(everyDevice());
  const auto [type, size] = GENERATE(table<std::string, size_t>(
      {{"char", 1}, {"uchar2", 2}, {"float", 4}, {"short3", 8}, {"int3", 16}, {"float16", 64}, {"long16", 128}}));
  constexpr size_t count = 37;
  const auto input = randomValues<cl_uchar>(2 * count * size);
  std::vector<cl_uchar> output(3 * count * size);
  device
      .build(R"(
        kernel void k(global T* out, global const T* in, local T* staged, uint count) {
          prefetch(in, count);
          event_t event = async_work_group_strided_copy(staged, in, count, 2, 0);
          wait_group_events(1, &event);
          event = async_work_group_strided_copy(out, staged, count, 3, 0);
          event = async_work_group_copy(out + 1, staged + 5, 1, event);
          wait_group_events(1, &event);
        })",
             "-DT=" + type)
      .run("k", {.global = {3, 4}, .local = {3, 4}}, output, input, Local{count * size}, cl_uint(count));
  std::vector<cl_uchar> expected(output.size());
  for (size_t index = 0; index < count; ++index)
    std::copy_n(&input[2 * index * size], size, &expected[3 * index * size]);
  std::copy_n(&input[10 * size], size, &expected[size]);
  CHECK(output == expected);
}

TEST_CASE("a generic pointer knows its address space") {
  const TestDevice device = GENERATE(everyDevice());
  std::vector<cl_int> answers(3 * 4);
  device
      .build(R"(
        kernel void k(global int4* out, global int* inGlobal) {
          local int inLocal;
          int inPrivate = 3;
          inLocal = 2;
          barrier(CLK_LOCAL_MEM_FENCE);
          const size_t i = get_global_id(0);
          int* p = i == 0 ? (int*)inGlobal : i == 1 ? (int*)&inLocal : (int*)&inPrivate;
          out[i] = (int4)(to_global(p) ? *to_global(p) : 0, to_local(p) ? *to_local(p) : 0,
                          to_private(p) ? *to_private(p) : 0, get_fence(p) == CLK_LOCAL_MEM_FENCE);
        })",
             "-cl-std=CL3.0")
      .run("k", {.global = {3}}, answers, std::vector<cl_int>{1});
  CHECK(answers == std::vector{1, 0, 0, 0, 0, 2, 0, 1, 0, 0, 3, 0});
}

TEST_CASE("a pointer just past an array is in the array's address space") {
  const TestDevice device = GENERATE(everyDevice());
  std::vector<cl_int> answers(64);
  device
      .build(R"(
        kernel void k(global int* out, int length) {
          local int inLocal[32];
          int inPrivate[32];
          const size_t i = get_global_id(0);
          int* end = (i % 3 == 1 ? (int*)inLocal : (int*)inPrivate) + length;
          out[i] = !to_global(end) && (i % 3 == 1 ? to_local(end) != 0 : to_private(end) != 0);
        })",
             "-cl-std=CL3.0")
      .run("k", {.global = {64}, .local = {16}}, answers, 32);
  CHECK(answers == std::vector(64, 1));
}

}  // namespace
}  // namespace tuff::test

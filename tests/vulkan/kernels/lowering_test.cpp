// Kernels that take the rarer paths of the Vulkan back end. Every device must agree on them.
#include <fmt/core.h>
#include <algorithm>

#include <cmath>
#include <numeric>

#include "tests/support/test_device.hpp"

using namespace tuff::test;

namespace {

template <class T>
std::vector<T> tabulate(size_t count, auto element) {
  std::vector<T> values;
  values.reserve(count);
  for (size_t index = 0; index < count; ++index) values.push_back(T(element(index)));
  return values;
}

TEST_CASE("hundreds of branches may each depend on the one before") {
  const TestDevice device = GENERATE(everyDevice());
  const std::string step =
      GENERATE("if (in[{0}] == id) *out = {0}; else ", "if (in[{0}] == id) {{ *out = {0}; return; }}");
  std::vector<cl_int> descending(120);
  std::iota(descending.rbegin(), descending.rend(), 0);
  std::string source =
      "kernel void k(global int* out, global const int* in, int turns) { int id = get_global_id(0); out += id;"
      "for (int turn = 0; turn < turns; ++turn) {";
  for (size_t index = 0; index < descending.size(); ++index) source += fmt::format(fmt::runtime(step), index);
  CHECK(device.run<cl_int>(source + "*out = -1; } }", {.global = {120}}, descending, 2) == descending);
}

TEST_CASE("a constant array has the alignment that it asks for") {
  const TestDevice device = GENERATE(everyDevice());
  CHECK(device.run<cl_ulong>(R"(
    constant int table[2] __attribute__((aligned(4096))) = {1, 2};
    kernel void k(global ulong* out, ulong mask, int i) { *out = ((ulong)table & mask) + table[i]; })",
                             {}, cl_ulong{4095}, 1)[0] == 2);
}

}  // namespace

TEST_CASE("a launch may have more groups than one dispatch") {
  const TestDevice device = GENERATE(everyDevice());
  constexpr size_t groups = 70'000;
  const auto ids = device.run<cl_uint>(
      "kernel void k(global uint* out) { out[get_global_id(1)] = get_group_id(1) + get_num_groups(1); }",
      {.global = {1, groups}, .local = {1, 1}});
  CHECK((ids == tabulate<cl_uint>(groups, [](size_t group) { return group + groups; })));
}

TEST_CASE("ids beyond 32 bits are exact") {
  const TestDevice device = GENERATE(everyDevice());
  const size_t offset = GENERATE((size_t{1} << 31) - 50, (size_t{1} << 32) - 50, size_t{5} << 40);
  const auto ids = device.run<cl_ulong>(
      "kernel void k(global ulong* out) { out[get_global_id(0) - get_global_offset(0)] = get_global_id(0); }",
      {.global = {101}, .offset = {offset}});
  CHECK(ids == tabulate<cl_ulong>(101, [&](size_t index) { return offset + index; }));
}

TEST_CASE("arguments may be larger than the push constants") {
  const TestDevice device = GENERATE(everyDevice());
  std::array<cl_ushort, 401> table{};
  std::iota(table.begin(), table.end(), 1000);
  const auto values = device.run<cl_uint>(R"(
    typedef struct { ushort values[401]; } Table;
    kernel void k(global uint* out, Table table, char last) { out[get_global_id(0)] = table.values[get_global_id(0)] + last; })",
                                          {.global = {401}}, table, cl_char{-7});
  CHECK(values == tabulate<cl_uint>(401, [](size_t index) { return index + 993; }));
}

TEST_CASE("large private arrays are each work-item's own") {
  const TestDevice device = GENERATE(everyDevice());
  const auto values = device.run<cl_uint>(R"(
    kernel void k(global uint* out, uint step) {
      uint table[40000], id = get_global_id(1) * get_global_size(0) + get_global_id(0);
      for (uint j = 0; j < 40000; j += step) table[j] = id + j;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[id] = table[id % 40 * step];
    })",
                                          {.global = {64, 30}, .local = {8, 2}}, 1000U);
  CHECK(values == tabulate<cl_uint>(64 * 30, [](size_t id) { return id + id % 40 * 1000; }));
}

TEST_CASE("local memory takes bytes, words and atomics side by side") {
  const TestDevice device = GENERATE(everyDevice());
  const auto values = device.run<cl_uint>(R"(
    kernel void k(global uint* out, local uchar* bytes) {
      uint id = get_local_id(0);
      bytes[id] = id;
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_add((local uint*)bytes + id / 4, 1);
      barrier(CLK_LOCAL_MEM_FENCE);
      out[id] = ((local ushort*)bytes)[id / 2];
    })",
                                          {.global = {64}, .local = {64}}, Local{64});
  CHECK(values == tabulate<cl_uint>(64, [](size_t id) { return id / 2 * 2 * 257 + 256 + (id % 4 < 2 ? 4 : 0); }));
}

TEST_CASE("one pointer may reach local arguments and local variables") {
  const TestDevice device = GENERATE(everyDevice());
  const auto values = device.run<cl_uint>(R"(
    kernel void k(global uint* out, local uint* first, local uint* apart, local uint* second) {
      local uint own[5];
      local uint* choices[] = {first, second, own};
      uint id = get_local_id(0);
      choices[id % 3][id / 3] = id;
      apart[id] = 100;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[id] = first[id % 5] + second[id % 5] + own[id % 5] + apart[14 - id];
    })",
                                          {.global = {15}, .local = {15}}, Local{20}, Local{60}, Local{20});
  CHECK(values == tabulate<cl_uint>(15, [](size_t id) { return id % 5 * 9 + 103; }));
}

TEST_CASE("division is accurate for the largest divisors") {
  const TestDevice device = GENERATE(everyDevice());
  const std::vector<float> divisors{0x1.8p127F, -0x1.fffffep127F, 0x1p97F, 0x1.4p-120F, 3};
  const auto quotients = device.run<float>(
      "kernel void k(global float* out, global float* d) { uint i = get_global_id(0); out[i] = d[i + 5] / d[i]; }",
      {.global = {5}}, tabulate<float>(10, [&](size_t i) { return divisors[i % 5] * (i < 5 ? 1 : 0.75); }));
  for (const float quotient : quotients) CHECK(std::abs(quotient - 0.75) <= 3 * 0x1p-24);
}

TEST_CASE("a conversion and its inverse do not cancel") {
  const TestDevice device = GENERATE(everyDevice());
  const auto values = device.run<cl_uint>(R"(
    kernel void k(global uint* out, uint whole, float real) {
      ushort bits;
      vstore_half(real, 0, (private half*)&bits);
      out[0] = (uint)(float)whole;
      out[1] = vload_half(0, (private half*)&bits);
    })",
                                          {.global = {2}}, 16'777'217U, 2049.0F);
  CHECK(values == std::vector<cl_uint>{16'777'216, 2048});
}

TEST_CASE("the two bytes of a short can be swapped") {
  const TestDevice device = GENERATE(everyDevice());
  const auto swapped = device.run<cl_ushort>("kernel void k(global uchar2* out, global uchar2* in) { *out = in->yx; }",
                                             {}, std::vector<cl_ushort>{0x1234});
  CHECK(swapped[0] == 0x3412);
}

TEST_CASE("adding zero clears the sign of zero") {
  const TestDevice device = GENERATE(everyDevice());
  CHECK(device.run<cl_uint>("kernel void k(global float* out, float x) { *out = x + 0.0f; }", {}, -0.0F)[0] == 0);
  CHECK(device.run<cl_uint>("kernel void k(global float* out, float x, float y) { *out = x * y + 0.0f; }", {}, -0.0F,
                            1.0F)[0] == 0);
}

TEST_CASE("zero minus zero is plus zero, and zero over zero is no number") {
  const TestDevice device = GENERATE(everyDevice());
  CHECK(device.run<cl_uint>("kernel void k(global float* out, float x) { *out = 0.0f - x; }", {}, 0.0F)[0] == 0);
  CHECK(std::isnan(device.run<float>("kernel void k(global float* out, float x) { *out = 0.0f / x; }", {}, 0.0F)[0]));
}

TEST_CASE("a sign that is copied under a condition is kept") {
  const TestDevice device = GENERATE(everyDevice());
  CHECK(device.run<float>("kernel void k(global float* out, float x, float y) { *out = pow(x, y); }", {}, -1.0F,
                          3.0F)[0] == -1);
}

TEST_CASE("a loop that runs no times loads nothing") {
  const TestDevice device = GENERATE(everyDevice());
  const auto values = device.run<cl_uint>(R"(
    kernel void k(global uint* out, global const ulong* chain) {
      uint steps = 0;
      for (global const ulong* link = (global const ulong*)chain[0]; link; link = (global const ulong*)*link) steps++;
      out[get_global_id(0)] = steps + 1;
    })",
                                          {.global = {20}}, std::vector<cl_ulong>{0});
  CHECK(values == std::vector<cl_uint>(20, 1));
}

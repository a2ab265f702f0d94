// Launches that are large or frequent enough to get specialised variants must still give the plain results.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <numeric>

#include "tests/support/test_device.hpp"

using namespace tuff::test;

namespace {

constexpr const char* windowSumSource = R"(
  kernel void k(global uint* out, global const uint* in, int width, int radius) {
    int x = get_global_id(0), y = get_global_id(1);
    uint sum = 0;
    for (int step = -radius; step <= radius; ++step) sum = sum * 3 + in[y * width + clamp(x + step, 0, width - 1)];
    out[y * width + x] = sum;
  })";

std::vector<cl_uint> windowSums(const std::vector<cl_uint>& in, int width, int radius) {
  std::vector<cl_uint> sums(in.size());
  for (size_t index = 0; index < in.size(); ++index) {
    const int x = index % width;
    for (int step = -radius; step <= radius; ++step)
      sums[index] = sums[index] * 3 + in[index - x + std::clamp(x + step, 0, width - 1)];
  }
  return sums;
}

template <class T>
void setArgument(cl_kernel kernel, cl_uint index, const T& value) {
  CL_OK(clSetKernelArg(kernel, index, sizeof value, &value));
}

}  // namespace

TEST_CASE("a kernel stays right while it is tuned, and when an argument changes after that") {
  const TestDevice device = cpuDevice();
  const TestProgram program = device.build(windowSumSource);
  const auto kernel = program.kernel();
  const std::array<size_t, 2> size{333, 200};
  const auto in = randomValues<cl_uint>(size[0] * size[1]);
  const auto source = device.buffer(in);
  const auto target = device.buffer(in);
  setArgument<cl_mem>(kernel, 0, target);
  setArgument<cl_mem>(kernel, 1, source);
  setArgument<cl_int>(kernel, 2, size[0]);
  for (const cl_int radius : {20, 3, 20}) {
    setArgument(kernel, 3, radius);
    const auto expected = windowSums(in, size[0], radius);
    for (int round = 0; round < 10; ++round) {
      for (int launch = 0; launch < 100; ++launch)
        CL_OK(clEnqueueNDRangeKernel(device.queue(), kernel, 2, nullptr, size.data(), nullptr, 0, nullptr, nullptr));
      REQUIRE((device.read<cl_uint>(target) == expected));
    }
  }
}

TEST_CASE("buffers that were distinct may be the same one in a later launch") {
  const TestDevice device = cpuDevice();
  const TestProgram program = device.build(R"(
    kernel void k(global uint* sums, global const uint* terms) {
      for (int turn = 0; turn < get_global_size(0) / 16384; ++turn) sums[get_global_id(0)] += terms[get_global_id(0)];
    })");
  const auto kernel = program.kernel();
  const size_t size = 65536;
  const auto first = device.buffer(std::vector<cl_uint>(size, 1));
  const auto second = device.buffer(std::vector<cl_uint>(size, 1));
  const auto add = [&](cl_mem sums, cl_mem terms) {
    setArgument(kernel, 0, sums);
    setArgument(kernel, 1, terms);
    CL_OK(clEnqueueNDRangeKernel(device.queue(), kernel, 1, nullptr, &size, nullptr, 0, nullptr, nullptr));
    return device.read<cl_uint>(sums);
  };
  CHECK((add(first, second) == std::vector<cl_uint>(size, 5)));
  CHECK((add(second, second) == std::vector<cl_uint>(size, 16)));
}

TEST_CASE("one kernel serves more local sizes than it has tuners") {
  const TestDevice device = cpuDevice();
  const TestProgram program = device.build(R"(
    kernel void k(global uint* out, local uint* tile) {
      tile[get_local_id(0)] = get_global_id(0);
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
    })");
  for (size_t local = 8; local <= 256; local += 8) {
    std::vector<cl_uint> out(local * 600);
    std::vector<cl_uint> expected(out.size());
    for (size_t id = 0; id < out.size(); ++id) expected[id] = id - id % local + local - 1 - id % local;
    program.run("k", {{out.size()}, {local}}, out, Local{local * sizeof(cl_uint)});
    REQUIRE((out == expected));
  }
}

TEST_CASE("merged groups keep their own ids") {
  const TestDevice device = cpuDevice();
  const std::vector<size_t> local = GENERATE(std::vector<size_t>{1, 1}, std::vector<size_t>{3, 2});
  const auto ids = device.run<cl_uint4>(R"(
    kernel void k(global uint4* out) {
      out[(get_global_id(1) - 7) * 999 + get_global_id(0) - 5] =
          (uint4)(get_group_id(0), get_group_id(1), get_local_id(0) + 10 * get_local_id(1), get_num_groups(0));
    })",
                                        {{999, 600}, local, {5, 7}});
  size_t wrong = 0;
  for (size_t index = 0; index < ids.size(); ++index) {
    const size_t x = index % 999;
    const size_t y = index / 999;
    const std::array<size_t, 4> expected{x / local[0], y / local[1], x % local[0] + 10 * (y % local[1]),
                                         999 / local[0]};
    wrong += std::equal(expected.begin(), expected.end(), ids[index].s) ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("a large histogram counts every value once, inside its tally and beyond") {
  const TestDevice device = cpuDevice();
  const auto values = randomValues<cl_uint>(1 << 19, 0, 20000);
  std::vector<cl_uint> bins(20000, 7);
  std::vector<cl_int> extremes{-1, 1000000};
  std::vector<cl_uint> expected = bins;
  for (const cl_uint value : values) --expected[value];
  device
      .build(R"(
    kernel void k(global const uint* values, global uint* bins, global int* extremes) {
      atomic_dec(bins + values[get_global_id(0)]);
      atomic_max(extremes, (int)values[get_global_id(0)]);
    })")
      .run("k", {{values.size()}}, values, bins, extremes);
  CHECK((bins == expected));
  CHECK(extremes == std::vector<cl_int>{static_cast<cl_int>(std::ranges::max(values)), 1000000});
}

TEST_CASE("results too large for the cache arrive whole, aligned or not") {
  const TestDevice device = cpuDevice();
  const cl_uint shift = GENERATE(0, 3);
  std::vector<cl_uint> out((5 << 20) + 3);
  std::vector<cl_uint> expected(out.size());
  std::iota(expected.begin() + shift, expected.end() - 3 + shift, 1);
  device.build("kernel void k(global uint* out, uint shift) { out[get_global_id(0) + shift] = get_global_id(0) + 1; }")
      .run("k", {{out.size() - 3}}, out, shift);
  CHECK((out == expected));
}

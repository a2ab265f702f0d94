// A kernel that runs for long is specialised on what its launches had in common. The next may have none of it.
#include <algorithm>

#include "tests/support/test_device.hpp"

namespace tuff::test {
namespace {

constexpr const char* source = R"(
  kernel void k(global uint* sums, global const uint* terms, int count, uint rounds) {
    int i = get_global_id(0);
    if (i >= count) return;
    for (uint round = 0; round < rounds; ++round) sums[i] = sums[i] * 3 + terms[i] + get_local_id(0);
  })";

constexpr size_t capacity = 6000;

struct Settings {
  size_t global = 4096;
  size_t local = 64;
  size_t offset = 0;
  cl_int count = 4000;
  cl_uint rounds = 200;
  bool isInPlace = false;
};

void launch(const TestDevice& device, cl_kernel kernel, cl_mem sums, cl_mem terms, const Settings& settings) {
  CL_OK(clSetKernelArg(kernel, 0, sizeof sums, &sums));
  CL_OK(clSetKernelArg(kernel, 1, sizeof terms, settings.isInPlace ? &sums : &terms));
  CL_OK(clSetKernelArg(kernel, 2, sizeof settings.count, &settings.count));
  CL_OK(clSetKernelArg(kernel, 3, sizeof settings.rounds, &settings.rounds));
  CL_OK(clEnqueueNDRangeKernel(device.queue(), kernel, 1, &settings.offset, &settings.global, &settings.local, 0,
                               nullptr, nullptr));
}

void model(std::vector<cl_uint>& sums, const std::vector<cl_uint>& terms, const Settings& settings) {
  for (size_t i = settings.offset; i < std::min<size_t>(settings.offset + settings.global, settings.count); ++i)
    for (cl_uint round = 0; round < settings.rounds; ++round)
      sums[i] = sums[i] * 3 + (settings.isInPlace ? sums : terms)[i] + (i - settings.offset) % settings.local;
}

TEST_CASE("a hot kernel stays right when its launches change") {
  const TestDevice device = cpuDevice();
  const Owned<cl_kernel> kernel = device.build(source).kernel();
  const auto terms = randomValues<cl_uint>(capacity);
  const auto termBuffer = device.buffer(terms);
  const auto scrap = device.buffer(terms);
  for (const Settings& settings : {Settings{},
                                   {.isInPlace = true},
                                   {.local = 128},
                                   {.global = 4100, .local = 41},
                                   {.offset = 7},
                                   {.count = 1001},
                                   {.rounds = 3},
                                   {}}) {
    for (int usual = 0; usual < 1000; ++usual) launch(device, kernel, scrap, termBuffer, {});
    auto expected = randomValues<cl_uint>(capacity, 2);
    const auto sums = device.buffer(expected);
    launch(device, kernel, sums, termBuffer, settings);
    model(expected, terms, settings);
    REQUIRE((device.read<cl_uint>(sums) == expected));
  }
}

}  // namespace
}  // namespace tuff::test

#include "bench/vulkan/workloads.hpp"

#include <bit>

#include "bench/harness/data.hpp"

namespace bench {
namespace {

using Kind = Parameter::Kind;

Parameter input(uint32_t floats) { return {Kind::Input, floats}; }
Parameter output(uint32_t floats) { return {Kind::Output, floats}; }
Parameter local(uint32_t bytes) { return {Kind::LocalMemory, bytes}; }
Parameter number(uint32_t value) { return {Kind::Number, value}; }
Parameter real(float value) { return {Kind::Number, std::bit_cast<uint32_t>(value)}; }

Workload triad(const char* name, uint32_t items, int launches) {
  const uint32_t floats = 4 * items;
  return {name,       "streaming", "triad", {output(floats), input(floats), input(floats), real(3)},
          {items, 1}, {256, 1},    launches};
}

Workload product(const char* name, const char* kernel, uint32_t order, uint32_t block, int launches) {
  const uint32_t floats = order * order;
  return {name,
          "dense",
          kernel,
          {input(floats), input(floats), output(floats), number(order)},
          {order / block, order / block},
          {16, 16},
          launches};
}

}  // namespace

std::vector<Workload> workloads(bool small) {
  const uint32_t order = small ? 256 : 2048;
  const uint32_t side = small ? 512 : 4096;
  const uint32_t area = side * side;
  const uint32_t bodies = small ? 2048 : 65536;
  const int launches = small ? 1 : 20;
  return {
      triad("triad", area / 2, launches),
      product("sgemm-naive", "sgemm_naive", order, 1, launches / 10 + 1),
      product("sgemm-tiled", "sgemm_tiled", order, 1, launches / 10 + 1),
      product("sgemm-blocked", "sgemm_blocked", order, 4, launches / 10 + 1),
      {"transpose-tiled",
       "dense",
       "transpose_tiled",
       {input(area), output(area), number(side), number(side)},
       {side, side},
       {16, 16},
       launches},
      {"reduction-tree",
       "primitives",
       "reduce_tree",
       {input(area), output(area / 256), local(1024), number(area)},
       {area, 1},
       {256, 1},
       launches},
      {"n-body-tiled",
       "simulation",
       "n_body_tiled",
       {input(4 * bodies), output(4 * bodies), number(bodies), real(0.1F), local(4096)},
       {bodies, 1},
       {256, 1},
       1},
      {"convolution",
       "stencils",
       "convolution",
       {input(area), output(area), input(49), number(side), number(side), number(3)},
       {side, side},
       {16, 16},
       launches},
      triad("one-launch", 256, 1),
      triad("chain-of-1000", 256, 1000),
  };
}

std::vector<float> initialContents(const Parameter& buffer) {
  Random random(buffer.value);
  return tabulate<float>(buffer.value, [&](int) { return random.between(0, 1); });
}

}  // namespace bench

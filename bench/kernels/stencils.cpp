// Kernels that read a neighbourhood of each element.
#include <array>

#include "bench/harness/picture.hpp"
#include "bench/harness/rows.hpp"

namespace bench {
namespace {

void convolution(Job& job) {
  const Picture<float> in(job, job.size(1000, 40), job.size(750, 20));
  const auto weights = job.random<float>(49);
  const auto out = job.zeros<float>(in.values.size());
  job.launch("convolution", in.range(16, 16), {16, 16},
             {job.buffer(in.values), out, job.buffer(weights), in.width, in.height, 3});
  job.expect(out, in.map([&](int x, int y) {
    return sum(49, [&](int tap) { return weights[tap] * in(x + tap % 7 - 3, y + tap / 7 - 3); });
  }),
             {1e-4});
}

void blurRows(Job& job) {
  const Picture<float> in(job, job.size(1280, 256), job.size(720, 4));
  const auto weights = job.random<float>(17, 0, 1);
  const auto out = job.zeros<float>(in.values.size());
  job.launch("blur_rows", in.range(), {128, 1},
             {job.buffer(in.values), out, job.buffer(weights), Local{(128 + 16) * sizeof(float)}, in.width});
  job.expect(out, in.map([&](int x, int y) {
    return sum(17,
               [&](int tap) { return x + tap >= 8 && x + tap < in.width + 8 ? weights[tap] * in(x + tap - 8, y) : 0; });
  }),
             {1e-5});
}

void sobel(Job& job) {
  const Picture<cl_uchar> in(job, job.size(1920, 40), job.size(1080, 20), 0, 100);
  const auto out = job.zeros<cl_uchar>(in.values.size());
  job.launch("sobel", in.range(), {}, {job.buffer(in.values), out});
  job.expect(out, in.map([&](int x, int y) {
    const double across = sum(3, [&](int i) { return (1 + i % 2) * (in(x + 1, y + i - 1) - in(x - 1, y + i - 1)); });
    const double down = sum(3, [&](int i) { return (1 + i % 2) * (in(x + i - 1, y + 1) - in(x + i - 1, y - 1)); });
    return in.isInterior(x, y) ? std::min(std::fabs(across) + std::fabs(down), 255.0) : 0;
  }));
}

void median(Job& job) {
  const Picture<float> in(job, job.size(800, 40), job.size(600, 16));
  const auto out = job.zeros<float>(in.values.size());
  job.launch("median", in.range(), {8, 8}, {job.buffer(in.values), out, in.width, in.height});
  job.expect(out, in.map([&](int x, int y) {
    std::array<float, 9> window;
    for (int i = 0; i < 9; ++i) window[i] = in(x + i % 3 - 1, y + i / 3 - 1);
    std::sort(window.begin(), window.end());
    return window[4];
  }));
}

void jacobi(Job& job) {
  const int order = job.size(1000, 40);
  Picture<float> grid(job, order, order);
  const std::array buffers{job.buffer(grid.values), job.buffer(grid.values)};
  for (int step = 0; step < 4; ++step) {
    job.launch("jacobi", grid.range(32, 8), {32, 8}, {buffers[step % 2], buffers[1 - step % 2], order});
    grid.values = grid.map([&](int x, int y) {
      const float around = grid(x - 1, y) + grid(x + 1, y) + grid(x, y - 1) + grid(x, y + 1);
      return grid.isInterior(x, y) ? (grid(x, y) + around) / 5 : grid(x, y);
    });
  }
  job.expect(buffers[0], grid.values, {1e-5});
}

void heat3d(Job& job) {
  const int side = job.size(256, 20);
  const int depth = job.size(32, 5);
  const int plane = side * side;
  const auto now = job.random<float>(plane * depth);
  const auto next = job.zeros<float>(now.size());
  job.launch("heat_3d", {roundUp(side - 2, 256), side - 2UL, depth - 2UL}, {256, 1, 1},
             {0.5F, 0.25F, job.buffer(now), next, side, side, depth});
  const auto isInner = [](int index, int count) { return index > 0 && index < count - 1; };
  job.expect(next,
             tabulate<float>(
                 now.size(),
                 [&](int i) {
                   if (!isInner(i % side, side) || !isInner(i / side % side, side) || !isInner(i / plane, depth))
                     return 0.0F;
                   return (now[i - 1] + now[i + 1] + now[i - side] + now[i + side] + now[i - plane] + now[i + plane]) /
                              4 -
                          now[i] / 2;
                 }),
             {1e-5});
}

void pathfinder(Job& job) {
  constexpr int steps = 20;
  constexpr size_t group = 256;
  constexpr size_t finished = group - 2 * steps;
  const Picture<int> wall(job, job.size(100'000, 500), steps + 1, 0, 10);
  const auto result = job.zeros<int>(wall.width);
  const Local line{group * sizeof(int)};
  job.launch("pathfinder", {roundUp(wall.width, finished) / finished * group}, {group},
             {job.buffer(wall.values), result, wall.width, steps, line, line});
  std::vector<int> costs(wall.width);
  for (int y = 0; y <= steps; ++y)
    costs = tabulate<int>(wall.width, [&](int x) {
      return std::min({costs[std::max(x - 1, 0)], costs[x], costs[std::min(x + 1, wall.width - 1)]}) + wall(x, y);
    });
  job.expect(result, costs);
}

const JobRows rows("kernels/stencils.cl", {{"convolution", convolution},
                                           {"blur-rows", blurRows},
                                           {"sobel", sobel},
                                           {"median", median},
                                           {"jacobi", jacobi},
                                           {"heat-3d", heat3d},
                                           {"pathfinder", pathfinder}});

}  // namespace
}  // namespace bench

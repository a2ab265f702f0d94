// Dynamic programming, fluids and image processing, in the styles of benchmark suites and vision libraries.
#include <array>

#include "bench/harness/picture.hpp"
#include "bench/harness/rows.hpp"

namespace bench {
namespace {

void alignment(Job& job) {
  const int blocks = job.size(64, 3);
  const int side = blocks * 16 + 1;
  constexpr int penalty = 4;
  const Picture<int> similarity(job, side, side, -5, 10);
  auto scores = similarity.map([](int x, int y) { return x * y == 0 ? -penalty * (x + y) : 0; });
  const auto table = job.buffer(scores);
  const auto similarities = job.buffer(similarity.values);
  for (int diagonal = 0; diagonal < 2 * blocks - 1; ++diagonal) {
    const int first = std::max(0, diagonal - blocks + 1);
    job.launch("align_blocks", {16UL * (diagonal + 1 - 2 * first)}, {16},
               {similarities, table, Local{17 * 17 * sizeof(int)}, side, penalty, diagonal, first});
  }
  for (int cell = side; cell < side * side; ++cell)
    if (cell % side != 0)
      scores[cell] = std::max({scores[cell - side - 1] + similarity.values[cell], scores[cell - 1] - penalty,
                               scores[cell - side] - penalty});
  job.expect(table, scores);
}

void diffusion(Job& job) {
  const int side = job.size(902, 30);
  constexpr float speckle = 0.05F;
  const Picture<float> image(job, side, side, 1, 2.7);
  const auto out = job.zeros<float>(image.values.size());
  const auto before = job.buffer(tabulate<int>(side, [](int i) { return std::max(i - 1, 0); }));
  const auto after = job.buffer(tabulate<int>(side, [&](int i) { return std::min(i + 1, side - 1); }));
  job.launch("diffusion_coefficient", {roundUp(out.count, 256)}, {256},
             {side, out.count, before, after, speckle, job.buffer(image.values), out});
  job.expect(out, image.map([&](int x, int y) {
    const std::array around{image(x - 1, y), image(x + 1, y), image(x, y - 1), image(x, y + 1)};
    const double laplacian = sum(4, [&](int i) { return around[i] / image(x, y) - 1; });
    const double gradient = sum(4, [&](int i) { return std::pow(around[i] / image(x, y) - 1, 2); });
    const double variation = (gradient / 2 - laplacian * laplacian / 16) / std::pow(1 + laplacian / 4, 2);
    return std::clamp(1 / (1 + (variation - speckle) / (speckle * (1 + speckle))), 0.0, 1.0);
  }),
             {1e-4});
}

void latticeBoltzmann(Job& job) {
  const int width = job.size(640, 64);
  const int height = job.size(320, 6);
  constexpr float omega = 1.2F;
  constexpr std::array east{0, 1, 0, -1, 0, 1, -1, -1, 1};
  constexpr std::array north{0, 0, 1, 0, -1, 1, 1, -1, -1};
  const auto in = job.random<float>(9 * width * height, 0.05, 0.2);
  const auto solid =
      tabulate<cl_uchar>(width, height, [](int x, int y) { return std::hypot(x % 160 - 30, y % 160 - 20) < 18; });
  const auto out = job.zeros<float>(in.size());
  job.launch("stream_and_collide", {solid.size() / height, solid.size() / width}, {64, 1},
             {job.buffer(in), out, job.buffer(solid), width, height, omega});
  job.expect(
      out,
      tabulate<float>(
          width * height, 9,
          [&](int cell, int q) -> double {
            const auto arriving = [&](int i) {
              return in[(i * height + (cell / width - north[i] + height) % height) * width +
                        (cell - east[i] + width) % width];
            };
            if (solid[cell])
              return sum(9, [&](int i) { return east[i] == -east[q] && north[i] == -north[q] ? arriving(i) : 0; });
            const double density = sum(9, arriving);
            const double u = sum(9, [&](int i) { return east[i] * arriving(i); }) / density;
            const double v = sum(9, [&](int i) { return north[i] * arriving(i); }) / density;
            const double along = east[q] * u + north[q] * v;
            const double weight = (east[q] ? 1 : 4) * (north[q] ? 1 : 4) / 36.0;
            return std::lerp(arriving(q),
                             weight * density * (1 + 3 * along + 4.5 * along * along - 1.5 * (u * u + v * v)), omega);
          }),
      {1e-5});
}

void floydWarshall(Job& job) {
  const cl_uint nodes = job.size(256, 16);
  auto distances = job.random<cl_uint>(nodes * nodes, 1, 1000);
  const auto buffer = job.buffer(distances);
  for (cl_uint via = 0; via < nodes; ++via) {
    job.launch("shortest_paths_pass", {nodes, nodes}, {16, 16}, {buffer, nodes, via});
    distances = tabulate<cl_uint>(nodes, nodes, [&](int to, int from) {
      return std::min(distances[from * nodes + to], distances[from * nodes + via] + distances[via * nodes + to]);
    });
  }
  job.expect(buffer, distances);
}

void warpAffine(Job& job) {
  const Picture<cl_uchar> in(job, job.size(1280, 50), job.size(720, 30), 0, 256);
  const std::vector<int> matrix{1000, 180, -9000, -180, 1000, 20000};
  const auto out = job.zeros<cl_uchar>(in.values.size());
  job.launch("warp_affine", {roundUp(in.width, 32), roundUp(in.height, 4) / 4}, {},
             {job.buffer(in.values), in.width, in.height, in.width, out, in.width, job.buffer(matrix)});
  job.expect(out, in.map([&](int column, int row) {
    const double x = std::floor((matrix[0] * column + matrix[1] * row + matrix[2]) / 32.0) / 32;
    const double y = std::floor((matrix[3] * column + matrix[4] * row + matrix[5]) / 32.0) / 32;
    return 0.5 + bilinear(x, y, [&](int i, int j) { return in.contains(i, j) ? in(i, j) : 0; });
  }));
}

const JobRows rows("assorted/scientific.cl", {{"alignment", alignment},
                                              {"diffusion", diffusion},
                                              {"lattice-boltzmann", latticeBoltzmann},
                                              {"floyd-warshall", floydWarshall},
                                              {"warp-affine", warpAffine}});

}  // namespace
}  // namespace bench

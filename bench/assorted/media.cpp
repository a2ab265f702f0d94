// Video, pictures and grids.
#include <numbers>

#include "bench/harness/picture.hpp"
#include "bench/harness/rows.hpp"

namespace bench {
namespace {

void blockMatching(Job& job) {
  const Picture<cl_uchar> frame(job, job.size(320, 24), job.size(176, 16), 0, 256);
  const Picture<cl_uchar> reference(job, frame.width, frame.height, 0, 256);
  const auto best = job.zeros<cl_uint>(frame.values.size() / 64);
  job.launch("match_blocks", {frame.width * 2UL, frame.height * 2UL}, {16, 16},
             {job.buffer(frame.values), job.buffer(reference.values), best, frame.width, frame.height});
  job.expect(best, tabulate<cl_uint>(frame.width / 8, frame.height / 8, [&](int column, int row) {
               return std::ranges::min(tabulate<cl_uint>(256, [&](int shift) {
                 return shift + 256 * sum(64, [&](int pixel) {
                                  const int x = column * 8 + pixel % 8;
                                  const int y = row * 8 + pixel / 8;
                                  return std::abs(frame(x, y) - reference(x + shift % 16 - 8, y + shift / 16 - 8));
                                });
               }));
             }));
}

void cosineTransform(Job& job) {
  const Picture<float> in(job, job.size(1024, 24), job.size(768, 16), -128, 128);
  const auto basis = tabulate<float>(8, 8, [](int k, int frequency) {
    return std::sqrt(frequency == 0 ? 0.125 : 0.25) * std::cos((2 * k + 1) * frequency * std::numbers::pi / 16);
  });
  const auto out = job.zeros<float>(in.values.size());
  job.launch("dct_8x8", in.range(), {8, 8},
             {out, job.buffer(in.values), job.buffer(basis), Local{64 * sizeof(float)}, in.width});
  job.expect(out, in.map([&](int x, int y) {
    return sum(64, [&](int k) {
      return basis[x % 8 * 8 + k % 8] * basis[y % 8 * 8 + k / 8] * in(x / 8 * 8 + k % 8, y / 8 * 8 + k / 8);
    });
  }),
             {1e-4});
}

void bilateral(Job& job) {
  const Picture<float> in(job, job.size(500, 30), job.size(300, 20));
  const auto out = job.zeros<float>(in.values.size());
  job.launch("bilateral", in.range(16, 8), {16, 8},
             {job.buffer(in.values), out, in.width, in.height, 3, 0.125F, 20.0F});
  job.expect(out, in.map([&](int x, int y) {
    double total = 0;
    const double norm = sum(49, [&](int tap) {
      const int dx = tap % 7 - 3;
      const int dy = tap / 7 - 3;
      const double value = in(x + dx, y + dy);
      const double weight =
          in.contains(x + dx, y + dy) * std::exp(-(dx * dx + dy * dy) / 8.0 - 20 * std::pow(value - in(x, y), 2));
      total += weight * value;
      return weight;
    });
    return total / norm;
  }),
             {1e-4});
}

void maxPool(Job& job) {
  constexpr int side = 55;
  constexpr int pooled = 27;
  const int planes = job.size(384, 2);
  const Picture<float> in(job, side, side * planes, -1, 1);
  const int count = pooled * pooled * planes;
  const auto out = job.zeros<float>(count);
  job.launch("max_pool", {roundUp(count, 256)}, {256},
             {count, job.buffer(in.values), side, side, pooled, pooled, 3, 2, out});
  job.expect(out, tabulate<float>(pooled, pooled * planes, [&](int x, int y) {
               const int top = y / pooled * side + y % pooled * 2;
               return std::ranges::max(tabulate<float>(3, 3, [&](int i, int j) { return in(2 * x + i, top + j); }));
             }));
}

void life(Job& job) {
  const Picture<cl_uchar> now(job, job.size(1600, 32), job.size(1200, 16), 0, 1.5);
  const auto next = job.zeros<cl_uchar>(now.values.size());
  job.launch("life", now.range(), {32, 4}, {job.buffer(now.values), next, now.width, now.height});
  job.expect(next, now.map([&](int x, int y) {
    const double alive = sum(9, [&](int i) {
      return now((x + i % 3 - 1 + now.width) % now.width, (y + i / 3 - 1 + now.height) % now.height);
    });
    return alive == 3 || (alive == 4 && now(x, y) == 1);
  }));
}

const JobRows rows("assorted/media.cl", {{"block-matching", blockMatching},
                                         {"cosine-transform", cosineTransform},
                                         {"bilateral", bilateral},
                                         {"max-pool", maxPool},
                                         {"life", life}});

}  // namespace
}  // namespace bench

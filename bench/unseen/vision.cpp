// Photographs, features and neural networks.
#include <array>
#include <bit>

#include "bench/harness/picture.hpp"
#include "bench/harness/rows.hpp"

namespace bench {
namespace {

void nonLocalMeans(Job& job) {
  constexpr int reach = 3;
  constexpr int span = 2 * reach + 1;
  const Picture<float> in(job, job.size(200, 20), job.size(100, 9));
  const auto out = job.zeros<float>(in.values.size());
  job.launch("non_local_means", in.range(16, 16), {16, 16},
             {out, job.buffer(in.values), in.width, in.height, reach, 2.0F});
  job.expect(out, in.map([&](int x, int y) {
    const auto other = [&](int shift, int u, int v) {
      return in(x + shift % span - reach + u, y + shift / span - reach + v);
    };
    const auto weights = tabulate<double>(span * span, [&](int shift) {
      return std::exp(-2 * sum(9, [&](int i) {
        return std::pow(other(span * span / 2, i % 3 - 1, i / 3 - 1) - other(shift, i % 3 - 1, i / 3 - 1), 2);
      }));
    });
    return sum(span * span, [&](int shift) { return weights[shift] * other(shift, 0, 0); }) /
           sum(span * span, [&](int shift) { return weights[shift]; });
  }),
             {1e-4});
}

void toneMap(Job& job) {
  const auto in = job.random<float>(4 * job.size(200'000, 300), 0, 1);
  const auto out = job.zeros<cl_uchar>(in.size());
  job.launch("tone_map", {in.size() / 4}, {}, {out, job.buffer(in), 2.0F});
  job.expect(out,
             tabulate<cl_uchar>(
                 in.size(),
                 [&](int index) {
                   const float* pixel = &in[index / 4 * 4];
                   const double value =
                       2 * in[index] / (1 + 2 * (0.2126 * pixel[0] + 0.7152 * pixel[1] + 0.0722 * pixel[2]));
                   const double encoded = value < 0.0031308 ? 12.92 * value : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
                   return index % 4 == 3 ? 255 : std::min(encoded * 255 + 0.5, 255.0);
                 }),
             {.outliers = 2e-3});
}

void winogradTiles(Job& job) {
  constexpr std::array<std::array<int, 4>, 4> transform{{{1, 0, -1, 0}, {0, 1, 1, 0}, {0, -1, 1, 0}, {0, 1, 0, -1}}};
  const int side = job.size(58, 10);
  const int channels = job.size(48, 2);
  const int tiles = side / 2 - 1;
  const int plane = channels * tiles * tiles;
  const auto in = job.random<float>(channels * side * side);
  const auto out = job.zeros<float>(16 * plane);
  job.launch("winograd_tiles", {roundUp(tiles * tiles, 32), channels / 1UL}, {32, 1}, {out, job.buffer(in), side});
  job.expect(out,
             tabulate<float>(plane, 16,
                             [&](int tile, int element) {
                               const int corner =
                                   (tile / (tiles * tiles) * side + tile / tiles % tiles * 2) * side + tile % tiles * 2;
                               return sum(16, [&](int i) {
                                 return transform[element / 4][i / 4] * transform[element % 4][i % 4] *
                                        in[corner + i / 4 * side + i % 4];
                               });
                             }),
             {1e-5});
}

void channelSums(Job& job) {
  constexpr int length = 6272;
  const auto out = job.zeros<float>(job.size(128, 2));
  const auto in = job.random<float>(out.count * length);
  job.launch("r_64_16_8_49", {out.count * 16}, {16}, {out, job.buffer(in)});
  job.expect(out,
             tabulate<float>(out.count,
                             [&](int channel) {
                               return sum(length, [&](int i) { return std::pow(in[channel * length + i], 2); });
                             }),
             {1e-4});
}

void matchDescriptors(Job& job) {
  const int count = job.size(1000, 20);
  const auto known = job.random<cl_uint>(8 * count, 0, 0x1p32);
  const auto queries = job.random<cl_uint>(8 * job.size(1024, 64), 0, 0x1p32);
  const auto matches = job.zeros<int>(queries.size() / 4);
  job.launch("match_descriptors", {queries.size() / 8}, {64}, {matches, job.buffer(queries), job.buffer(known), count});
  job.expect(matches, tabulate<int>(2, queries.size() / 8, [&](int field, int query) {
               const auto distances = tabulate<int>(count, [&](int other) {
                 return sum(8, [&](int i) { return std::popcount(queries[8 * query + i] ^ known[8 * other + i]); });
               });
               const auto best = std::ranges::min_element(distances);
               return field == 0 ? best - distances.begin() : *best;
             }));
}

const JobRows rows("unseen/vision.cl", {{"non-local-means", nonLocalMeans},
                                        {"tone-map", toneMap},
                                        {"winograd-tiles", winogradTiles},
                                        {"channel-sums", channelSums},
                                        {"match-descriptors", matchDescriptors}});

}  // namespace
}  // namespace bench

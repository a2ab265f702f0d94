// Finance, statistics, ciphers and text.
#include <array>
#include <bit>

#include "bench/harness/rows.hpp"

namespace bench {
namespace {

void binomialOptions(Job& job) {
  constexpr int steps = 254;
  const auto prices = job.random<float>(job.size(256, 3), 15, 30);
  const auto values = job.zeros<float>(prices.size());
  const Local level{(steps + 1) * sizeof(float)};
  job.launch("binomial_option", {prices.size() * (steps + 1)}, {steps + 1},
             {steps, job.buffer(prices), values, level, level});
  const double move = 0.3 / std::sqrt(steps);
  const double up = 1 / (1 + std::exp(move));
  job.expect(values,
             tabulate<float>(
                 prices.size(),
                 [&](int option) {
                   return sum(steps + 1, [&](int ups) {
                     const double paths = std::lgamma(steps + 1) - std::lgamma(ups + 1) - std::lgamma(steps - ups + 1);
                     const double probability = std::exp(paths + ups * std::log(up) + (steps - ups) * std::log(1 - up));
                     return probability * std::max(prices[option] * std::exp(move * (2 * ups - steps)) - 20, 0.0);
                   });
                 }),
             {1e-3});
}

void layerNorm(Job& job) {
  constexpr int width = 768;
  auto values = job.random<float>(width * job.size(1500, 3), 0, 4);
  const auto gain = job.random<float>(width);
  const auto out = job.zeros<float>(values.size());
  job.launch("layer_norm", {values.size() / width * 64}, {64}, {job.buffer(values), job.buffer(gain), out, width});
  for (size_t start = 0; start < values.size(); start += width) {
    float* row = &values[start];
    const double mean = sum(width, [&](int i) { return row[i]; }) / width;
    const double variance = sum(width, [&](int i) { return (row[i] - mean) * (row[i] - mean); }) / width;
    for (int i = 0; i < width; ++i) row[i] = (row[i] - mean) / std::sqrt(variance + 1e-5) * gain[i];
  }
  job.expect(out, values, {1e-4});
}

void covariance(Job& job) {
  const int variables = job.size(250, 20);
  const int samples = job.size(300, 15);
  const auto data = job.random<float>(variables * samples);
  const auto out = job.zeros<float>(variables * variables);
  job.launch("covariance", {roundUp(variables, 32)}, {32}, {out, job.buffer(data), variables, samples});
  job.expect(out,
             tabulate<float>(variables, variables,
                             [&](int first, int second) {
                               return sum(samples, [&](int i) {
                                 return data[i * variables + first] * data[i * variables + second];
                               });
                             }),
             {1e-4});
}

void encryptBlock(std::vector<cl_uint> key, cl_uint counter, cl_uint* block) {
  key[12] = counter;
  auto state = key;
  for (int quarter = 0; quarter < 80; ++quarter) {
    const auto word = [&](int row) -> cl_uint& { return state[4 * row + (quarter + quarter / 4 % 2 * row) % 4]; };
    for (const auto [first, second] : {std::array{16, 12}, {8, 7}}) {
      word(3) = std::rotl(word(3) ^ (word(0) += word(1)), first);
      word(1) = std::rotl(word(1) ^ (word(2) += word(3)), second);
    }
  }
  for (int i = 0; i < 16; ++i) block[i] ^= state[i] + key[i];
}

void chaCha(Job& job) {
  const size_t blocks = job.size(65536, 64);
  const auto key = job.random<cl_uint>(16, 0, 0x1p32);
  auto text = job.random<cl_uint>(blocks * 16, 0, 0x1p32);
  const auto out = job.zeros<cl_uint>(text.size());
  job.launch("chacha20", {blocks}, {}, {job.buffer(key), job.buffer(text), out});
  for (size_t block = 0; block < blocks; ++block) encryptBlock(key, block, &text[block * 16]);
  job.expect(out, text);
}

void stringSearch(Job& job) {
  constexpr cl_uint span = 16384;
  const std::vector<cl_uchar> pattern{'c', 'a', 'b', 'b', 'a'};
  const cl_uint length = pattern.size();
  const cl_uint positions = job.size(3'000'000, 40'000);
  const auto text = job.random<cl_uchar>(positions + length - 1, 'a', 'i');
  const auto counts = job.zeros<cl_uint>(roundUp(positions, span) / span);
  job.launch("count_matches", {counts.count * 128}, {128},
             {job.buffer(text), positions, job.buffer(pattern), length, counts, span});
  std::vector<cl_uint> expected(counts.count);
  for (cl_uint at = 0; at < positions; ++at)
    expected[at / span] += std::equal(pattern.begin(), pattern.end(), &text[at]);
  job.expect(counts, expected);
}

const JobRows rows("assorted/numeric.cl", {{"binomial-options", binomialOptions},
                                           {"layer-norm", layerNorm},
                                           {"covariance", covariance},
                                           {"chacha20", chaCha},
                                           {"string-search", stringSearch}});

}  // namespace
}  // namespace bench

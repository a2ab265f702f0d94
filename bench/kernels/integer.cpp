// Hashes and random numbers.
#include <array>
#include <bit>

#include "bench/harness/rows.hpp"

namespace bench {
namespace {

using Words = std::vector<cl_uint>;

/// The round constants and the initial state: fractions of the cube and square roots of the first primes.
Words sha256Constants() {
  std::vector<int> primes;
  for (int number = 2; primes.size() < 64; ++number)
    if (std::ranges::none_of(primes, [&](int prime) { return number % prime == 0; })) primes.push_back(number);
  return tabulate<cl_uint>(
      72, [&](int i) { return std::fmod(i < 64 ? std::cbrt(primes[i]) : std::sqrt(primes[i - 64]), 1) * 0x1p32; });
}

void compressBlock(const cl_uint* block, const Words& constants, cl_uint* digest) {
  const auto mix = [](cl_uint word, int first, int second) { return std::rotr(word, first) ^ std::rotr(word, second); };
  std::array<cl_uint, 64> w;
  std::array<cl_uint, 8> state;
  std::copy_n(&constants[64], 8, state.begin());
  for (int i = 0; i < 64; ++i) {
    w[i] = i < 16 ? block[i]
                  : w[i - 16] + (mix(w[i - 15], 7, 18) ^ w[i - 15] >> 3) + w[i - 7] +
                        (mix(w[i - 2], 17, 19) ^ w[i - 2] >> 10);
    const auto [a, b, c, d, e, f, g, h] = state;
    const cl_uint first = h + (mix(e, 6, 11) ^ std::rotr(e, 25)) + ((e & f) ^ (~e & g)) + constants[i] + w[i];
    const cl_uint second = (mix(a, 2, 13) ^ std::rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    state = {first + second, a, b, c, d + first, e, f, g};
  }
  for (int i = 0; i < 8; ++i) digest[i] = state[i] + constants[64 + i];
}

void sha256(Job& job) {
  const size_t count = job.size(65536, 128);
  const Words constants = sha256Constants();
  const auto blocks = job.random<cl_uint>(count * 16, 0, 0x1p32);
  const auto digests = job.zeros<cl_uint>(count * 8);
  job.launch("sha256", {count}, {64}, {job.buffer(blocks), digests, job.buffer(constants)});
  Words expected(digests.count);
  for (size_t index = 0; index < count; ++index) compressBlock(&blocks[index * 16], constants, &expected[index * 8]);
  job.expect(digests, expected);
}

cl_uint divideByte(cl_uint remainder) {
  for (int bit = 0; bit < 8; ++bit) remainder = remainder >> 1 ^ (remainder & 1) * 0xEDB88320;
  return remainder;
}

void crc32(Job& job) {
  const size_t pages = job.size(4000, 50);
  constexpr int length = 500;
  const auto data = job.random<cl_uchar>(pages * length, 0, 256);
  const auto sums = job.zeros<cl_uint>(pages);
  job.launch("crc32", {pages}, {50}, {job.buffer(data), job.buffer(tabulate<cl_uint>(256, divideByte)), sums, length});
  job.expect(sums, tabulate<cl_uint>(pages, [&](int page) {
               cl_uint remainder = ~0U;
               for (int i = 0; i < length; ++i) remainder = divideByte(remainder ^ data[page * length + i]);
               return ~remainder;
             }));
}

void philox(Job& job) {
  const size_t count = job.size(1 << 19, 256);
  const cl_uint2 key{{12345, 67890}};
  const auto out = job.zeros<cl_uint>(count * 4);
  job.launch("philox", {count}, {256}, {out, key});
  job.expect(out, tabulate<cl_uint>(4, count, [&](int component, cl_uint index) {
               std::array<cl_uint, 4> counter{index};
               for (cl_uint round = 0; round < 10; ++round) {
                 const uint64_t first = uint64_t{0xD2511F53} * counter[0];
                 const uint64_t second = uint64_t{0xCD9E8D57} * counter[2];
                 counter = {cl_uint(second >> 32) ^ counter[1] ^ (key.s[0] + round * 0x9E3779B9), cl_uint(second),
                            cl_uint(first >> 32) ^ counter[3] ^ (key.s[1] + round * 0xBB67AE85), cl_uint(first)};
               }
               return counter[component];
             }));
}

void monteCarlo(Job& job) {
  const int samples = job.size(500, 20);
  const auto seeds = job.random<cl_ulong>(job.size(8192, 128), 1, 0x1p63);
  const auto hits = job.zeros<cl_uint>(1);
  job.launch("monte_carlo_pi", {seeds.size()}, {128}, {job.buffer(seeds), hits, samples});
  cl_uint expected = 0;
  for (cl_ulong state : seeds) {
    const auto nextSquare = [&] {
      state ^= state << 13;
      state ^= state >> 7;
      state ^= state << 17;
      return (state >> 53) * (state >> 53);
    };
    for (int i = 0; i < samples; ++i) expected += nextSquare() + nextSquare() < 2048 * 2048 ? 1 : 0;
  }
  job.expect(hits, {expected});
}

const JobRows rows("kernels/integer.cl",
                   {{"sha256", sha256}, {"crc32", crc32}, {"philox", philox}, {"monte-carlo", monteCarlo}});

}  // namespace
}  // namespace bench

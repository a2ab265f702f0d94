// Machine learning, in the styles of generated code.
#include "bench/harness/rows.hpp"

namespace bench {
namespace {

void convolutionLayer(Job& job) {
  const size_t channels = job.size(32, 4);
  const auto in = job.random<float>(32 * 66 * 66);
  const auto weights = job.random<float>(channels * 32 * 9);
  const auto bias = job.random<float>(channels);
  const auto out = job.zeros<float>(channels * 64 * 64);
  job.launch("r_8_8_2_8_16_32_3_2_4_3", {16, channels * 2, 16}, {2, 8, 16},
             {out, job.buffer(in), job.buffer(weights), job.buffer(bias)});
  job.expect(out,
             tabulate<float>(64 * 64, channels,
                             [&](int pixel, int channel) {
                               const double total = sum(32 * 9, [&](int tap) {
                                 return weights[channel * 288 + tap] *
                                        in[(tap / 9 * 66 + pixel / 64 + tap / 3 % 3) * 66 + pixel % 64 + tap % 3];
                               });
                               return std::max(total + bias[channel], 0.0);
                             }),
             {1e-4});
}

void softmax(Job& job) {
  constexpr int width = 1024;
  const size_t height = job.size(512, 3);
  const auto in = job.random<float>(width * height, -5, 5);
  const auto out = job.zeros<float>(in.size());
  job.launch("r_n_16_64", {height * 16}, {16}, {out, job.buffer(in)});
  const auto totals =
      tabulate<double>(height, [&](int y) { return sum(width, [&](int x) { return std::exp(in[y * width + x]); }); });
  job.expect(out, tabulate<float>(in.size(), [&](int i) { return std::exp(in[i]) / totals[i / width]; }), {1e-4});
}

void biasAndActivation(Job& job) {
  const auto bias = job.random<float>(768);
  const auto in = job.random<float>(bias.size() * job.size(1024, 2), -4, 4);
  const auto out = job.zeros<float>(in.size());
  job.launch("E_n_32_4", {in.size() / 4}, {32}, {out, job.buffer(in), job.buffer(bias)});
  job.expect(out,
             tabulate<float>(in.size(),
                             [&](int i) {
                               const double value = in[i] + bias[i % bias.size()];
                               return value / (1 + std::exp(-value));
                             }),
             {1e-5});
}

void tunedProduct(Job& job) {
  const int order = job.size(448, 64);
  const auto a = job.random<float>(order * order);
  const auto b = job.random<float>(order * order);
  const auto c = job.zeros<float>(order * order);
  job.launch("TunedGemm", {order / 8UL, order / 8UL}, {8, 8}, {order, job.buffer(a), job.buffer(b), c});
  job.expect(c,
             tabulate<float>(
                 order, order,
                 [&](int m, int n) { return sum(order, [&](int k) { return a[k * order + m] * b[k * order + n]; }); }),
             {1e-4});
}

void quantisedProduct(Job& job) {
  constexpr int blockBytes = 18;
  const int columns = job.size(2048, 128);
  const size_t rowCount = job.size(1024, 5);
  auto blocks = job.random<cl_uchar>(rowCount * columns / 32 * blockBytes, 0, 256);
  // With this upper byte, the scale is the half-precision number 1 + lower byte / 1024.
  for (size_t index = 1; index < blocks.size(); index += blockBytes) blocks[index] = 0x3C;
  const auto x = job.random<float>(columns);
  const auto y = job.zeros<float>(rowCount);
  job.launch("dequantize_mul_mat_vec", {rowCount * 32}, {32},
             {job.buffer(blocks), Local{32 * sizeof(float)}, job.buffer(x), y, columns});
  job.expect(y,
             tabulate<float>(rowCount,
                             [&](int row) {
                               return sum(columns, [&](int column) {
                                 const cl_uchar* block = &blocks[(row * columns + column) / 32 * blockBytes];
                                 const int weight = block[2 + column % 16] >> (column % 32 / 16 * 4) & 15;
                                 return (1 + block[0] / 1024.0) * (weight - 8) * x[column];
                               });
                             }),
             {1e-4});
}

const JobRows rows("assorted/generated.cl", {{"convolution-layer", convolutionLayer},
                                             {"softmax", softmax},
                                             {"bias-activation", biasAndActivation},
                                             {"tuned-sgemm", tunedProduct},
                                             {"quantised-gemv", quantisedProduct}});

}  // namespace
}  // namespace bench

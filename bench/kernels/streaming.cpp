// Kernels that touch each element once.
#include "bench/harness/rows.hpp"

namespace bench {
namespace {

void saxpy(Job& job) {
  const int count = job.size(1'000'000, 1000);
  const auto x = job.random<float>(count);
  const auto y = job.random<float>(count);
  const auto result = job.buffer(y);
  job.launch("saxpy", {roundUp(count, 256)}, {256}, {1.5F, job.buffer(x), result, count});
  job.expect(result, tabulate<float>(count, [&](int i) { return 1.5 * x[i] + y[i]; }), {1e-6});
}

void triad(Job& job) {
  const size_t count = job.size(16 << 20, 4096);
  const auto b = job.random<float>(count);
  const auto c = job.random<float>(count);
  const auto a = job.zeros<float>(count);
  job.launch("triad", {count / 4}, {}, {a, job.buffer(b), job.buffer(c), 3.0F});
  job.expect(a, tabulate<float>(count, [&](int i) { return b[i] + 3.0 * c[i]; }), {1e-6});
}

void addPrimeCount(Job& job) {
  const size_t count = job.size(100'003, 1009);
  const auto a = job.random<int>(count, -1e6, 1e6);
  const auto b = job.random<int>(count, -1e6, 1e6);
  const auto c = job.zeros<int>(count);
  job.launch("vector_add", {count}, {}, {job.buffer(a), job.buffer(b), c});
  job.expect(c, tabulate<int>(count, [&](int i) { return a[i] + b[i]; }));
}

void gridStride(Job& job) {
  const cl_uint count = job.size(1'500'000, 20'000);
  const auto in = job.random<float>(count);
  const auto out = job.zeros<float>(count);
  job.launch("leaky_relu", {16384}, {128}, {job.buffer(in), out, 0.25F, count});
  job.expect(out, tabulate<float>(count, [&](int i) { return in[i] > 0 ? in[i] : in[i] / 4; }));
}

void brightness(Job& job) {
  const size_t pixels = job.size(1920 * 1080, 1024);
  const auto in = job.random<cl_uchar>(pixels * 4, 0, 256);
  const auto out = job.zeros<cl_uchar>(in.size());
  job.launch("brightness", {pixels}, {64}, {job.buffer(in), out, 1.25F, -16.0F});
  job.expect(out, tabulate<cl_uchar>(in.size(), [&](int i) {
               return i % 4 == 3 ? in[i] : std::clamp(in[i] * 1.25 - 16, 0.0, 255.0);
             }));
}

void rgbToGrey(Job& job) {
  const int width = job.size(1920, 50);
  const int height = job.size(1080, 30);
  const auto rgb = job.random<cl_uchar>(width * height * 3, 0, 256);
  const auto grey = job.zeros<cl_uchar>(width * height);
  job.launch("rgb_to_grey", {roundUp(width, 16), roundUp(height, 16)}, {16, 16},
             {job.buffer(rgb), grey, width, height});
  job.expect(grey, tabulate<cl_uchar>(grey.count, [&](int i) {
               return (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2] + 128) / 256;
             }));
}

void particles(Job& job) {
  const size_t count = job.size(200'000, 500);
  constexpr float step = 0.125F;
  auto state = job.random<float>(count * 6);
  const auto out = job.zeros<float>(state.size());
  job.launch("move_particles", {count}, {}, {job.buffer(state), out, step});
  for (size_t index = 0; index < count; ++index) {
    float* position = &state[index * 6];
    float* velocity = position + 3;
    velocity[1] -= 8 * step;
    for (int axis = 0; axis < 3; ++axis) position[axis] += velocity[axis] * step;
    if (position[1] < 0) velocity[1] /= -2;
    position[1] = std::fabs(position[1]);
  }
  job.expect(out, state, {1e-6});
}

const JobRows rows("kernels/streaming.cl", {{"saxpy", saxpy},
                                            {"triad-float4", triad},
                                            {"add-prime-count", addPrimeCount},
                                            {"grid-stride", gridStride},
                                            {"brightness", brightness},
                                            {"rgb-to-grey", rgbToGrey},
                                            {"particles", particles}});

}  // namespace
}  // namespace bench

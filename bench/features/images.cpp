// Kernels that sample and write images.
#include "bench/harness/picture.hpp"
#include "bench/harness/rows.hpp"

namespace bench {
namespace {

constexpr cl_image_format colourBytes{CL_RGBA, CL_UNORM_INT8};
constexpr cl_image_format greyBytes{CL_R, CL_UNORM_INT8};
constexpr cl_image_format colourFloats{CL_RGBA, CL_FLOAT};

/// Allows a byte to be off by one.
constexpr Tolerance byteRounding{0.012};

/// A random image of four channels.
template <class T>
struct ColourImage {
  ColourImage(Job& job, cl_image_format format, int width, int height, double limit)
      : width(width),
        height(height),
        channels(job, width * 4, height, 0, limit),
        memory(job.image(format, width, height, channels.values)) {}

  T operator()(int x, int y, int channel) const { return channels(std::clamp(x, 0, width - 1) * 4 + channel, y); }

  int width;
  int height;
  Picture<T> channels;
  Memory<T> memory;
};

/// Launches `kernel` from `in` to a new image, each of whose channels must be `expected(x, y, channel)`.
template <class T, class Expected>
void filter(Job& job, const char* kernel, const ColourImage<T>& in, const ColourImage<T>& out,
            std::vector<Argument> arguments, Tolerance tolerance, Expected expected) {
  arguments.insert(arguments.begin(), {in.memory, out.memory});
  job.launch(kernel, {static_cast<size_t>(out.width), static_cast<size_t>(out.height)}, {}, arguments);
  job.expect(out.memory, out.channels.map([&](int x, int y) { return expected(x / 4, y, x % 4); }), tolerance);
}

void blur(Job& job) {
  const ColourImage<cl_uchar> in(job, colourBytes, job.size(640, 30), job.size(480, 20), 256);
  filter(job, "box_blur", in, {job, colourBytes, in.width, in.height, 1}, {2}, byteRounding,
         [&](int x, int y, int channel) {
           return 0.5 + sum(25, [&](int tap) { return in(x + tap % 5 - 2, y + tap / 5 - 2, channel); }) / 25;
         });
}

void erode(Job& job) {
  const Picture<cl_uchar> in(job, job.size(1280, 32), job.size(720, 16), 0, 256);
  const auto out = job.image(greyBytes, in.width, in.height, in.values);
  job.launch("erode", in.range(), {16, 16}, {job.image(greyBytes, in.width, in.height, in.values), out});
  job.expect(out, in.map([&](int x, int y) {
    cl_uchar least = 255;
    for (int tap = 0; tap < 9; ++tap) least = std::min(least, in(x + tap % 3 - 1, y + tap / 3 - 1));
    return least;
  }));
}

void resize(Job& job) {
  const ColourImage<cl_uchar> in(job, colourBytes, job.size(800, 25), job.size(450, 15), 256);
  const ColourImage<cl_uchar> out(job, colourBytes, in.width * 8 / 5, in.height * 8 / 5, 1);
  filter(job, "resize", in, out, {}, byteRounding, [&](int x, int y, int channel) {
    return 0.5 +
           bilinear((x + 0.5) * 5 / 8 - 0.5, (y + 0.5) * 5 / 8 - 0.5, [&](int i, int j) { return in(i, j, channel); });
  });
}

void rotate(Job& job) {
  constexpr float cosine = 0.96F;
  constexpr float sine = 0.28F;
  const ColourImage<float> in(job, colourFloats, job.size(640, 30), job.size(480, 20), 1);
  // GPUs interpolate with weights of eight bits.
  filter(job, "turn", in, {job, colourFloats, in.width, in.height, 1}, {cosine, sine}, {0.02},
         [&](int x, int y, int channel) {
           return bilinear(cosine * x - sine * y, sine * x + cosine * y,
                           [&](int i, int j) { return in.channels.contains(4 * i, j) ? in(i, j, channel) : 0; });
         });
}

const JobRows rows("features/images.cl",
                   {{"image-blur", blur}, {"image-erode", erode}, {"image-resize", resize}, {"image-rotate", rotate}});

}  // namespace
}  // namespace bench

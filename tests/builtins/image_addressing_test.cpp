// Image types, samplers and queries, against the formulas of the specification.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "tests/builtins/reference/scalar_type.hpp"

namespace tuff::test {
namespace {

struct ImageType {
  std::string name;
  cl_mem_object_type type;
  int dimensions;
  int layers;  ///< Zero unless it is an array.

  [[nodiscard]] std::string options() const {
    const char* swizzles[] = {"x", "xy", "xyzw"};
    return fmt::format("-cl-std=CL3.0 -DIMAGE={} -DAXES={}", name, swizzles[dimensions - (layers == 0)]);
  }
  /// The layers count as an axis.
  [[nodiscard]] std::array<int, 3> extent() const {
    std::array extent{5, dimensions > 1 ? 4 : 1, dimensions > 2 ? 3 : 1};
    if (layers != 0) extent.at(dimensions) = layers;
    return extent;
  }
  [[nodiscard]] size_t pixelCount() const { return extent()[0] * extent()[1] * extent()[2]; }
};

auto everyImageType() {
  return Catch::Generators::values<ImageType>({{"image1d_t", CL_MEM_OBJECT_IMAGE1D, 1, 0},
                                               {"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY, 1, 3},
                                               {"image2d_t", CL_MEM_OBJECT_IMAGE2D, 2, 0},
                                               {"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY, 2, 2},
                                               {"image3d_t", CL_MEM_OBJECT_IMAGE3D, 3, 0}});
}

Owned<cl_mem> imageOf(const TestDevice& device, const ImageType& type, std::vector<cl_float> pixels) {
  const cl_image_format format{CL_R, CL_FLOAT};
  const cl_image_desc shape{type.type, 5, type.dimensions > 1 ? 4U : 0, type.dimensions > 2 ? 3U : 0,
                            size_t(type.layers)};
  return create(clCreateImage, device.context(), CL_MEM_COPY_HOST_PTR, &format, &shape, pixels.data());
}

struct Sampler {
  bool isNormalised;
  cl_addressing_mode addressing;
  cl_filter_mode filter;
};

std::vector<Sampler> everySampler() {
  std::vector<Sampler> samplers;
  for (const cl_filter_mode filter : {CL_FILTER_NEAREST, CL_FILTER_LINEAR}) {
    for (const cl_addressing_mode addressing : {CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP})
      samplers.insert(samplers.end(), {{false, addressing, filter}, {true, addressing, filter}});
    samplers.insert(samplers.end(), {{true, CL_ADDRESS_REPEAT, filter}, {true, CL_ADDRESS_MIRRORED_REPEAT, filter}});
  }
  return samplers;
}

/// The weight of each pixel along one axis. What falls on the border is left out.
std::vector<double> weightsAlong(double coordinate, int size, const Sampler& sampler) {
  std::vector<double> weights(size);
  const auto add = [&](int index, double weight) {
    const int period = (index % (2 * size) + 2 * size) % (2 * size);
    if (sampler.addressing == CL_ADDRESS_CLAMP_TO_EDGE) index = std::clamp(index, 0, size - 1);
    if (sampler.addressing == CL_ADDRESS_REPEAT) index = period % size;
    if (sampler.addressing == CL_ADDRESS_MIRRORED_REPEAT) index = std::min(period, 2 * size - 1 - period);
    if (index >= 0 && index < size) weights[index] += weight;
  };
  const bool isLinear = sampler.filter == CL_FILTER_LINEAR;
  const double position = coordinate * (sampler.isNormalised ? size : 1) - (isLinear ? 0.5 : 0);
  const double fraction = isLinear ? position - std::floor(position) : 0;
  add(int(std::floor(position)), 1 - fraction);
  add(int(std::floor(position)) + 1, fraction);
  return weights;
}

double sample(const ImageType& type, const std::vector<cl_float>& pixels, const Sampler& sampler, const cl_float* at) {
  std::array<std::vector<double>, 3> weights;
  for (int axis = 0; axis < 3; ++axis) {
    const int size = type.extent()[axis];
    weights[axis] = axis < type.dimensions
                        ? weightsAlong(at[axis], size, sampler)
                        : weightsAlong(std::nearbyint(at[axis]), size, {false, CL_ADDRESS_CLAMP_TO_EDGE});
  }
  double sum = 0;
  auto pixel = pixels.begin();
  for (const double z : weights[2])
    for (const double y : weights[1])
      for (const double x : weights[0]) sum += x * y * z * *pixel++;
  return sum;
}

TEST_CASE("every sampler addresses and filters every type of image") {
  const TestDevice device = GENERATE(everyDevice());
  const ImageType type = GENERATE(everyImageType());
  const TestProgram program = device.build(R"(
    kernel void k(global float2* out, global const float4* places, read_only IMAGE image, sampler_t sampler) {
      const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
      const float4 at = places[get_global_id(0)];
      out[get_global_id(0)] =
          (float2)(read_imagef(image, sampler, at.AXES).x, read_imagef(image, border, convert_int4_rte(at).AXES).x);
    })",
                                           type.options());
  const auto pixels = randomValues<cl_float>(type.pixelCount(), 1, 2);
  const auto image = imageOf(device, type, pixels);
  constexpr size_t count = 200;
  const auto places = randomValues<cl_float>(4 * count, -2, 6);
  auto wholePlaces = places;
  for (cl_float& coordinate : wholePlaces) coordinate = std::nearbyint(coordinate);

  for (const Sampler& sampler : everySampler()) {
    std::vector<cl_float> results(2 * count);
    program.run("k", {.global = {count}}, results, places, image,
                create(clCreateSampler, device.context(), sampler.isNormalised, sampler.addressing, sampler.filter));
    double error = 0;
    for (size_t index = 0; index < count; ++index) {
      const double sampled = sample(type, pixels, sampler, &places[4 * index]);
      const double indexed = sample(type, pixels, {false, CL_ADDRESS_CLAMP}, &wholePlaces[4 * index]);
      error += std::abs(results[2 * index] - sampled) + std::abs(results[2 * index + 1] - indexed);
    }
    CAPTURE(type.name, sampler.isNormalised, sampler.addressing, sampler.filter);
    CHECK(error < 1e-6 * count);
  }
}

TEST_CASE("a read-write image sees its own writes, and drops those outside it") {
  const TestDevice device = GENERATE(everyDevice());
  const ImageType type = GENERATE(everyImageType());
  std::vector<cl_float> pixels(type.pixelCount());
  std::iota(pixels.begin(), pixels.end(), 0);
  const auto image = imageOf(device, type, pixels);
  const auto [width, height, depth] = type.extent();
  device
      .build(R"(
        kernel void k(read_write IMAGE image) {
          const int4 at = (int4)(get_global_id(0) - 2, get_global_id(1), get_global_id(2), 0);
          write_imagef(image, at.AXES, read_imagef(image, at.AXES) + 1);
          atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
          write_imagef(image, at.AXES, read_imagef(image, at.AXES) * 2);
        })",
             type.options())
      .run("k", {.global = {size_t(width + 4), size_t(height), size_t(depth)}}, image);

  std::vector<cl_float> results(pixels.size());
  const size_t origin[3]{};
  const size_t region[]{size_t(width), size_t(height), size_t(depth)};
  CL_OK(clEnqueueReadImage(device.queue(), image, CL_TRUE, origin, region, 0, 0, results.data(), 0, nullptr, nullptr));
  for (cl_float& pixel : pixels) pixel = (pixel + 1) * 2;
  CHECK(results == pixels);
}

TEST_CASE("wild coordinates stay inside the image") {
  const TestDevice device = GENERATE(everyDevice());
  const ImageType type{"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY, 2, 2};
  const auto image = imageOf(device, type, std::vector<cl_float>(type.pixelCount(), 7));
  const std::vector<cl_float> coordinates{NAN, INFINITY, -INFINITY, 3e9F, -3e9F, 1e30F};
  for (const cl_addressing_mode addressing : {CL_ADDRESS_NONE, CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT}) {
    CHECK(device.run<cl_float>(R"(
      kernel void k(global float* out, global const float* at, read_only image2d_array_t image, sampler_t sampler) {
        out[get_global_id(0)] = read_imagef(image, sampler, (float4)at[get_global_id(0)]).x;
      })",
                               {.global = {coordinates.size()}}, coordinates, image,
                               create(clCreateSampler, device.context(), CL_TRUE, addressing, CL_FILTER_NEAREST)) ==
          std::vector<cl_float>(coordinates.size(), 7));
  }
}

TEST_CASE("a kernel can query its images") {
  const TestDevice device = GENERATE(everyDevice());
  const auto blank = [&](const ImageType& type) {
    return imageOf(device, type, std::vector<cl_float>(type.pixelCount()));
  };
  std::vector<cl_int> answers(8);
  device
      .build(R"(
        kernel void k(global int8* out, read_only image3d_t volume, write_only image1d_array_t rows) {
          *out = (int8)(get_image_dim(volume), get_image_width(rows), get_image_array_size(rows),
                        get_image_channel_order(rows), get_image_channel_data_type(volume));
        })")
      .run("k", {}, answers, blank({"", CL_MEM_OBJECT_IMAGE3D, 3, 0}), blank({"", CL_MEM_OBJECT_IMAGE1D_ARRAY, 1, 9}));
  CHECK(answers == std::vector{5, 4, 3, 0, 5, 9, CL_R, CL_FLOAT});
}

}  // namespace
}  // namespace tuff::test

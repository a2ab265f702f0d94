// Every format that a device lists, against decoding that follows the specification's text.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "tests/builtins/reference/componentwise.hpp"

namespace tuff::test {
namespace {

constexpr size_t pixelCount = 300;

/// The channels in memory. I is intensity, and L luminance.
const std::map<cl_channel_order, std::string> layouts{
    {CL_R, "R"},         {CL_A, "A"},         {CL_RG, "RG"},      {CL_RA, "RA"},     {CL_RGB, "RGB"},
    {CL_RGBA, "RGBA"},   {CL_BGRA, "BGRA"},   {CL_ARGB, "ARGB"},  {CL_ABGR, "ABGR"}, {CL_DEPTH, "R"},
    {CL_INTENSITY, "I"}, {CL_LUMINANCE, "L"}, {CL_sRGBA, "RGBA"}, {CL_sBGRA, "BGRA"}};

struct Encoding {
  ScalarType stored;
  bool isNormalised = false;
  std::vector<int> packedWidths;  ///< Of red, green and blue.
};

Encoding encodingOf(cl_channel_type type) {
  const std::map<cl_channel_type, Encoding> encodings{{CL_SNORM_INT8, {charType, true}},
                                                      {CL_SNORM_INT16, {shortType, true}},
                                                      {CL_UNORM_INT8, {ucharType, true}},
                                                      {CL_UNORM_INT16, {ushortType, true}},
                                                      {CL_UNORM_SHORT_565, {ushortType, true, {5, 6, 5}}},
                                                      {CL_UNORM_SHORT_555, {ushortType, true, {5, 5, 5}}},
                                                      {CL_UNORM_INT_101010, {uintType, true, {10, 10, 10}}},
                                                      {CL_SIGNED_INT8, {charType}},
                                                      {CL_SIGNED_INT16, {shortType}},
                                                      {CL_SIGNED_INT32, {intType}},
                                                      {CL_UNSIGNED_INT8, {ucharType}},
                                                      {CL_UNSIGNED_INT16, {ushortType}},
                                                      {CL_UNSIGNED_INT32, {uintType}},
                                                      {CL_HALF_FLOAT, {halfType}},
                                                      {CL_FLOAT, {floatType}}};
  return encodings.at(type);
}

/// One channel of one pixel.
struct Channel {
  char role;
  Number stored;
  Number scale;  ///< What stands for 1.
  bool isSrgb;

  [[nodiscard]] size_t component() const { return role == 'I' || role == 'L' ? 0 : std::string("RGBA").find(role); }
};

class Format {
 public:
  explicit Format(cl_image_format format)
      : format_(format),
        layout_(layouts.at(format.image_channel_order)),
        encoding_(encodingOf(format.image_channel_data_type)) {}

  [[nodiscard]] const ScalarType& stored() const { return encoding_.stored; }
  [[nodiscard]] bool isNormalised() const { return encoding_.isNormalised; }
  [[nodiscard]] bool isDepth() const { return format_.image_channel_order == CL_DEPTH; }
  [[nodiscard]] size_t channelCount() const { return layout_.size(); }
  [[nodiscard]] size_t imageSize() const {
    return pixelCount * stored().bits / 8 * (encoding_.packedWidths.empty() ? channelCount() : 1);
  }
  [[nodiscard]] ScalarType colorType() const {
    return isNormalised() || stored().isFloat() ? floatType : integerType(32, stored().isSigned);
  }
  [[nodiscard]] std::string kernel(const std::string& action) const {
    return action + (isDepth() ? "_depth" : "_" + colorType().name);
  }

  [[nodiscard]] Owned<cl_mem> image(const TestDevice& device, std::vector<std::byte> pixels) const {
    const cl_image_desc shape{.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = pixelCount, .image_height = 1};
    return create(clCreateImage, device.context(), CL_MEM_COPY_HOST_PTR, &format_, &shape, pixels.data());
  }

  [[nodiscard]] std::vector<Channel> channelsOf(const std::vector<std::byte>& pixels) const {
    const bool isSrgb = format_.image_channel_order == CL_sRGBA || format_.image_channel_order == CL_sBGRA;
    std::vector<Channel> channels;
    for (const Number value : stored().decode(pixels)) {
      const char role = layout_[channels.size() % channelCount()];
      if (encoding_.packedWidths.empty())
        channels.push_back({role, value, isNormalised() ? stored().greatest() : 1, isSrgb && role != 'A'});
      else
        appendFields(channels, value);
    }
    return channels;
  }

 private:
  void appendFields(std::vector<Channel>& channels, Number pixel) const {
    const std::vector<int>& widths = encoding_.packedWidths;
    int shift = widths[0] + widths[1] + widths[2];
    for (size_t field = 0; field < 3; ++field) {
      shift -= widths[field];
      const unsigned mask = (1U << widths[field]) - 1;
      channels.push_back({layout_[field], Number(unsigned(pixel) >> shift & mask), Number(mask), false});
    }
  }

  cl_image_format format_;
  std::string layout_;
  Encoding encoding_;
};

Numbers colorsOf(const Format& format, const std::vector<std::byte>& pixels) {
  Numbers colors;
  size_t index = 0;
  for (const Channel& channel : format.channelsOf(pixels)) {
    if (index++ % format.channelCount() == 0) colors.insert(colors.end(), {0, 0, 0, 1});
    Number value = format.isNormalised() ? fmaxl(channel.stored / channel.scale, -1) : channel.stored;
    if (channel.isSrgb) value = value <= 0.04045 ? value / 12.92 : powl((value + 0.055) / 1.055, 2.4);
    std::fill_n(colors.end() - 4 + channel.component(), channel.role == 'I' ? 4 : channel.role == 'L' ? 3 : 1, value);
  }
  return colors;
}

bool isStoredWell(const TestDevice& device, const Format& format, const Channel& channel, Number value) {
  const ScalarType& type = format.stored();
  if (type.isFloat()) return agrees(device, type, channel.stored, type.round(value));
  if (!format.isNormalised()) return channel.stored == std::clamp(value, type.least(), type.greatest());
  value = std::isnan(value) ? 0 : std::clamp<Number>(value, type.isSigned ? -1 : 0, 1);
  if (channel.isSrgb) value = value < 0.0031308 ? value * 12.92 : 1.055 * powl(value, 1 / 2.4L) - 0.055;
  return fabsl(channel.stored - value * channel.scale) <= (channel.isSrgb ? 0.52 : 0.51);
}

constexpr const char* source = R"(
  #define AT (int2)(get_global_id(0), 0)
  #define ACCESS(T, suffix) \
    kernel void read_##T(global T##4* colors, read_only image2d_t image) { \
      colors[get_global_id(0)] = read_image##suffix(image, AT); \
    } \
    kernel void write_##T(global T##4* colors, write_only image2d_t image) { \
      write_image##suffix(image, AT, colors[get_global_id(0)]); \
    }
  ACCESS(float, f) ACCESS(int, i) ACCESS(uint, ui)
  kernel void read_depth(global float4* colors, read_only image2d_depth_t image) {
    colors[get_global_id(0)] = (float4)(read_imagef(image, AT), 0, 0, 1);
  }
  kernel void write_depth(global float4* colors, write_only image2d_depth_t image) {
    write_imagef(image, AT, colors[get_global_id(0)].x);
  })";

std::vector<cl_image_format> formatsOf(const TestDevice& device) {
  std::vector<cl_image_format> formats(256);
  cl_uint count = 0;
  CL_OK(clGetSupportedImageFormats(device.context(), CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, formats.size(),
                                   formats.data(), &count));
  REQUIRE(count > 0);
  formats.resize(count);
  return formats;
}

TEST_CASE("every format is read as the specification says") {
  const TestDevice device = GENERATE(everyDevice());
  const TestProgram program = device.build(source, "-cl-std=CL3.0");
  for (const cl_image_format& listed : formatsOf(device)) {
    CAPTURE(listed.image_channel_order, listed.image_channel_data_type);
    const Format format(listed);
    auto pixels = randomValues<std::byte>(format.imageSize());
    std::fill_n(pixels.begin(), 16, std::byte(0xFF));
    std::vector<std::byte> colors(16 * pixelCount);
    program.run(format.kernel("read"), {.global = {pixelCount}}, colors, format.image(device, pixels));
    const bool isSrgb = format.channelsOf(pixels)[0].isSrgb;
    CHECK(std::ranges::equal(format.colorType().decode(colors), colorsOf(format, pixels), [&](Number x, Number y) {
      const bool isExact = !format.isNormalised() || y == 0 || fabsl(y) == 1;
      return agrees(device, format.colorType(), x, y, isExact ? 0 : isSrgb ? 1024 : 1.5);
    }));
  }
}

TEST_CASE("every format is written with rounding and saturation") {
  const TestDevice device = GENERATE(everyDevice());
  const TestProgram program = device.build(source, "-cl-std=CL3.0");
  for (const cl_image_format& listed : formatsOf(device)) {
    CAPTURE(listed.image_channel_order, listed.image_channel_data_type);
    const Format format(listed);
    Numbers colors = format.colorType().samples(0);
    if (format.colorType().isFloat())
      for (const float value : randomValues<float>(pixelCount * 4, -1.1F, 1.1F)) colors.push_back(value);
    colors.resize(pixelCount * 4);

    std::vector<std::byte> pixels(format.imageSize());
    const auto image = format.image(device, pixels);
    program.run(format.kernel("write"), {.global = {pixelCount}}, format.colorType().encode(colors), image);
    const size_t origin[3]{};
    const size_t region[]{pixelCount, 1, 1};
    CL_OK(clEnqueueReadImage(device.queue(), image, CL_TRUE, origin, region, 0, 0, pixels.data(), 0, nullptr, nullptr));
    size_t index = 0;
    CHECK(std::ranges::all_of(format.channelsOf(pixels), [&](const Channel& channel) {
      return isStoredWell(device, format, channel, colors[index++ / format.channelCount() * 4 + channel.component()]);
    }));
  }
}

}  // namespace
}  // namespace tuff::test

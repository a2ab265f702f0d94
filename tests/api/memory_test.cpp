#include <algorithm>
#include <array>
#include <atomic>
#include <cfenv>
#include <future>
#include <numeric>

#include "tests/support/events.hpp"
#include "tests/support/test_device.hpp"

namespace tuff::test {
namespace {

using Content = std::vector<cl_uchar>;
using Triple = std::array<size_t, 3>;

Owned<cl_mem> subBuffer(cl_mem buffer, size_t origin, size_t size, cl_mem_flags flags = 0) {
  const cl_buffer_region region{origin, size};
  return create(clCreateSubBuffer, buffer, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

/// The offsets of a rectangle's bytes.
std::vector<size_t> offsetsOf(const Triple& origin, const Triple& region, size_t rowPitch, size_t slicePitch) {
  std::vector<size_t> offsets;
  for (size_t z = origin[2]; z < origin[2] + region[2]; ++z) {
    for (size_t y = origin[1]; y < origin[1] + region[1]; ++y) {
      for (size_t x = origin[0]; x < origin[0] + region[0]; ++x) offsets.push_back(x + y * rowPitch + z * slicePitch);
    }
  }
  return offsets;
}

TEST_CASE("a copy of a rectangle within a buffer is refused exactly when it overlaps or leaves the buffer") {
  const TestDevice device = GENERATE(everyDevice());
  Content model = randomValues<cl_uchar>(150);
  const Owned<cl_mem> buffer = device.buffer(model);
  for (uint64_t seed = 0; seed < 300; ++seed) {
    const std::vector<size_t> n = randomValues<size_t>(9, 0, 4, seed);
    const Triple from{n[0], n[1], n[2]};
    const Triple to{2 * n[3], n[4], n[5]};
    const Triple region{1 + n[6], 1 + n[7], 1 + n[8] / 2};
    const std::vector<size_t> sources = offsetsOf(from, region, 7, 35);
    const std::vector<size_t> targets = offsetsOf(to, region, 7, 35);
    cl_int expected = std::ranges::find_first_of(sources, targets) != sources.end() ? CL_MEM_COPY_OVERLAP : CL_SUCCESS;
    if (std::max(sources.back(), targets.back()) >= model.size()) expected = CL_INVALID_VALUE;
    REQUIRE(clEnqueueCopyBufferRect(device.queue(), buffer, buffer, from.data(), to.data(), region.data(), 7, 35, 7, 35,
                                    0, nullptr, nullptr) == expected);
    for (size_t index = 0; expected == CL_SUCCESS && index < sources.size(); ++index)
      model[targets[index]] = model[sources[index]];
  }
  CHECK(device.read<cl_uchar>(buffer) == model);
}

TEST_CASE("sizes and offsets that overflow are refused") {
  const TestDevice device = allDevices().front();
  Content host(16);
  const Owned<cl_mem> buffer = device.buffer(host);
  CHECK(creationStatus(clCreateBuffer, device.context(), 0, SIZE_MAX, nullptr) == CL_INVALID_BUFFER_SIZE);
  CHECK(clEnqueueReadBuffer(device.queue(), buffer, CL_TRUE, SIZE_MAX - 7, 16, host.data(), 0, nullptr, nullptr) ==
        CL_INVALID_VALUE);
  const cl_buffer_region wrapping{128, SIZE_MAX - 120};
  CHECK(creationStatus(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &wrapping) == CL_INVALID_VALUE);
  const Triple zero{};
  const Triple wrappingRows{4, (size_t{1} << 62) + 1, 1};
  CHECK(clEnqueueReadBufferRect(device.queue(), buffer, CL_TRUE, zero.data(), zero.data(), wrappingRows.data(), 0, 0, 0,
                                0, host.data(), 0, nullptr, nullptr) == CL_INVALID_VALUE);
}

TEST_CASE("sub-buffers are views, which may allow less than their buffer but not more") {
  const TestDevice device = GENERATE(everyDevice());
  const auto buffer = create(clCreateBuffer, device.context(), CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY, 512, nullptr);
  CHECK(query<cl_mem_flags>(clGetMemObjectInfo, subBuffer(buffer, 0, 1, CL_MEM_HOST_NO_ACCESS), CL_MEM_FLAGS) ==
        (CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS));
  const auto statusOfView = [&](cl_mem_flags flags, cl_buffer_region region) {
    return creationStatus(clCreateSubBuffer, buffer, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  CHECK(statusOfView(CL_MEM_READ_WRITE, {0, 1}) == CL_INVALID_VALUE);
  CHECK(statusOfView(0, {4, 1}) == CL_MISALIGNED_SUB_BUFFER_OFFSET);

  const Owned<cl_mem> upper = subBuffer(buffer, 256, 256);
  const cl_uchar value = 8;
  CHECK(clEnqueueWriteBuffer(device.queue(), upper, CL_TRUE, 0, 1, &value, 0, nullptr, nullptr) ==
        CL_INVALID_OPERATION);
  CHECK(clEnqueueCopyBuffer(device.queue(), buffer, upper, 250, 0, 10, 0, nullptr, nullptr) == CL_MEM_COPY_OVERLAP);
  CL_OK(clEnqueueFillBuffer(device.queue(), upper, &value, 1, 3, 1, 0, nullptr, nullptr));
  CHECK(device.read<cl_uchar>(buffer)[259] == value);
}

TEST_CASE("a buffer over the application's memory is mapped there, whatever its alignment") {
  const TestDevice device = GENERATE(everyDevice());
  std::vector<cl_int> host(1001, 1);
  const auto buffer = create(clCreateBuffer, device.context(), CL_MEM_USE_HOST_PTR, 4000, &host[1]);
  const TestProgram program = device.build("kernel void k(global int* data) { data[get_global_id(0)] *= 3; }");
  program.run("k", {.global = {1000}}, buffer);

  void* mapped = clEnqueueMapBuffer(device.queue(), buffer, CL_TRUE, CL_MAP_WRITE, 40, 8, 0, nullptr, nullptr, nullptr);
  REQUIRE(mapped == &host[11]);
  CHECK(std::exchange(host[11], 5) == 3);
  CL_OK(clEnqueueUnmapMemObject(device.queue(), buffer, mapped, 0, nullptr, nullptr));
  CHECK(clEnqueueUnmapMemObject(device.queue(), buffer, mapped, 0, nullptr, nullptr) == CL_INVALID_VALUE);
  program.run("k", {.global = {1000}}, buffer);
  CHECK(device.read<cl_int>(buffer)[10] == 15);
}

TEST_CASE("a buffer outlives its handle until a queued unmap or migration has run") {
  const TestDevice device = GENERATE(everyDevice());
  const bool migrates = GENERATE(false, true);
  const Owned<cl_event> gate = create(clCreateUserEvent, device.context());
  std::promise<void> going;
  const std::future<void> gone = going.get_future();
  {
    const Owned<cl_mem> buffer = device.buffer(Content(8));
    const auto note = [](cl_mem, void* promise) {
      std::promise(std::move(*static_cast<std::promise<void>*>(promise))).set_value();
    };
    CL_OK(clSetMemObjectDestructorCallback(buffer, note, &going));
    if (migrates) {
      CL_OK(clEnqueueMigrateMemObjects(device.queue(), 1, buffer.list(), CL_MIGRATE_MEM_OBJECT_HOST, 1, gate.list(),
                                       nullptr));
    } else {
      void* mapped =
          clEnqueueMapBuffer(device.queue(), buffer, CL_TRUE, CL_MAP_READ, 0, 8, 0, nullptr, nullptr, nullptr);
      CL_OK(clEnqueueUnmapMemObject(device.queue(), buffer, mapped, 1, gate.list(), nullptr));
    }
  }
  CHECK(gone.wait_for(std::chrono::seconds(0)) == std::future_status::timeout);
  CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  CL_OK(clFinish(device.queue()));
  CHECK(gone.wait_for(std::chrono::seconds(60)) == std::future_status::ready);
}

TEST_CASE("a destructor callback can create a buffer with content") {
  const TestDevice device = GENERATE(everyDevice());
  std::packaged_task<Owned<cl_mem>()> replace([context = device.context()] {
    cl_int content = 5;
    return Owned(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof content, &content, nullptr));
  });
  using Replace = decltype(replace);
  auto replacement = replace.get_future();
  const Owned<cl_event> gate = create(clCreateUserEvent, device.context());
  {
    const Owned<cl_mem> buffer = device.buffer(Content(8));
    const auto call = [](cl_mem, void* task) { Replace(std::move(*static_cast<Replace*>(task)))(); };
    CL_OK(clSetMemObjectDestructorCallback(buffer, call, &replace));
    CL_OK(clEnqueueFillBuffer(device.queue(), buffer, "x", 1, 0, 8, 1, gate.list(), nullptr));
  }
  CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  CHECK(device.read<cl_int>(replacement.get()) == std::vector{5});
}

TEST_CASE("wide vectors can be read from the application's memory where only their scalars are aligned") {
  const TestDevice device = GENERATE(everyDevice());
  alignas(64) std::array<cl_float, 17> host{};
  const auto buffer = create(clCreateBuffer, device.context(), CL_MEM_USE_HOST_PTR, 64, &host[1]);
  const auto kernel =
      device.build("__attribute__((reqd_work_group_size(1, 1, 1))) kernel void k(global float16* v) { *v += 1; }")
          .kernel();
  CL_OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), buffer.list()));
  const int launches = device.isCpu() ? 1'000'000 : 10;  // Enough for specialised code to take over.
  for (int launch = 0; launch < launches; ++launch) CL_OK(clEnqueueTask(device.queue(), kernel, 0, nullptr, nullptr));
  CHECK(device.read<cl_float>(buffer) == std::vector<cl_float>(16, launches));
}

TEST_CASE("kernels on all the devices of a context take turns on one buffer") {
  const std::vector<cl_device_id> devices = allDevices();
  const auto context = create(clCreateContext, nullptr, devices.size(), devices.data(), nullptr, nullptr);
  const char* source = "kernel void k(global uint* data) { data[get_global_id(0)] += get_global_id(0); }";
  const auto program = create(clCreateProgramWithSource, context, 1, &source, nullptr);
  CL_OK(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  const auto kernel = create(clCreateKernel, program, "k");
  std::vector<cl_uint> data(5000);
  const size_t count = data.size();
  const auto buffer = create(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, 4 * count, data.data());
  CL_OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), buffer.list()));

  Owned<cl_event> last;
  Owned<cl_command_queue> queue;
  for (size_t turn = 0; turn < 6; ++turn) {
    queue = create(clCreateCommandQueue, context, devices[turn % devices.size()], 0);
    const Owned<cl_event> previous = std::exchange(last, {});
    CL_OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &count, nullptr, turn > 0,
                                 turn > 0 ? previous.list() : nullptr, last.receive()));
  }
  CL_OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4 * count, data.data(), 0, nullptr, nullptr));
  for (size_t index = 0; index < count; ++index) REQUIRE(data[index] == 6 * index);
}

constexpr cl_image_format oneByte{CL_R, CL_UNSIGNED_INT8};

Content readImage(const TestDevice& device, cl_mem image, const Triple& origin, const Triple& region) {
  Content pixels(region[0] * region[1] * region[2]);
  CL_OK(clEnqueueReadImage(device.queue(), image, CL_TRUE, origin.data(), region.data(), 0, 0, pixels.data(), 0,
                           nullptr, nullptr));
  return pixels;
}

TEST_CASE("an image takes its pixels from the host with the given pitches") {
  const TestDevice device = GENERATE(everyDevice());
  const cl_mem_flags flags = GENERATE(CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR);
  Content host(120);
  std::iota(host.begin(), host.end(), 0);
  const cl_image_desc volume{CL_MEM_OBJECT_IMAGE3D, 4, 3, 3, 0, 10, 40};
  const cl_image_desc rows{CL_MEM_OBJECT_IMAGE1D_ARRAY, 4, 0, 0, 5, 10, 20};
  const auto imageOf = [&](const cl_image_desc& shape) {
    return create(clCreateImage, device.context(), flags, &oneByte, &shape, host.data());
  };
  CHECK(readImage(device, imageOf(volume), {1, 2, 1}, {2, 1, 2}) == Content{61, 62, 101, 102});

  const Owned<cl_mem> array = imageOf(rows);
  const Owned<cl_mem> plane = create(clCreateImage2D, device.context(), 0, &oneByte, 2, 2, 0, nullptr);
  const Triple from{2, 3, 0};
  const Triple region{2, 2, 1};
  CL_OK(clEnqueueCopyImage(device.queue(), array, plane, from.data(), Triple{}.data(), region.data(), 0, nullptr,
                           nullptr));
  CHECK(readImage(device, plane, {}, region) == Content{62, 63, 82, 83});
}

TEST_CASE("a destructor callback can create an image with content") {
  const TestDevice device = cpuDevice();
  struct Shared {
    cl_context context;
    Content pixels = Content(4 << 20);
    std::atomic<int> created = 0;
  } shared{device.context()};
  const auto call = [](cl_mem, void* data) {
    auto& state = *static_cast<Shared*>(data);
    const Owned image(
        clCreateImage2D(state.context, CL_MEM_COPY_HOST_PTR, &oneByte, 2048, 2048, 0, state.pixels.data(), nullptr));
    state.created += image != nullptr;
  };
  constexpr int rounds = 30;
  for (int round = 0; round < rounds; ++round) {
    const Owned<cl_event> gate = create(clCreateUserEvent, device.context());
    {
      const Owned<cl_mem> buffer = device.buffer(shared.pixels);
      CL_OK(clSetMemObjectDestructorCallback(buffer, call, &shared));
      CL_OK(clEnqueueFillBuffer(device.queue(), buffer, "x", 1, 0, shared.pixels.size(), 1, gate.list(), nullptr));
    }
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(clFinish(device.queue()));
  }
  CHECK(eventually([&] { return shared.created == rounds; }));
}

TEST_CASE("tiles of an image can be mapped for writing at the same time, while another device has its pixels") {
  const std::vector<cl_device_id> devices = allDevices();
  const auto context = create(clCreateContext, nullptr, devices.size(), devices.data(), nullptr, nullptr);
  const auto mapping = create(clCreateCommandQueue, context, devices.front(), 0);
  const auto filling = create(clCreateCommandQueue, context, devices.back(), 0);
  const auto image = create(clCreateImage2D, context, 0, &oneByte, 2, 3, 0, nullptr);
  const Triple whole{2, 3, 1};
  const cl_uint color[4] = {1};
  CL_OK(clEnqueueFillImage(filling, image, color, Triple{}.data(), whole.data(), 0, nullptr, nullptr));
  CL_OK(clFinish(filling));

  Content pixels(6);
  const auto readRight = [&](cl_command_queue queue, const Owned<cl_event>& after) {
    CL_OK(clEnqueueReadImage(queue, image, CL_FALSE, Triple{1}.data(), Triple{1, 3, 1}.data(), 0, 0, pixels.data(), 1,
                             after.list(), nullptr));
  };
  const Owned<cl_event> gate = create(clCreateUserEvent, context);
  const auto early = create(clCreateCommandQueue, context, devices.front(), 0);
  readRight(early, gate);

  size_t pitch = 0;
  const auto mapColumn = [&](size_t column, cl_map_flags flags) {
    return static_cast<cl_uchar*>(clEnqueueMapImage(mapping, image, CL_TRUE, flags, Triple{column}.data(),
                                                    Triple{1, 3, 1}.data(), &pitch, nullptr, 0, nullptr, nullptr,
                                                    nullptr));
  };
  cl_uchar* left = mapColumn(0, CL_MAP_WRITE_INVALIDATE_REGION);
  for (size_t row = 0; row < 3; ++row) left[row * pitch] = 7;
  CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  CL_OK(clFinish(early));
  readRight(mapping, gate);
  cl_uchar* right = mapColumn(1, CL_MAP_WRITE);
  for (cl_uchar* column : {left, right}) CL_OK(clEnqueueUnmapMemObject(mapping, image, column, 0, nullptr, nullptr));
  CL_OK(clEnqueueReadImage(mapping, image, CL_TRUE, Triple{}.data(), whole.data(), 0, 0, pixels.data(), 0, nullptr,
                           nullptr));
  CHECK(pixels == Content{7, 1, 7, 1, 7, 1});
}

TEST_CASE("filling an image over a buffer rounds to nearest, whatever the host's mode") {
  const TestDevice device = GENERATE(everyDevice());
  const Owned<cl_mem> buffer = device.buffer(Content(8));
  const cl_image_format format{CL_R, CL_UNORM_INT8};
  const cl_image_desc shape{
      .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 3, .image_height = 2, .image_row_pitch = 4, .buffer = buffer};
  const auto image = create(clCreateImage, device.context(), 0, &format, &shape, nullptr);
  const float color[4] = {0.04F};  // 10.2 of 255.
  std::fesetround(FE_UPWARD);
  const cl_int status = clEnqueueFillImage(device.queue(), image, color, Triple{1, 0, 0}.data(), Triple{2, 2, 1}.data(),
                                           0, nullptr, nullptr);
  CHECK(std::fegetround() == FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  CL_OK(status);
  CHECK(device.read<cl_uchar>(buffer) == Content{0, 10, 10, 0, 0, 10, 10, 0});
}

TEST_CASE("each way in which an image can be wrong has its error code") {
  const TestDevice device = allDevices().front();
  const auto statusOfImage = [&](cl_image_format format, cl_image_desc shape) {
    return creationStatus(clCreateImage, device.context(), 0, &format, &shape, nullptr);
  };
  CHECK(statusOfImage({CL_BGRA, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE1D, 1}) == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  CHECK(statusOfImage({CL_DEPTH, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE1D, 1}) == CL_IMAGE_FORMAT_NOT_SUPPORTED);
  CHECK(statusOfImage(oneByte, {CL_MEM_OBJECT_BUFFER, 1}) == CL_INVALID_IMAGE_DESCRIPTOR);
  CHECK(statusOfImage(oneByte, {CL_MEM_OBJECT_IMAGE1D_BUFFER, 1}) == CL_INVALID_IMAGE_DESCRIPTOR);
  CHECK(statusOfImage(oneByte, {CL_MEM_OBJECT_IMAGE2D, 1, 0}) == CL_INVALID_IMAGE_SIZE);
  CHECK(statusOfImage(oneByte, {CL_MEM_OBJECT_IMAGE3D, 1, 1, SIZE_MAX}) == CL_INVALID_IMAGE_SIZE);
}

}  // namespace
}  // namespace tuff::test

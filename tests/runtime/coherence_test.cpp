#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <random>

#include "fake_device.hpp"
#include "runtime/memory/valid_copies.hpp"

namespace tuff::test {
namespace {

using enum FakeDevice::Timing;
using Content = std::vector<cl_uchar>;

constexpr FakeDevice::Traits unified{InsideSubmit};
constexpr FakeDevice::Traits discrete{OnItsThread, true, true};

Content read(cl_command_queue queue, cl_mem buffer, size_t offset, size_t size) {
  Content content(size);
  CL_OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, size, content.data(), 0, nullptr, nullptr));
  return content;
}

void fill(cl_command_queue queue, cl_mem buffer, cl_uchar value, size_t offset, size_t size) {
  CL_OK(clEnqueueFillBuffer(queue, buffer, &value, 1, offset, size, 0, nullptr, nullptr));
  CL_OK(clFinish(queue));
}

ByteRange randomRange(std::mt19937& random, size_t size) {
  const size_t begin = random() % size;
  return {begin, begin + 1 + random() % (size - begin)};
}

TEST_CASE("the valid copies of ranges agree with a record for each byte") {
  std::mt19937 random(GENERATE(range(0, 2)));
  ValidCopies copies;
  std::vector<unsigned> model(40, ~0U);
  for (int step = 0; step < 2000; ++step) {
    const unsigned copy = random() % 3;
    const ByteRange range = randomRange(random, model.size());
    for (const ValidCopies::Gap& gap : copies.gaps(copy, range)) {
      for (uint64_t byte = gap.range.begin; byte < gap.range.end; ++byte) {
        REQUIRE((model[byte] & (1U << copy | 1U << gap.source)) == 1U << gap.source);
        model[byte] |= 1U << copy;
      }
      copies.noteRefresh(copy, gap.range);
    }
    const auto bytes = std::span(model).subspan(range.begin, range.size());
    REQUIRE(std::ranges::all_of(bytes, [&](unsigned valid) { return valid >> copy & 1; }));
    if (random() % 2 == 0) continue;
    copies.noteWrite(copy, range);
    std::ranges::fill(bytes, 1U << copy);
  }
}

TEST_CASE("fills, maps and reads through any of several memories see one buffer") {
  std::mt19937 random(GENERATE(range(0, 4)));
  const cl_mem_flags flags = GENERATE(CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR);
  std::vector devices{unified, discrete, discrete, unified};
  std::ranges::shuffle(devices, random);
  const FakeContext context(devices);
  Content model(300, 9);
  Content initial = model;
  const Owned<cl_mem> buffer = create(clCreateBuffer, context.handle(), flags, initial.size(), initial.data());
  const auto anyQueue = [&] { return context.queue(random() % devices.size()); };

  for (cl_uchar step = 0; step < 100; ++step) {
    const auto [begin, end] = randomRange(random, model.size());
    const auto expected = std::span(model).subspan(begin, end - begin);
    if (random() % 2 == 0) {
      fill(anyQueue(), buffer, step, begin, expected.size());
    } else {
      const cl_map_flags access = random() % 2 == 0 ? CL_MAP_WRITE : CL_MAP_WRITE_INVALIDATE_REGION;
      void* pointer =
          clEnqueueMapBuffer(anyQueue(), buffer, CL_TRUE, access, begin, expected.size(), 0, nullptr, nullptr, nullptr);
      const std::span mapped(static_cast<cl_uchar*>(pointer), expected.size());
      REQUIRE((access != CL_MAP_WRITE || std::ranges::equal(mapped, expected)));
      std::ranges::fill(mapped, step);
      cl_command_queue queue = anyQueue();
      CL_OK(clEnqueueUnmapMemObject(queue, buffer, pointer, 0, nullptr, nullptr));
      CL_OK(clFinish(queue));
    }
    std::ranges::fill(expected, step);
    const ByteRange seen = randomRange(random, model.size());
    REQUIRE(read(anyQueue(), buffer, seen.begin, seen.size()) == Content(&model[seen.begin], model.data() + seen.end));
  }
}

TEST_CASE("what the host writes to a mapped part of an image survives an unmap on another device") {
  const FakeContext context({unified, discrete});
  Content host(6);
  const cl_image_format format{CL_R, CL_UNSIGNED_INT8};
  const auto image = create(clCreateImage2D, context.handle(), CL_MEM_USE_HOST_PTR, &format, 3, 2, 0, host.data());
  const size_t origin[] = {0, 0, 0};
  const size_t whole[] = {3, 2, 1};
  const size_t column[] = {1, 2, 1};
  Content pixels(6, 1);
  CL_OK(clEnqueueWriteImage(context.queue(1), image, CL_TRUE, origin, whole, 0, 0, pixels.data(), 0, nullptr, nullptr));
  size_t pitch = 0;
  void* mapped = clEnqueueMapImage(context.queue(1), image, CL_TRUE, CL_MAP_WRITE, origin, column, &pitch, nullptr, 0,
                                   nullptr, nullptr, nullptr);
  host[0] = host[3] = 2;
  CL_OK(clEnqueueUnmapMemObject(context.queue(0), image, mapped, 0, nullptr, nullptr));
  CL_OK(clEnqueueReadImage(context.queue(0), image, CL_TRUE, origin, whole, 0, 0, pixels.data(), 0, nullptr, nullptr));
  CHECK(pixels == Content{2, 1, 1, 2, 1, 1});
}

TEST_CASE("two devices write disjoint sub-buffers without moving anything") {
  const FakeContext context({discrete, discrete});
  const Owned<cl_mem> buffer = context.buffer(256);
  for (size_t half = 0; half < 2; ++half) {
    const cl_buffer_region region{128 * half, 128};
    fill(context.queue(half), create(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region), 1 + half, 0,
         128);
  }
  CHECK(context.device(0).copiedBytes + context.device(1).copiedBytes == 0);
  CHECK(read(context.queue(0), buffer, 127, 2) == Content{1, 2});
}

TEST_CASE("devices that can use the same memory share one copy") {
  const FakeContext context({unified, unified});
  const Owned<cl_mem> buffer = context.buffer(1);
  const auto mapThrough = [&](size_t device) {
    return clEnqueueMapBuffer(context.queue(device), buffer, CL_TRUE, CL_MAP_READ, 0, 1, 0, nullptr, nullptr, nullptr);
  };
  CHECK(mapThrough(0) == mapThrough(1));
}

TEST_CASE("migration follows the order of execution, not that of enqueuing") {
  const FakeContext context({discrete, discrete});
  const Owned<cl_mem> buffer = context.buffer(1);
  const Owned<cl_event> gate = context.userEvent();
  cl_uchar seen = 0;
  CL_OK(clEnqueueReadBuffer(context.queue(0), buffer, CL_FALSE, 0, 1, &seen, 1, gate.list(), nullptr));
  fill(context.queue(1), buffer, 7, 0, 1);
  CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  CL_OK(clFinish(context.queue(0)));
  CHECK(seen == 7);
}

TEST_CASE("a device that is out of memory fails only the call concerned") {
  const FakeContext context({discrete, discrete});
  const Owned<cl_mem> buffer = context.buffer(1);
  fill(context.queue(0), buffer, 5, 0, 1);
  context.device(0).isOutOfMemory = context.device(1).isOutOfMemory = true;
  CHECK(creationStatus(clCreateBuffer, context.handle(), 0, 1, nullptr) == CL_MEM_OBJECT_ALLOCATION_FAILURE);
  CHECK(clEnqueueMigrateMemObjects(context.queue(1), 1, buffer.list(), 0, 0, nullptr, nullptr) ==
        CL_MEM_OBJECT_ALLOCATION_FAILURE);
  context.device(1).isOutOfMemory = false;
  CHECK(read(context.queue(1), buffer, 0, 1) == Content{5});
}

}  // namespace
}  // namespace tuff::test

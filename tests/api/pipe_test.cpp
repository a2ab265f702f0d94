#include <algorithm>
#include <numeric>

#include "tests/support/test_device.hpp"

namespace tuff::test {
namespace {

using Numbers = std::vector<cl_int>;

Numbers countingFrom(cl_int first, size_t count) {
  Numbers numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

TEST_CASE("a pipe takes packets until it is full, and gives each back once") {
  const TestDevice device = GENERATE(everyDevice());
  const TestProgram program = device.build(R"(
    kernel void put(write_only pipe int packets, global int* written) {
      const int value = get_global_id(0);
      written[value] = write_pipe(packets, &value) == 0 ? value : -1;
    }
    kernel void take(read_only pipe int packets, global int* taken) {
      if (read_pipe(packets, &taken[get_global_id(0)]) != 0) taken[get_global_id(0)] = -1;
    })",
                                           "-cl-std=CL3.0");
  const Owned<cl_mem> pipe = create(clCreatePipe, device.context(), 0, 4, 100, nullptr);
  for (int lap = 0; lap < 3; ++lap) {
    Numbers written(150);
    Numbers taken(150);
    program.run("put", {.global = {150}}, pipe, written);
    program.run("take", {.global = {150}}, pipe, taken);
    CHECK(std::ranges::count(written, -1) == 50);
    CHECK(std::ranges::is_permutation(written, taken));
  }
}

TEST_CASE("packets that a work-group reserves stay together and in order") {
  const TestDevice device = GENERATE(everyDevice());
  const TestProgram program = device.build(R"(
    kernel void put(write_only pipe int packets) {
      const int value = get_global_id(0);
      const reserve_id_t reservation = work_group_reserve_write_pipe(packets, get_local_size(0));
      write_pipe(packets, reservation, get_local_id(0), &value);
      work_group_commit_write_pipe(packets, reservation);
    }
    kernel void take(read_only pipe int packets, global int* taken) {
      const uint count = get_pipe_num_packets(packets);
      reserve_id_t reservation = reserve_read_pipe(packets, count + 1);
      if (is_valid_reserve_id(reservation) || is_valid_reserve_id(CLK_NULL_RESERVE_ID)) return;
      reservation = reserve_read_pipe(packets, count);
      for (uint index = 0; index < count; ++index) read_pipe(packets, reservation, index, &taken[index]);
      commit_read_pipe(packets, reservation);
    })",
                                           "-cl-std=CL2.0");
  const Owned<cl_mem> pipe = create(clCreatePipe, device.context(), 0, 4, 200, nullptr);
  Numbers taken(200);
  program.run("put", {.global = {200}, .local = {20}}, pipe);
  program.run("take", {}, pipe, taken);
  CHECK(std::ranges::is_permutation(taken, countingFrom(0, 200)));
  for (auto group = taken.begin(); group != taken.end(); group += 20) {
    CHECK(Numbers(group, group + 20) == countingFrom(*group, 20));
  }
}

TEST_CASE("a pipe is no buffer") {
  const TestDevice device = allDevices().front();
  CHECK(creationStatus(clCreatePipe, device.context(), 0, 0, 1, nullptr) == CL_INVALID_PIPE_SIZE);
  const Owned<cl_mem> pipe = create(clCreatePipe, device.context(), 0, 4, 3, nullptr);
  CHECK(query<cl_uint>(clGetPipeInfo, pipe, CL_PIPE_MAX_PACKETS) == 3);
  CHECK(clEnqueueCopyBuffer(device.queue(), pipe, pipe, 0, 4, 4, 0, nullptr, nullptr) == CL_INVALID_MEM_OBJECT);
}

}  // namespace
}  // namespace tuff::test

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <numeric>

#include "tests/support/test_device.hpp"

using namespace tuff::test;

TEST_CASE("each kind of spin lock hands out distinct tickets, which survive a barrier") {
  const TestDevice device = cpuDevice();
  const std::string acquire =
      GENERATE("while (atomic_cmpxchg(lock, 0, 1)) {}", "while (atomic_cmpxchg(lock + lock[1], 0, 1)) {}",
               "int free; do free = *lock & ~1; while (atomic_cmpxchg(lock, free, free | 1) != free);",
               "while (atomic_xchg(lock + get_sub_group_size() / 100, 1)) {}",
               "int old; do old = *lock; while (atomic_cmpxchg(lock, old, 1) != 0 || old);",
               "int old; do { do old = *lock; while (atomic_cmpxchg(lock, old, old | 1) != old); } while (old);");
  CAPTURE(acquire);
  std::vector<cl_int> tickets(2048);
  std::vector<cl_int> lock(2);
  std::vector<cl_int> counter(1);
  device
      .build(R"(
    kernel void k(global int* tickets, volatile global int* lock, global int* counter) {
      float work = get_global_id(0);
      for (int turn = 0; turn < 200; ++turn) work = sqrt(work + turn);
      )" + acquire +
                 R"(
      atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
      int ticket = (*counter)++;
      atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
      atomic_xchg(lock, 0);
      barrier(CLK_GLOBAL_MEM_FENCE);
      tickets[get_global_id(0)] = ticket + (work < 0);
    })",
             "-cl-std=CL3.0")
      .run("k", {{tickets.size()}, {64}}, tickets, lock, counter);
  std::ranges::sort(tickets);
  std::vector<cl_int> expected(tickets.size());
  std::iota(expected.begin(), expected.end(), 0);
  CHECK((tickets == expected));
}

TEST_CASE("work-items take turns at a semaphore, and at a pool of locks") {
  const TestDevice device = cpuDevice();
  const std::string visit = GENERATE(
      "while (atomic_inc(places) >= 2) atomic_dec(places); atomic_inc(count); atomic_dec(places);",
      "int i = 0; while (atomic_cmpxchg(places + i, 0, 1)) i ^= 1; atomic_inc(count); atomic_xchg(places + i, 0);");
  CAPTURE(visit);
  std::vector<cl_int> places(2);
  std::vector<cl_int> count(1);
  device.build("kernel void k(global int* places, global int* count) {" + visit + "}")
      .run("k", {{512}, {64}}, places, count);
  CHECK(count[0] == 512);
}

TEST_CASE("a compare-and-swap's result can be used under a branch, in a sub-group") {
  const TestDevice device = cpuDevice();
  std::vector<cl_int> cells(64);
  std::iota(cells.begin(), cells.end(), 0);
  device
      .build(R"(
    kernel void k(global int* cells) {
      int count = sub_group_reduce_add(1);
      int old = atomic_cmpxchg(cells + get_global_id(0), 0, -1);
      if (old != 0) cells[get_global_id(0)] = old + count;
    })",
             "-cl-std=CL3.0")
      .run("k", {{64}, {64}}, cells);
  std::vector<cl_int> expected(64);
  std::iota(expected.begin(), expected.end(), 16);
  expected[0] = -1;
  CHECK(cells == expected);
}

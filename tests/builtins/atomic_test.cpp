#include <algorithm>
#include <numeric>

#include "tests/builtins/reference/scalar_type.hpp"

namespace tuff::test {
namespace {

constexpr size_t itemCount = 6000;
const Range manyGroups{.global = {itemCount}, .local = {60}};

TEST_CASE("the atomics of OpenCL 1.x lose no update between work-groups") {
  const TestDevice device = GENERATE(everyDevice());
  const ScalarType type = GENERATE(intType, uintType, longType, ulongType);
  if (type.bits == 64 && !device.has("cl_khr_int64_extended_atomics")) return;
  const Numbers values = type.decode(randomValues<std::byte>(itemCount * type.bits / 8));
  auto cells = type.encode({0, 0, 0, 0, type.greatest(), type.least(), 0, 0, type.wrap(-1), 0});
  device
      .build(declareAsT(type) + R"(
        kernel void k(global T* cells, global const T* values) {
          const T value = values[get_global_id(0)];
          atom_add(cells, value);
          atom_sub(cells + 1, value);
          atom_inc(cells + 2);
          atom_dec(cells + 3);
          atom_min(cells + 4, value);
          atom_max(cells + 5, value);
          atom_xor(cells + 6, value);
          atom_or(cells + 7, value & 0xF0);
          atom_and(cells + 8, value | 0x0F);
          for (T seen = 0, old; (old = atom_cmpxchg(cells + 9, seen, seen + 3)) != seen;) seen = old;
        })")
      .run("k", manyGroups, cells, type.encode(values));

  __int128 sum = 0;
  __int128 parity = 0;
  for (const Number value : values) {
    sum += __int128(value);
    parity ^= __int128(value);
  }
  CHECK(type.decode(cells) == Numbers{type.wrap(sum), type.wrap(-sum), itemCount, type.wrap(-__int128(itemCount)),
                                      std::ranges::min(values), std::ranges::max(values), type.wrap(parity), 0xF0, 0x0F,
                                      3 * itemCount});
}

TEST_CASE("each work-item gets a different old value from an atomic") {
  const TestDevice device = GENERATE(everyDevice());
  std::vector<cl_float> last{0};
  std::vector<cl_float> exchanged(itemCount);
  std::vector<cl_uint> tickets(itemCount);
  device
      .build(R"(
        kernel void k(global uint* tickets, global float* exchanged, global float* last) {
          local uint next;
          if (get_local_id(0) == 0) next = get_global_id(0);
          barrier(CLK_LOCAL_MEM_FENCE);
          tickets[get_global_id(0)] = atomic_inc(&next);
          exchanged[get_global_id(0)] = atomic_xchg(last, get_global_id(0) + 1.0f);
        })")
      .run("k", manyGroups, tickets, exchanged, last);
  exchanged.push_back(last[0]);
  std::vector<cl_uint> each(itemCount + 1);
  std::iota(each.begin(), each.end(), 0);
  CHECK(std::ranges::is_permutation(tickets, std::span(each).first(itemCount)));
  std::ranges::sort(exchanged);
  CHECK(std::ranges::equal(exchanged, each, [](cl_float x, cl_uint y) { return x == cl_float(y); }));
}

TEST_CASE("C11 atomics take orders and scopes that are constant, variable or implied") {
  const TestDevice device = GENERATE(everyDevice());
  std::vector<cl_int> cells(5);
  device
      .build(R"(
        void add(volatile atomic_int* cell, memory_order order, memory_scope scope) {
          int seen = atomic_load_explicit(cell, memory_order_relaxed, scope);
          while (!atomic_compare_exchange_weak_explicit(cell, &seen, seen + 2, order, memory_order_relaxed, scope));
        }
        kernel void k(global atomic_int* cells) {
          atomic_fetch_add(cells, 1);
          add(cells + 1, memory_order_acq_rel, memory_scope_device);
          atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
          if (!atomic_flag_test_and_set((global atomic_flag*)cells + 2)) atomic_fetch_sub(cells + 3, 1);
          work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
          atomic_store_explicit(cells + 4, 7, memory_order_release);
        })",
             "-cl-std=CL3.0")
      .run("k", manyGroups, cells);
  CHECK(cells == std::vector<cl_int>{itemCount, 2 * itemCount, 1, -1, 7});
}

TEST_CASE("floating-point atomics add, subtract and find extremes") {
  const TestDevice device = GENERATE(everyDevice());
  if (!device.has("__opencl_c_ext_fp32_global_atomic_add")) return;
  std::vector<cl_float> cells(4);
  device
      .build(R"(
        kernel void k(global atomic_float* cells) {
          const float value = get_global_id(0) - 100.0f;
          atomic_fetch_add(cells, 0.5f);
          atomic_fetch_sub(cells + 1, 2.0f);
          atomic_fetch_min(cells + 2, value);
          atomic_fetch_max(cells + 3, value);
        })",
             "-cl-std=CL3.0")
      .run("k", manyGroups, cells);
  CHECK(cells == std::vector<cl_float>{0.5F * itemCount, -2.0F * itemCount, -100, itemCount - 101});
}

}  // namespace
}  // namespace tuff::test

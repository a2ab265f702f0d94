// The builtins that kernels may use when they are compiled for the host, each in its plainest form. Work-items run
// one at a time there, so atomics are ordinary updates.
#include <opencl-c-base.h>

#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable

// Matches WorkItem in reference.cpp.
struct {
  size_t dimensions, offset[3], globalSize[3], enqueuedSize[3], groupCount[3], group[3], localSize[3], local_[3];
  void (*barrier)(void);
} workItem;

#define BUILTIN static inline __attribute__((overloadable))

#define QUERY(name, value, beyond) \
  BUILTIN size_t name(uint d) { return d < 3 ? (value) : (beyond); }
QUERY(get_global_offset, workItem.offset[d], 0)
QUERY(get_global_size, workItem.globalSize[d], 1)
QUERY(get_enqueued_local_size, workItem.enqueuedSize[d], 1)
QUERY(get_num_groups, workItem.groupCount[d], 1)
QUERY(get_group_id, workItem.group[d], 0)
QUERY(get_local_size, workItem.localSize[d], 1)
QUERY(get_local_id, workItem.local_[d], 0)
QUERY(get_global_id, workItem.offset[d] + workItem.group[d] * workItem.enqueuedSize[d] + workItem.local_[d], 0)
BUILTIN uint get_work_dim(void) { return workItem.dimensions; }
BUILTIN void barrier(uint flags) { workItem.barrier(); }
BUILTIN void mem_fence(uint flags) {}

#define ORDERED(T)                                  \
  BUILTIN T min(T x, T y) { return y < x ? y : x; } \
  BUILTIN T max(T x, T y) { return x < y ? y : x; } \
  BUILTIN T clamp(T x, T low, T high) { return min(max(x, low), high); }
ORDERED(int);
ORDERED(uint);
ORDERED(long);
ORDERED(ulong);
ORDERED(float);
ORDERED(int4);
ORDERED(uint4);
ORDERED(uchar4);

BUILTIN uint rotate(uint x, uint count) { return x << count | x >> (32 - count); }
BUILTIN uint popcount(uint x) { return __builtin_popcount(x); }
BUILTIN uint clz(uint x) { return x == 0 ? 32 : __builtin_clz(x); }
BUILTIN uint mul_hi(uint x, uint y) { return (ulong)x * y >> 32; }
BUILTIN uint abs(int x) { return x < 0 ? -(uint)x : x; }
BUILTIN int mad24(int x, int y, int z) { return x * y + z; }
BUILTIN float fabs(float x) { return __builtin_fabsf(x); }
BUILTIN int any(int4 x) { return x.x < 0 || x.y < 0 || x.z < 0 || x.w < 0; }
BUILTIN int all(int4 x) { return !any(~x); }

#define convert_uchar4(x) __builtin_convertvector(x, uchar4)
#define convert_uint4(x) __builtin_convertvector(x, uint4)
#define convert_int4(x) __builtin_convertvector(x, int4)
#define convert_float4(x) __builtin_convertvector(x, float4)
#define convert_uint2(x) __builtin_convertvector(x, uint2)
#define convert_ulong2(x) __builtin_convertvector(x, ulong2)

#define VECTOR_ACCESS(T, N)                                      \
  BUILTIN T##N vload##N(size_t index, const T* start) {          \
    T##N value;                                                  \
    for (int i = 0; i < N; ++i) value[i] = start[index * N + i]; \
    return value;                                                \
  }                                                              \
  BUILTIN void vstore##N(T##N value, size_t index, T* start) {   \
    for (int i = 0; i < N; ++i) start[index * N + i] = value[i]; \
  }
VECTOR_ACCESS(uint, 2);
VECTOR_ACCESS(uint, 3);
VECTOR_ACCESS(uint, 4);
VECTOR_ACCESS(uint, 8);
VECTOR_ACCESS(uint, 16);
VECTOR_ACCESS(uchar, 3);
VECTOR_ACCESS(uchar, 4);

#define ATOMIC(name, updated)                             \
  BUILTIN uint name(volatile uint* place, uint operand) { \
    uint old = *place;                                    \
    *place = updated;                                     \
    return old;                                           \
  }
ATOMIC(atomic_add, old + operand);
ATOMIC(atomic_sub, old - operand);
ATOMIC(atomic_and, (old & operand));
ATOMIC(atomic_or, old | operand);
ATOMIC(atomic_xor, old ^ operand);
ATOMIC(atomic_min, min(old, operand));
ATOMIC(atomic_max, max(old, operand));
ATOMIC(atomic_xchg, operand);
BUILTIN uint atomic_inc(volatile uint* place) { return atomic_add(place, 1u); }
BUILTIN uint atomic_dec(volatile uint* place) { return atomic_sub(place, 1u); }
BUILTIN uint atomic_cmpxchg(volatile uint* place, uint expected, uint desired) {
  return atomic_xchg(place, *place == expected ? desired : *place);
}

// Sub-groups are slices of the linear local id, of the SUB_GROUP_SIZE that the kernel declares. The whole work-group
// must reach each of these functions.
BUILTIN uint linearId(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}
BUILTIN uint groupSize(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

// The sum of the values of `count` work-items from `first` on.
BUILTIN uint sumOf(uint value, uint first, uint count) {
  static uint values[4096];
  values[linearId()] = value;
  barrier(0);
  uint sum = 0;
  for (uint id = first; id < first + count; ++id) sum += values[id];
  barrier(0);
  return sum;
}

#define get_sub_group_id() (linearId() / SUB_GROUP_SIZE)
#define get_sub_group_local_id() (linearId() % SUB_GROUP_SIZE)
#define SUB_GROUP_START (get_sub_group_id() * SUB_GROUP_SIZE)
#define get_sub_group_size() min(groupSize() - SUB_GROUP_START, (uint)SUB_GROUP_SIZE)
#define sub_group_reduce_add(value) sumOf(value, SUB_GROUP_START, get_sub_group_size())
#define sub_group_scan_inclusive_add(value) sumOf(value, SUB_GROUP_START, get_sub_group_local_id() + 1)
#define sub_group_shuffle(value, lane) sumOf(value, SUB_GROUP_START + (lane), 1)
#define sub_group_broadcast sub_group_shuffle
#define SUM_OF_ACTIVE(isActive, value) (((isActive) != 0) * sub_group_reduce_add((isActive) ? (value) : 0))

// Precedes each file of this folder. Every kernel in them runs on several ranges, and must give what the host
// compiler's code gives. `out` has 32 words for each work-item, `in` has 32768 words of noise, and `counters` 64
// zeros. `a` is 5, and `b` is 11 short of wrapping round.

#define CASE(name) kernel void name(global uint* out, global const uint* in, global uint* counters, uint a, uint b)
// `tile` has a word for each work-item.
#define GROUP_CASE(name) \
  kernel void name(global uint* out, global const uint* in, global uint* counters, uint a, uint b, local uint* tile)

#define FROM_START(d) (get_global_id(d) - get_global_offset(d))
#define ID ((uint)((FROM_START(2) * get_global_size(1) + FROM_START(1)) * get_global_size(0) + FROM_START(0)))
#define TOTAL ((uint)(get_global_size(0) * get_global_size(1) * get_global_size(2)))
#define LOCAL_ID ((uint)((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0)))
#define GROUP_SIZE ((uint)(get_local_size(0) * get_local_size(1) * get_local_size(2)))
#define GROUP ((uint)((get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0)))
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)

// The value of the group's next work-item. It holds two barriers.
uint fromNeighbour(local uint* tile, uint value) {
  tile[LOCAL_ID] = value;
  BARRIER;
  value = tile[(LOCAL_ID + 1) % GROUP_SIZE];
  BARRIER;
  return value;
}

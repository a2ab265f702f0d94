// The programs that tuff-mutate damages. SAMPLE chooses one.
#if SAMPLE == 0
kernel void sum(global const float4* in, global float* out, local float* tile) {
  const int id = get_local_id(0);
  tile[id] = dot(in[get_global_id(0)], in[0].wzyx);
  for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < step) tile[id] += tile[id + step];
  }
  if (id == 0) out[get_group_id(0)] = sqrt(tile[0]);
}
#elif SAMPLE == 1
typedef struct {
  char tag;
  long weights[2];
} Item;
constant short table[4] = {1, 2, 3, 4};
int pick(const int* from, int index) { return from[index % 3]; }
kernel void choose(global int* out, Item item) {
  int own[3] = {item.tag, table[*out & 3], item.weights[1]};
  switch (pick(own, *out)) {
    case 1:  atomic_inc(out); break;
    case 7:  *out = convert_uchar_sat(item.weights[0]); break;
    default: printf("%d %s\n", own[1], "text");
  }
}
#else
global int counts[4], *cursor = &counts[2];
kernel void blur(read_only image2d_t in, write_only image2d_t out) {
  const sampler_t sampler = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
  const int2 place = (int2)(get_global_id(0), *cursor);
  write_imagef(out, place, read_imagef(in, sampler, place) * 0.5f);
}
#endif

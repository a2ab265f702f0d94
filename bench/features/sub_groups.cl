// No result here depends on the size of a sub-group.

// The sub-groups share out the 32 rows of their work-group.
kernel void sub_group_gemv(global const float* a, global const float* x, global float* y, int n) {
  for (int row = get_group_id(0) * 32 + get_sub_group_id(); row < get_group_id(0) * 32 + 32;
       row += get_num_sub_groups()) {
    float sum = 0;
    for (int k = get_sub_group_local_id(); k < n; k += get_sub_group_size()) sum += a[row * n + k] * x[k];
    sum = sub_group_reduce_add(sum);
    if (get_sub_group_local_id() == 0) y[row] = sum;
  }
}

kernel void scan_by_sub_groups(global const int* in, global int* out) {
  local int totals[256];
  int sum = sub_group_scan_inclusive_add(in[get_global_id(0)]);
  if (get_sub_group_local_id() == get_sub_group_size() - 1) totals[get_sub_group_id()] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint other = 0; other < get_sub_group_id(); other++) sum += totals[other];
  out[get_global_id(0)] = sum;
}

// Each work-item loads one weight of a batch, and gets the others from its sub-group.
kernel void broadcast_filter(global const float* in, global const float* weights, global float* out, int taps) {
  float sum = 0;
  for (int first = 0; first < taps; first += get_sub_group_size()) {
    float weight = weights[first + get_sub_group_local_id()];
    for (uint lane = 0; lane < get_sub_group_size(); lane++)
      sum += sub_group_broadcast(weight, lane) * in[get_global_id(0) + first + lane];
  }
  out[get_global_id(0)] = sum;
}

kernel void group_sums(global const int* in, global int* out) {
  int total = work_group_reduce_add(in[get_global_id(0)]);
  if (get_local_id(0) == 0) out[get_group_id(0)] = total;
}

kernel void group_scan(global const int* in, global int* out) {
  out[get_global_id(0)] = work_group_scan_inclusive_add(in[get_global_id(0)]);
}

kernel void normalise_rows(global const float* in, global float* out) {
  float value = in[get_global_id(0)];
  float least = work_group_reduce_min(value);
  out[get_global_id(0)] = (value - least) / (work_group_reduce_max(value) - least);
}

global int calls = 3;

__attribute__((reqd_work_group_size(8, 1, 1))) kernel void scale(global uint* restrict data, uint factor) {
  data[get_global_id(0)] *= factor;
  if (atomic_inc(&calls) == 3) printf("scaled\n");
}

kernel void spmv_csr(global const float* values, global const int* columns, global const int* starts,
                     global const float* x, global float* y, int rows) {
  int row = get_global_id(0);
  if (row < rows) {
    float sum = 0.0f;
    for (int j = starts[row]; j < starts[row + 1]; j++) sum += values[j] * x[columns[j]];
    y[row] = sum;
  }
}

// 32 work-items share a row.
kernel void spmv_csr_vector(global const float* values, global const int* columns, global const int* starts,
                            global const float* x, global float* y, int rows) {
  local float partial[128];
  int lid = get_local_id(0), lane = lid & 31, row = get_global_id(0) / 32;
  float sum = 0.0f;
  if (row < rows)
    for (int j = starts[row] + lane; j < starts[row + 1]; j += 32) sum += values[j] * x[columns[j]];
  partial[lid] = sum;
  for (int s = 16; s > 0; s /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < s) partial[lid] += partial[lid + s];
  }
  if (lane == 0 && row < rows) y[row] = partial[lid];
}

kernel void spmv_ell(global const float* values, global const int* columns, global const int* lengths,
                     global const float* x, global float* y, int rows) {
  int row = get_global_id(0);
  if (row < rows) {
    float sum = 0.0f;
    for (int j = 0; j < lengths[row]; j++) sum += values[j * rows + row] * x[columns[j * rows + row]];
    y[row] = sum;
  }
}

// Level 0 marks a node that has not been reached; the search starts from node 0, at level 1.
kernel void bfs_level(global const int* starts, global const int* edges, global int* levels, int level, int nodes) {
  int node = get_global_id(0);
  if (level == 0) {
    if (node == 0) levels[0] = 1;
  } else if (node < nodes && levels[node] == level) {
    for (int i = starts[node]; i < starts[node + 1]; i++)
      if (levels[edges[i]] == 0) levels[edges[i]] = level + 1;
  }
}

kernel void binary_search(global const int* sorted, int n, global const int* keys, global int* positions) {
  int key = keys[get_global_id(0)];
  int low = 0, high = n;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  positions[get_global_id(0)] = low;
}

kernel void collatz(global int* lengths) {
  ulong value = get_global_id(0) + 1;
  int steps = 0;
  for (; value != 1; steps++) value = value % 2 ? 3 * value + 1 : value / 2;
  lengths[get_global_id(0)] = steps;
}

kernel void histogram_local(global const uchar* data, global uint* histogram, uint n) {
  local uint bins[256];
  uint lid = get_local_id(0);
  bins[lid] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&bins[data[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&histogram[lid], bins[lid]);
}

kernel void histogram_global(global const float* data, global uint* histogram, float scale) {
  atomic_inc(&histogram[(int)(data[get_global_id(0)] * scale)]);
}

kernel void compact(global const int* in, global int* out, volatile global int* count, int threshold) {
  int value = in[get_global_id(0)];
  if (value > threshold) out[atomic_inc(count)] = value;
}

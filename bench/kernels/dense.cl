kernel void sgemm_naive(global const float* a, global const float* b, global float* c, int n) {
  int column = get_global_id(0), row = get_global_id(1);
  float sum = 0.0f;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

#define TILE 16

kernel void sgemm_tiled(global const float* a, global const float* b, global float* c, int n) {
  local float tileA[TILE][TILE];
  local float tileB[TILE][TILE];
  int tx = get_local_id(0), ty = get_local_id(1);
  int column = get_group_id(0) * TILE + tx, row = get_group_id(1) * TILE + ty;
  float sum = 0.0f;
  for (int start = 0; start < n; start += TILE) {
    tileA[ty][tx] = a[row * n + start + tx];
    tileB[ty][tx] = b[(start + ty) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++) sum += tileA[ty][k] * tileB[k][tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

// A group computes 64 x 64 results, and each work-item 4 x 4 of them.
kernel __attribute__((reqd_work_group_size(16, 16, 1))) void sgemm_blocked(global const float* a, global const float* b,
                                                                           global float* c, int n) {
  local float tileA[64][TILE + 1];
  local float tileB[TILE][64];
  int tx = get_local_id(0), ty = get_local_id(1);
  int left = get_group_id(0) * 64, top = get_group_id(1) * 64;
  float sums[4][4] = {{0.0f}};
  for (int start = 0; start < n; start += TILE) {
    for (int i = 0; i < 4; i++) {
      tileA[ty + 16 * i][tx] = a[(top + ty + 16 * i) * n + start + tx];
      tileB[ty][tx + 16 * i] = b[(start + ty) * n + left + tx + 16 * i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++) {
      float fromB[4];
      for (int j = 0; j < 4; j++) fromB[j] = tileB[k][tx + 16 * j];
      for (int i = 0; i < 4; i++) {
        float fromA = tileA[ty + 16 * i][k];
        for (int j = 0; j < 4; j++) sums[i][j] = mad(fromA, fromB[j], sums[i][j]);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) c[(top + ty + 16 * i) * n + left + tx + 16 * j] = sums[i][j];
}

// The sum is kept in global memory, as PolyBench does.
kernel void syrk(global float* a, global float* c, float alpha, float beta, int n, int m) {
  int j = get_global_id(0), i = get_global_id(1);
  if (i < n && j < n) {
    c[i * n + j] *= beta;
    for (int k = 0; k < m; k++) c[i * n + j] += alpha * a[i * m + k] * a[j * m + k];
  }
}

kernel void gemv_rows(global const float* a, global const float* x, global float* y, int n) {
  int row = get_global_id(0);
  if (row >= n) return;
  float sum = 0.0f;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * x[k];
  y[row] = sum;
}

kernel void gemv_columns(global const float* a, global const float* x, global float* y, int n) {
  int column = get_global_id(0);
  if (column >= n) return;
  float sum = 0.0f;
  for (int k = 0; k < n; k++) sum += a[k * n + column] * x[k];
  y[column] = sum;
}

kernel void transpose_naive(global const float* in, global float* out, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < width && y < height) out[x * height + y] = in[y * width + x];
}

kernel void transpose_tiled(global const float* in, global float* out, int width, int height) {
  local float tile[TILE][TILE + 1];
  int x = get_global_id(0), y = get_global_id(1);
  if (x < width && y < height) tile[get_local_id(1)][get_local_id(0)] = in[y * width + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  x = get_group_id(1) * TILE + get_local_id(0);
  y = get_group_id(0) * TILE + get_local_id(1);
  if (x < height && y < width) out[y * height + x] = tile[get_local_id(0)][get_local_id(1)];
}

kernel void nearest_centre(global const float* features, global const float* centres, global int* membership,
                           int points, int clusters, int dimensions) {
  unsigned int point = get_global_id(0);
  if (point < points) {
    int nearest = 0;
    float least = FLT_MAX;
    for (int i = 0; i < clusters; i++) {
      float distance = 0;
      for (int d = 0; d < dimensions; d++) {
        float difference = features[d * points + point] - centres[i * dimensions + d];
        distance += difference * difference;
      }
      if (distance < least) {
        least = distance;
        nearest = i;
      }
    }
    membership[point] = nearest;
  }
}

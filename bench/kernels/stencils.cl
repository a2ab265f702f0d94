kernel void convolution(global const float* in, global float* out, constant float* weights, int width, int height,
                        int radius) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  float sum = 0.0f;
  int tap = 0;
  for (int dy = -radius; dy <= radius; dy++) {
    int row = clamp(y + dy, 0, height - 1);
    for (int dx = -radius; dx <= radius; dx++) sum += weights[tap++] * in[row * width + clamp(x + dx, 0, width - 1)];
  }
  out[y * width + x] = sum;
}

#define BLUR_RADIUS 8

kernel void blur_rows(global const float* in, global float* out, constant float* weights, local float* line,
                      int width) {
  int lid = get_local_id(0), size = get_local_size(0);
  int left = get_group_id(0) * size - BLUR_RADIUS;
  in += get_global_id(1) * width;
  for (int i = lid; i < size + 2 * BLUR_RADIUS; i += size)
    line[i] = left + i >= 0 && left + i < width ? in[left + i] : 0.0f;
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0.0f;
  for (int k = 0; k <= 2 * BLUR_RADIUS; k++) sum += weights[k] * line[lid + k];
  out[get_global_id(1) * width + get_global_id(0)] = sum;
}

kernel void sobel(global const uchar* in, global uchar* out) {
  uint x = get_global_id(0), y = get_global_id(1);
  uint width = get_global_size(0), height = get_global_size(1);
  if (x >= 1 && x < width - 1 && y >= 1 && y < height - 1) {
    int c = y * width + x;
    int gx =
        in[c - width + 1] + 2 * in[c + 1] + in[c + width + 1] - in[c - width - 1] - 2 * in[c - 1] - in[c + width - 1];
    int gy = in[c + width - 1] + 2 * in[c + width] + in[c + width + 1] - in[c - width - 1] - 2 * in[c - width] -
             in[c - width + 1];
    out[c] = min(abs(gx) + abs(gy), 255u);
  }
}

kernel void median(global const float* in, global float* out, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  float window[9];
  for (int i = 0; i < 9; i++)
    window[i] = in[clamp(y + i / 3 - 1, 0, height - 1) * width + clamp(x + i % 3 - 1, 0, width - 1)];
  for (int i = 0; i < 5; i++) {
    for (int j = i + 1; j < 9; j++) {
      if (window[j] < window[i]) {
        float swapped = window[i];
        window[i] = window[j];
        window[j] = swapped;
      }
    }
  }
  out[y * width + x] = window[4];
}

kernel void jacobi(global const float* a, global float* b, int n) {
  int j = get_global_id(0), i = get_global_id(1);
  if (i >= 1 && i < n - 1 && j >= 1 && j < n - 1)
    b[i * n + j] =
        0.2f * (a[i * n + j] + a[i * n + j - 1] + a[i * n + j + 1] + a[(i + 1) * n + j] + a[(i - 1) * n + j]);
}

#define CELL(i, j, k) ((i) + nx * ((j) + ny * (k)))

kernel void heat_3d(float c0, float c1, global const float* now, global float* next, int nx, int ny, int nz) {
  int i = get_global_id(0) + 1, j = get_global_id(1) + 1, k = get_global_id(2) + 1;
  if (i < nx - 1)
    next[CELL(i, j, k)] = c1 * (now[CELL(i, j, k + 1)] + now[CELL(i, j, k - 1)] + now[CELL(i, j + 1, k)] +
                                now[CELL(i, j - 1, k)] + now[CELL(i + 1, j, k)] + now[CELL(i - 1, j, k)]) -
                          c0 * now[CELL(i, j, k)];
}

// Finds the cheapest way down `steps` rows. Groups overlap by `steps` columns on each side.
kernel void pathfinder(global const int* wall, global int* result, int columns, int steps, local int* previous,
                       local int* current) {
  int tx = get_local_id(0), size = get_local_size(0);
  int x = (size - 2 * steps) * get_group_id(0) - steps + tx;
  bool inside = x >= 0 && x < columns;
  int west = x > 0 ? tx - 1 : tx, east = x < columns - 1 ? tx + 1 : tx;
  if (inside) previous[tx] = wall[x];
  barrier(CLK_LOCAL_MEM_FENCE);
  bool computed = false;
  for (int i = 0; i < steps; i++) {
    computed = inside && tx > i && tx < size - i - 1;
    if (computed) current[tx] = min(min(previous[west], previous[tx]), previous[east]) + wall[columns * (i + 1) + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i == steps - 1) break;
    if (computed) previous[tx] = current[tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (computed) result[x] = current[tx];
}

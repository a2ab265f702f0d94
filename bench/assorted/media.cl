// For each block of 8 x 8 pixels, the displacement within 8 pixels at which the reference matches best.
__kernel void match_blocks(__global const uchar* frame, __global const uchar* reference, __global uint* best, int width,
                           int height) {
  __local uint least;
  const int left = get_group_id(0) * 8, top = get_group_id(1) * 8;
  const int dx = get_local_id(0), dy = get_local_id(1);
  if (dx == 0 && dy == 0) least = UINT_MAX;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint sad = 0;
  for (int y = 0; y < 8; y++) {
    const int ry = clamp(top + y + dy - 8, 0, height - 1);
    for (int x = 0; x < 8; x++)
      sad +=
          abs_diff(frame[(top + y) * width + left + x], reference[ry * width + clamp(left + x + dx - 8, 0, width - 1)]);
  }
  atomic_min(&least, sad << 8 | dy << 4 | dx);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (dx == 0 && dy == 0) best[get_group_id(1) * get_num_groups(0) + get_group_id(0)] = least;
}

__kernel void dct_8x8(__global float* output, __global const float* input, __global const float* basis,
                      __local float* between, const uint width) {
  uint i = get_local_id(0), j = get_local_id(1);
  uint corner = get_group_id(1) * 8 * width + get_group_id(0) * 8;
  float acc = 0.0f;
  for (uint k = 0; k < 8; k++) acc += basis[j * 8 + k] * input[corner + k * width + i];
  between[j * 8 + i] = acc;
  barrier(CLK_LOCAL_MEM_FENCE);
  acc = 0.0f;
  for (uint k = 0; k < 8; k++) acc += between[j * 8 + k] * basis[i * 8 + k];
  output[corner + j * width + i] = acc;
}

__kernel void bilateral(__global const float* src, __global float* dst, int w, int h, int radius, float space,
                        float range) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= w || y >= h) return;
  const float centre = src[y * w + x];
  float sum = 0, norm = 0;
  for (int j = max(y - radius, 0); j <= min(y + radius, h - 1); j++) {
    for (int i = max(x - radius, 0); i <= min(x + radius, w - 1); i++) {
      const float value = src[j * w + i];
      const float weight =
          exp(-space * ((i - x) * (i - x) + (j - y) * (j - y)) - range * (value - centre) * (value - centre));
      sum += weight * value;
      norm += weight;
    }
  }
  dst[y * w + x] = sum / norm;
}

// The greatest of each 3 x 3 window at a stride of 2, with all coordinates divided out of one index.
__kernel void max_pool(const int count, __global const float* bottom, const int height, const int width,
                       const int pooled_height, const int pooled_width, const int window, const int stride,
                       __global float* top) {
  for (int index = get_global_id(0); index < count; index += get_global_size(0)) {
    const int pw = index % pooled_width;
    const int ph = (index / pooled_width) % pooled_height;
    const int plane = index / pooled_width / pooled_height;
    const int hend = min(ph * stride + window, height), wend = min(pw * stride + window, width);
    __global const float* slice = bottom + plane * height * width;
    float greatest = -FLT_MAX;
    for (int h = ph * stride; h < hend; ++h)
      for (int w = pw * stride; w < wend; ++w)
        if (slice[h * width + w] > greatest) greatest = slice[h * width + w];
    top[index] = greatest;
  }
}

__kernel void life(__global const uchar* now, __global uchar* next, const unsigned int nx, const unsigned int ny) {
  const unsigned int x = get_global_id(0), y = get_global_id(1);
  const unsigned int left = x == 0 ? nx - 1 : x - 1, right = (x + 1) % nx;
  const unsigned int up = y == 0 ? ny - 1 : y - 1, down = (y + 1) % ny;
  const int alive = now[up * nx + left] + now[up * nx + x] + now[up * nx + right] + now[y * nx + left] +
                    now[y * nx + right] + now[down * nx + left] + now[down * nx + x] + now[down * nx + right];
  if (now[y * nx + x])
    next[y * nx + x] = alive == 2 || alive == 3;
  else
    next[y * nx + x] = alive == 3;
}

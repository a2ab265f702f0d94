kernel void reduce_tree(global const float* in, global float* out, local float* partial, uint n) {
  uint lid = get_local_id(0), i = get_global_id(0);
  partial[lid] = i < n ? in[i] : 0.0f;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint s = get_local_size(0) / 2; s > 0; s >>= 1) {
    if (lid < s) partial[lid] += partial[lid + s];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lid == 0) out[get_group_id(0)] = partial[0];
}

kernel void dot_product(global const float* a, global const float* b, global float* out, int n) {
  local float partial[128];
  int lid = get_local_id(0);
  float sum = 0.0f;
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) sum += a[i] * b[i];
  partial[lid] = sum;
  for (int s = 1; s < 128; s *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid % (2 * s) == 0) partial[lid] += partial[lid + s];
  }
  if (lid == 0) out[get_group_id(0)] = partial[0];
}

// Blelloch's exclusive scan of two elements per work-item.
kernel void scan_blocks(global const uint* in, global uint* out, global uint* totals, local uint* block) {
  int lid = get_local_id(0), gid = get_global_id(0), n = 2 * get_local_size(0);
  block[2 * lid] = in[2 * gid];
  block[2 * lid + 1] = in[2 * gid + 1];
  int offset = 1;
  for (int d = n >> 1; d > 0; d >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < d) block[offset * (2 * lid + 2) - 1] += block[offset * (2 * lid + 1) - 1];
    offset *= 2;
  }
  if (lid == 0) {
    totals[get_group_id(0)] = block[n - 1];
    block[n - 1] = 0;
  }
  for (int d = 1; d < n; d *= 2) {
    offset >>= 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < d) {
      int left = offset * (2 * lid + 1) - 1, right = offset * (2 * lid + 2) - 1;
      uint carried = block[left];
      block[left] = block[right];
      block[right] += carried;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[2 * gid] = block[2 * lid];
  out[2 * gid + 1] = block[2 * lid + 1];
}

kernel void add_offsets(global uint* values, global const uint* offsets) {
  values[get_global_id(0)] += offsets[get_global_id(0) / 512];
}

// Hillis and Steele's inclusive scan within each group.
kernel void scan_doubling(global const int* in, global int* out, local int* line) {
  int lid = get_local_id(0);
  line[lid] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int offset = 1; offset < get_local_size(0); offset *= 2) {
    int before = lid >= offset ? line[lid - offset] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    line[lid] += before;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = line[lid];
}

// Sorts blocks of 512 keys, upwards and downwards in turn.
kernel void bitonic_blocks(global const uint* in, global uint* out) {
  local uint keys[512];
  uint lid = get_local_id(0), base = get_group_id(0) * 512;
  keys[lid] = in[base + lid];
  keys[lid + 256] = in[base + lid + 256];
  for (uint size = 2; size <= 512; size <<= 1) {
    bool downwards = (get_global_id(0) & (size / 2)) != 0;
    for (uint stride = size / 2; stride > 0; stride >>= 1) {
      barrier(CLK_LOCAL_MEM_FENCE);
      uint position = 2 * lid - (lid & (stride - 1));
      uint a = keys[position], b = keys[position + stride];
      if ((a > b) != downwards) {
        keys[position] = b;
        keys[position + stride] = a;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[base + lid] = keys[lid];
  out[base + lid + 256] = keys[lid + 256];
}

kernel void bitonic_step(global uint* keys, uint size, uint stride) {
  uint id = get_global_id(0);
  uint left = id % stride + id / stride * 2 * stride;
  uint a = keys[left], b = keys[left + stride];
  bool upwards = (left & size) == 0;
  keys[left] = upwards ? min(a, b) : max(a, b);
  keys[left + stride] = upwards ? max(a, b) : min(a, b);
}

float2 complex_product(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

// One radix-2 pass of Stockham's FFT over each row; `span` doubles from pass to pass.
kernel void fft_pass(global const float2* in, global float2* out, int span) {
  int i = get_global_id(0), pairs = get_global_size(0), row = get_global_id(1) * 2 * pairs;
  int k = i & (span - 1);
  float cosine, sine = sincos(-M_PI_F * k / span, &cosine);
  float2 even = in[row + i], odd = complex_product(in[row + i + pairs], (float2)(cosine, sine));
  out[row + 2 * i - k] = even + odd;
  out[row + 2 * i - k + span] = even - odd;
}

// A whole transform of 256 points in each group.
kernel void fft_local(global const float2* in, global float2* out, constant float2* twiddles) {
  local float2 points[256];
  int i = get_local_id(0), row = get_group_id(0) * 256;
  float2 even = in[row + i], odd = in[row + i + 128];
  for (int span = 1; span < 256; span *= 2) {
    int k = i & (span - 1);
    odd = complex_product(odd, twiddles[k * (128 / span)]);
    points[2 * i - k] = even + odd;
    points[2 * i - k + span] = even - odd;
    barrier(CLK_LOCAL_MEM_FENCE);
    even = points[i];
    odd = points[i + 128];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[row + i] = even;
  out[row + i + 128] = odd;
}

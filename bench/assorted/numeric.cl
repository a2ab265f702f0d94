// A group prices one option on a binomial tree with a leaf for each work-item.
__kernel void binomial_option(int steps, __global const float* prices, __global float* values, __local float* even,
                              __local float* odd) {
  const int tid = get_local_id(0);
  const float move = 0.3f * sqrt(1.0f / steps);
  const float up = 1.0f / (1.0f + exp(move)), down = 1.0f - up;
  even[tid] = fmax(prices[get_group_id(0)] * exp(move * (2.0f * tid - steps)) - 20.0f, 0.0f);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int j = steps; j > 0; j -= 2) {
    if (tid < j) odd[tid] = up * even[tid + 1] + down * even[tid];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (tid < j - 1) even[tid] = up * odd[tid + 1] + down * odd[tid];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (tid == 0) values[get_group_id(0)] = even[0];
}

float group_sum(float value, __local float* scratch) {
  const size_t lid = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  scratch[lid] = value;
  for (size_t active = get_local_size(0) >> 1; active > 0; active >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < active) scratch[lid] += scratch[lid + active];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return scratch[0];
}

__kernel void layer_norm(__global const float* x, __global const float* gain, __global float* y, const int n) {
  __local float scratch[64];
  x += get_group_id(0) * n;
  y += get_group_id(0) * n;
  float partial = 0.0f;
  for (int i = get_local_id(0); i < n; i += get_local_size(0)) partial += x[i];
  const float mean = group_sum(partial, scratch) / n;
  partial = 0.0f;
  for (int i = get_local_id(0); i < n; i += get_local_size(0)) partial += (x[i] - mean) * (x[i] - mean);
  const float scale = rsqrt(group_sum(partial, scratch) / n + 1e-5f);
  for (int i = get_local_id(0); i < n; i += get_local_size(0)) y[i] = (x[i] - mean) * scale * gain[i];
}

// Each work-item fills one row of the upper triangle, and its mirror image.
__kernel void covariance(__global float* symmat, __global float* data, int m, int n) {
  int j1 = get_global_id(0);
  if (j1 < m) {
    for (int j2 = j1; j2 < m; j2++) {
      symmat[j1 * m + j2] = 0.0f;
      for (int i = 0; i < n; i++) symmat[j1 * m + j2] += data[i * m + j1] * data[i * m + j2];
      symmat[j2 * m + j1] = symmat[j1 * m + j2];
    }
  }
}

#define QUARTER_ROUNDS(a, b, c, d)                                                                                 \
  a += b, d = rotate(d ^ a, (uint4)16), c += d, b = rotate(b ^ c, (uint4)12), a += b, d = rotate(d ^ a, (uint4)8), \
          c += d, b = rotate(b ^ c, (uint4)7)

__kernel void chacha20(__constant uint4* key, __global const uint4* plain, __global uint4* cipher) {
  const uint block = get_global_id(0);
  const uint4 counter = (uint4)(block, key[3].yzw);
  uint4 a = key[0], b = key[1], c = key[2], d = counter;
  for (int round = 0; round < 10; round++) {
    QUARTER_ROUNDS(a, b, c, d);
    b = b.yzwx, c = c.zwxy, d = d.wxyz;
    QUARTER_ROUNDS(a, b, c, d);
    b = b.wxyz, c = c.zwxy, d = d.yzwx;
  }
  cipher[4 * block] = plain[4 * block] ^ (a + key[0]);
  cipher[4 * block + 1] = plain[4 * block + 1] ^ (b + key[1]);
  cipher[4 * block + 2] = plain[4 * block + 2] ^ (c + key[2]);
  cipher[4 * block + 3] = plain[4 * block + 3] ^ (d + counter);
}

int matches(__global const uchar* text, __local const uchar* pattern, uint length) {
  for (uint i = 0; i < length; i++)
    if (text[i] != pattern[i]) return 0;
  return 1;
}

__kernel void count_matches(__global const uchar* text, uint positions, __global const uchar* pattern, uint length,
                            __global uint* counts, uint span) {
  __local uchar wanted[32];
  __local volatile uint found;
  const uint lid = get_local_id(0), begin = get_group_id(0) * span, end = min(begin + span, positions);
  if (lid < length) wanted[lid] = pattern[lid];
  if (lid == 0) found = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint position = begin + lid; position < end; position += get_local_size(0))
    if (matches(text + position, wanted, length)) atomic_inc(&found);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lid == 0) counts[get_group_id(0)] = found;
}

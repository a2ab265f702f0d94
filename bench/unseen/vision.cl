float pixel(global const float* image, int x, int y, int width, int height) {
  return image[min(max(y, 0), height - 1) * width + min(max(x, 0), width - 1)];
}

kernel void non_local_means(global float* out, global const float* in, int width, int height, int reach, float decay) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  float total = 0.0f, weights = 0.0f;
  for (int j = -reach; j <= reach; j++)
    for (int i = -reach; i <= reach; i++) {
      float distance = 0.0f;
      for (int v = -1; v <= 1; v++)
        for (int u = -1; u <= 1; u++) {
          float difference = pixel(in, x + u, y + v, width, height) - pixel(in, x + i + u, y + j + v, width, height);
          distance += difference * difference;
        }
      float weight = exp(-distance * decay);
      total += weight * pixel(in, x + i, y + j, width, height);
      weights += weight;
    }
  out[y * width + x] = total / weights;
}

kernel void tone_map(global uchar4* out, global const float4* in, float exposure) {
  float3 colour = in[get_global_id(0)].xyz * exposure;
  colour /= 1.0f + dot(colour, (float3)(0.2126f, 0.7152f, 0.0722f));
  float3 encoded = select(1.055f * pow(colour, (float3)(1.0f / 2.4f)) - 0.055f, 12.92f * colour, colour < 0.0031308f);
  out[get_global_id(0)] = convert_uchar4_sat((float4)(encoded * 255.0f + 0.5f, 255.0f));
}

// The input transform of Winograd's F(2x2, 3x3).
kernel void winograd_tiles(global float* restrict out, global const float* restrict in, const int side) {
  const int tiles = side / 2 - 1, tile = get_global_id(0), channel = get_global_id(1);
  if (tile >= tiles * tiles) return;
  float d[4][4], t[4][4];
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) d[i][j] = in[(channel * side + tile / tiles * 2 + i) * side + tile % tiles * 2 + j];
  for (int j = 0; j < 4; j++) {
    t[0][j] = d[0][j] - d[2][j];
    t[1][j] = d[1][j] + d[2][j];
    t[2][j] = d[2][j] - d[1][j];
    t[3][j] = d[1][j] - d[3][j];
  }
  const int plane = get_global_size(1) * tiles * tiles;
  global float* target = out + channel * tiles * tiles + tile;
  for (int i = 0; i < 4; i++) {
    target[(4 * i + 0) * plane] = t[i][0] - t[i][2];
    target[(4 * i + 1) * plane] = t[i][1] + t[i][2];
    target[(4 * i + 2) * plane] = t[i][2] - t[i][1];
    target[(4 * i + 3) * plane] = t[i][1] - t[i][3];
  }
}

// As a tensor compiler writes it: the sum of squares of each channel, over 8 pictures of 784 values.
kernel void r_64_16_8_49(global float* data0, global const float* data1) {
  __attribute__((aligned(16))) local float temp0[16];
  int gidx0 = get_group_id(0);
  int lidx0 = get_local_id(0);
  float acc0 = 0.0f;
  for (int ridx0 = 0; ridx0 < 8; ridx0++) {
    for (int ridx1 = 0; ridx1 < 49; ridx1++) {
      float val0 = *(data1 + ((gidx0 * 6272) + (lidx0 * 49) + (ridx0 * 784) + ridx1));
      acc0 = (acc0 + (val0 * val0));
    }
  }
  *(temp0 + lidx0) = acc0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if ((((bool)(lidx0)) != 1)) {
    float acc1 = 0.0f;
    for (int ridx2 = 0; ridx2 < 16; ridx2++) acc1 = (acc1 + *(temp0 + ridx2));
    *(data0 + gidx0) = acc1;
  }
}

kernel void match_descriptors(global int2* matches, global const uint8* queries, global const uint8* known, int count) {
  uint8 query = queries[get_global_id(0)];
  int2 best = (int2)(-1, INT_MAX);
  for (int i = 0; i < count; i++) {
    uint8 bits = popcount(query ^ known[i]);
    uint4 halves = bits.lo + bits.hi;
    int distance = halves.x + halves.y + halves.z + halves.w;
    if (distance < best.y) best = (int2)(i, distance);
  }
  matches[get_global_id(0)] = best;
}

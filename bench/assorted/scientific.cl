#define BLOCK 16
#define SCORE(i, j) score[(j) + (i) * (BLOCK + 1)]

// Needleman and Wunsch's alignment: one anti-diagonal of blocks per launch, and of cells per barrier.
__kernel void align_blocks(__global const int* similarity, __global int* table, __local int* score, int cols,
                           int penalty, int diagonal, int first) {
  int tx = get_local_id(0);
  int bx = first + get_group_id(0), by = diagonal - bx;
  int corner = cols * BLOCK * by + BLOCK * bx;
  if (tx == 0) SCORE(0, 0) = table[corner];
  SCORE(tx + 1, 0) = table[corner + cols * (tx + 1)];
  SCORE(0, tx + 1) = table[corner + tx + 1];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int m = 0; m < 2 * BLOCK - 1; m++) {
    int x = tx + 1, y = m - tx + 1;
    if (y >= 1 && y <= BLOCK)
      SCORE(y, x) =
          max(SCORE(y - 1, x - 1) + similarity[corner + cols * y + x], max(SCORE(y, x - 1), SCORE(y - 1, x)) - penalty);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int y = 1; y <= BLOCK; y++) table[corner + cols * y + tx + 1] = SCORE(y, tx + 1);
}

// The coefficient of speckle-reducing diffusion, with the neighbours' indices in tables.
__kernel void diffusion_coefficient(int rows, long elements, __global const int* before, __global const int* after,
                                    float q0, __global const float* image, __global float* coefficient) {
  int ei = get_group_id(0) * 256 + get_local_id(0);
  int row = ei % rows, col = ei / rows;
  if (ei < elements) {
    float centre = image[ei];
    float north = image[before[row] + rows * col] - centre;
    float south = image[after[row] + rows * col] - centre;
    float west = image[row + rows * before[col]] - centre;
    float east = image[row + rows * after[col]] - centre;
    float g2 = (north * north + south * south + west * west + east * east) / (centre * centre);
    float l = (north + south + west + east) / centre;
    float den = 1 + 0.25f * l;
    float q = (0.5f * g2 - (1.0f / 16.0f) * (l * l)) / (den * den);
    float c = 1.0f / (1.0f + (q - q0) / (q0 * (1 + q0)));
    if (c < 0) {
      c = 0;
    } else if (c > 1) {
      c = 1;
    }
    coefficient[ei] = c;
  }
}

__constant int CX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
__constant int CY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
__constant int OPPOSITE[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
__constant float WEIGHT[9] = {4.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};

// One step of a lattice Boltzmann fluid on a periodic grid with obstacles.
__kernel void stream_and_collide(__global const float* src, __global float* dst, __global const uchar* solid, int nx,
                                 int ny, float omega) {
  int x = get_global_id(0), y = get_global_id(1), cell = y * nx + x;
  float f[9];
  for (int q = 0; q < 9; q++) f[q] = src[q * nx * ny + (y - CY[q] + ny) % ny * nx + (x - CX[q] + nx) % nx];
  if (solid[cell]) {
    for (int q = 0; q < 9; q++) dst[q * nx * ny + cell] = f[OPPOSITE[q]];
    return;
  }
  float rho = 0, ux = 0, uy = 0;
  for (int q = 0; q < 9; q++) {
    rho += f[q];
    ux += CX[q] * f[q];
    uy += CY[q] * f[q];
  }
  ux /= rho;
  uy /= rho;
  for (int q = 0; q < 9; q++) {
    float cu = 3.0f * (CX[q] * ux + CY[q] * uy);
    float equilibrium = WEIGHT[q] * rho * (1.0f + cu + 0.5f * cu * cu - 1.5f * (ux * ux + uy * uy));
    dst[q * nx * ny + cell] = f[q] + omega * (equilibrium - f[q]);
  }
}

__kernel void shortest_paths_pass(__global uint* distance, const unsigned int nodes, const unsigned int k) {
  int x = get_global_id(0), y = get_global_id(1);
  uint direct = distance[y * nodes + x];
  uint detour = distance[y * nodes + k] + distance[k * nodes + x];
  if (detour < direct) distance[y * nodes + x] = detour;
}

// Bilinear resampling of bytes in fixed point, four rows per work-item, with byte steps as vision libraries pass them.
__kernel void warp_affine(__global const uchar* srcptr, int src_step, int rows, int cols, __global uchar* dstptr,
                          int dst_step, __constant int* m) {
  int dx = get_global_id(0), dy0 = get_global_id(1) * 4;
  if (dx < cols) {
    for (int dy = dy0, dy1 = min(rows, dy0 + 4); dy < dy1; ++dy) {
      int fx = mad24(m[0], dx, mad24(m[1], dy, m[2])) >> 5, fy = mad24(m[3], dx, mad24(m[4], dy, m[5])) >> 5;
      short sx = convert_short_sat(fx >> 5), sy = convert_short_sat(fy >> 5);
      int ax = fx & 31, ay = fy & 31, total = 0;
#pragma unroll
      for (int tap = 0; tap < 4; tap++) {
        int x = sx + (tap & 1), y = sy + (tap >> 1);
        int value = x >= 0 && x < cols && y >= 0 && y < rows ? srcptr[mad24(y, src_step, x)] : 0;
        total += value * (tap & 1 ? ax : 32 - ax) * (tap >> 1 ? ay : 32 - ay);
      }
      dstptr[mad24(dy, dst_step, dx)] = convert_uchar_sat((total + 512) >> 10);
    }
  }
}

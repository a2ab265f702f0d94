// The CUDA twins, built with nvcc's default options.
#define KERNEL extern "C" __global__ void
using Floats = const float* __restrict__;
using Quads = const float4* __restrict__;

__device__ int globalX() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int globalY() { return blockIdx.y * blockDim.y + threadIdx.y; }

KERNEL triad(float4* a, Quads b, Quads c, float scalar) {
  const float4 p = b[globalX()], q = c[globalX()];
  a[globalX()] = {p.x + scalar * q.x, p.y + scalar * q.y, p.z + scalar * q.z, p.w + scalar * q.w};
}

KERNEL sgemm_naive(Floats a, Floats b, float* c, int n) {
  const int column = globalX(), row = globalY();
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

KERNEL sgemm_tiled(Floats a, Floats b, float* c, int n) {
  __shared__ float tileA[16][16], tileB[16][16];
  const int tx = threadIdx.x, ty = threadIdx.y, column = globalX(), row = globalY();
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    tileA[ty][tx] = a[row * n + start + tx];
    tileB[ty][tx] = b[(start + ty) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; k++) sum += tileA[ty][k] * tileB[k][tx];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

KERNEL sgemm_blocked(Floats a, Floats b, float* c, int n) {
  __shared__ float tileA[64][17], tileB[16][64];
  const int tx = threadIdx.x, ty = threadIdx.y, left = blockIdx.x * 64, top = blockIdx.y * 64;
  float sums[4][4] = {};
  for (int start = 0; start < n; start += 16) {
    for (int i = 0; i < 4; i++) {
      tileA[ty + 16 * i][tx] = a[(top + ty + 16 * i) * n + start + tx];
      tileB[ty][tx + 16 * i] = b[(start + ty) * n + left + tx + 16 * i];
    }
    __syncthreads();
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) sums[i][j] += tileA[ty + 16 * i][k] * tileB[k][tx + 16 * j];
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) c[(top + ty + 16 * i) * n + left + tx + 16 * j] = sums[i][j];
}

KERNEL transpose_tiled(Floats source, float* target, int width, int height) {
  __shared__ float tile[16][17];
  if (globalX() < width && globalY() < height) tile[threadIdx.y][threadIdx.x] = source[globalY() * width + globalX()];
  __syncthreads();
  const int x = blockIdx.y * 16 + threadIdx.x, y = blockIdx.x * 16 + threadIdx.y;
  if (x < height && y < width) target[y * height + x] = tile[threadIdx.x][threadIdx.y];
}

KERNEL reduce_tree(Floats source, float* target, int n) {
  __shared__ float partial[256];
  partial[threadIdx.x] = globalX() < n ? source[globalX()] : 0;
  __syncthreads();
  for (unsigned s = 128; s > 0; s >>= 1) {
    if (threadIdx.x < s) partial[threadIdx.x] += partial[threadIdx.x + s];
    __syncthreads();
  }
  if (threadIdx.x == 0) target[blockIdx.x] = partial[0];
}

KERNEL n_body_tiled(Quads bodies, float4* accelerations, int n, float softening) {
  __shared__ float4 tile[256];
  const float4 body = bodies[globalX()];
  float4 sum = {};
  for (int start = 0; start < n; start += 256) {
    tile[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
    for (const float4 other : tile) {
      const float x = other.x - body.x, y = other.y - body.y, z = other.z - body.z;
      const float inverse = rsqrtf(x * x + y * y + z * z + softening);
      const float strength = other.w * inverse * inverse * inverse;
      sum = {sum.x + x * strength, sum.y + y * strength, sum.z + z * strength, 0};
    }
    __syncthreads();
  }
  accelerations[globalX()] = sum;
}

KERNEL convolution(Floats source, float* target, Floats weights, int width, int height, int radius) {
  const int x = globalX(), y = globalY();
  if (x >= width || y >= height) return;
  float sum = 0;
  int tap = 0;
  for (int dy = -radius; dy <= radius; dy++) {
    const int row = min(max(y + dy, 0), height - 1);
    for (int dx = -radius; dx <= radius; dx++)
      sum += weights[tap++] * source[row * width + min(max(x + dx, 0), width - 1)];
  }
  target[y * width + x] = sum;
}

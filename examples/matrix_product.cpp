// Multiplies two matrices on every device of the first platform, checks the result, and prints each device's time.
#include <CL/opencl.hpp>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr int order = 256;
constexpr int tile = 16;

constexpr const char* source = R"(
#define TILE 16
kernel void multiply(global const float* a, global const float* b, global float* c, int n) {
  local float tileA[TILE][TILE], tileB[TILE][TILE];
  int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    tileA[y][x] = a[row * n + start + x];
    tileB[y][x] = b[(start + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++) sum += tileA[y][k] * tileB[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
})";

using Matrix = std::vector<float>;

/// Small whole numbers, so that every sum is exact and the results can be compared with ==.
Matrix makeMatrix(int period) {
  Matrix matrix(order * order);
  for (size_t index = 0; index < matrix.size(); ++index) matrix[index] = index % period;
  return matrix;
}

Matrix multiplyOnHost(const Matrix& a, const Matrix& b) {
  Matrix c(a.size());
  for (int row = 0; row < order; ++row)
    for (int k = 0; k < order; ++k)
      for (int column = 0; column < order; ++column)
        c[row * order + column] += a[row * order + k] * b[k * order + column];
  return c;
}

/// Returns the milliseconds of the fastest of a few launches.
double multiplyOnDevice(const cl::Device& device, const Matrix& a, const Matrix& b, Matrix& c) {
  const cl::Context context(device);
  cl::CommandQueue queue(context, device);
  const cl::Program program(context, source);
  program.build();
  cl::KernelFunctor<cl::Buffer, cl::Buffer, cl::Buffer, int> multiply(program, "multiply");
  const cl::Buffer bufferA(queue, a.begin(), a.end(), true);
  const cl::Buffer bufferB(queue, b.begin(), b.end(), true);
  const cl::Buffer bufferC(context, CL_MEM_WRITE_ONLY, c.size() * sizeof(float));

  auto fastest = std::chrono::steady_clock::duration::max();
  for (int launch = 0; launch < 10; ++launch) {
    const auto start = std::chrono::steady_clock::now();
    multiply({queue, {order, order}, {tile, tile}}, bufferA, bufferB, bufferC, order).wait();
    fastest = std::min(fastest, std::chrono::steady_clock::now() - start);
  }
  cl::copy(queue, bufferC, c.begin(), c.end());
  return std::chrono::duration<double, std::milli>(fastest).count();
}

}  // namespace

int main() try {
  const Matrix a = makeMatrix(7);
  const Matrix b = makeMatrix(11);
  const Matrix expected = multiplyOnHost(a, b);

  const cl::Platform platform = cl::Platform::get();
  std::vector<cl::Device> devices;
  platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
  std::printf("A product of two %d x %d matrices on %s:\n", order, order, platform.getInfo<CL_PLATFORM_NAME>().c_str());
  if (devices.empty()) std::fputs("The platform has no device.\n", stderr);
  bool allRight = !devices.empty();
  for (const cl::Device& device : devices) {
    Matrix c(expected.size());
    const double milliseconds = multiplyOnDevice(device, a, b, c);
    std::printf("%9.3f ms  %s  %s\n", milliseconds, c == expected ? "right" : "WRONG",
                device.getInfo<CL_DEVICE_NAME>().c_str());
    allRight &= c == expected;
  }
  return allRight ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const cl::Error& error) {
  std::fprintf(stderr, "%s failed with error %d.\n", error.what(), error.err());
  return EXIT_FAILURE;
}

// Heat spreads on a ring-shaped plate. Each MPI rank computes a strip of it on its own device, and trades its edge
// rows with its neighbours after each step.
//
//   scripts/run example-halo-exchange                                  (builds it, and runs one rank)
//   scripts/run mpirun -n 2 --bind-to core example-halo-exchange
#include <mpi.h>

#include <CL/opencl.hpp>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numbers>
#include <utility>
#include <vector>

namespace {

constexpr int width = 512;
constexpr int rowsPerRank = 64;
constexpr int steps = 200;
constexpr size_t rowBytes = width * sizeof(float);

// Rows 0 and rowsPerRank + 1 are the halo: copies of the neighbours' edge rows.
constexpr const char* source = R"(
kernel void diffuse(global const float* now, global float* next) {
  int width = get_global_size(0), x = get_global_id(0), row = (get_global_id(1) + 1) * width;
  next[row + x] = 0.25f * (now[row + (x + 1) % width] + now[row + (x + width - 1) % width] +
                           now[row - width + x] + now[row + width + x]);
})";

/// A rank's strip after `step` steps. A sine wave keeps its shape, and only fades.
std::vector<float> exactStrip(int rank, int ranks, int step) {
  const double across = 2 * std::numbers::pi / width;
  const double down = 2 * std::numbers::pi / (rowsPerRank * ranks);
  const double amplitude = std::pow((std::cos(across) + std::cos(down)) / 2, step);
  std::vector<float> strip;
  for (int y = rank * rowsPerRank; y < (rank + 1) * rowsPerRank; ++y)
    for (int x = 0; x < width; ++x) strip.push_back(amplitude * std::sin(across * x + down * y));
  return strip;
}

/// Sends row `edge` to one neighbour, and receives row `halo` from the other.
void shiftRow(const cl::CommandQueue& queue, const cl::Buffer& grid, int edge, int to, int halo, int from) {
  std::vector<float> row(width);
  queue.enqueueReadBuffer(grid, CL_TRUE, edge * rowBytes, rowBytes, row.data());
  MPI_Sendrecv_replace(row.data(), width, MPI_FLOAT, to, 0, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  queue.enqueueWriteBuffer(grid, CL_TRUE, halo * rowBytes, rowBytes, row.data());
}

bool simulate(int rank, int ranks) {
  std::vector<cl::Device> devices;
  cl::Platform::get().getDevices(CL_DEVICE_TYPE_ALL, &devices);
  const cl::Device device = devices.at(0);
  const cl::Context context(device);
  cl::CommandQueue queue(context, device);
  const cl::Program program(context, source);
  program.build();
  cl::KernelFunctor<cl::Buffer, cl::Buffer> diffuse(program, "diffuse");

  cl::Buffer now(context, CL_MEM_READ_WRITE, (rowsPerRank + 2) * rowBytes);
  cl::Buffer next(context, CL_MEM_READ_WRITE, (rowsPerRank + 2) * rowBytes);
  std::vector<float> strip = exactStrip(rank, ranks, 0);
  queue.enqueueWriteBuffer(now, CL_TRUE, rowBytes, rowsPerRank * rowBytes, strip.data());
  const int above = (rank + ranks - 1) % ranks;
  const int below = (rank + 1) % ranks;
  for (int step = 0; step < steps; ++step) {
    shiftRow(queue, now, 1, above, rowsPerRank + 1, below);
    shiftRow(queue, now, rowsPerRank, below, 0, above);
    diffuse({queue, {width, rowsPerRank}}, now, next);
    std::swap(now, next);
  }
  queue.enqueueReadBuffer(now, CL_TRUE, rowBytes, rowsPerRank * rowBytes, strip.data());

  const bool isRight = std::equal(strip.begin(), strip.end(), exactStrip(rank, ranks, steps).begin(),
                                  [](float actual, float exact) { return std::fabs(actual - exact) < 1e-4F; });
  std::printf("Rank %d of %d: %s, on %u compute units of %s\n", rank, ranks, isRight ? "right" : "WRONG",
              device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(), device.getInfo<CL_DEVICE_NAME>().c_str());
  return isRight;
}

}  // namespace

int main(int count, char** arguments) {
  MPI_Init(&count, &arguments);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const bool isRight = simulate(rank, ranks);
  MPI_Finalize();
  return isRight ? EXIT_SUCCESS : EXIT_FAILURE;
}

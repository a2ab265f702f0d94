// Kernels that are bound by floating-point arithmetic and transcendental functions.
#include <numbers>
#include <utility>

#include "bench/harness/rows.hpp"

namespace bench {
namespace {

/// The dot product of the first three components.
template <class A, class B>
double dot(const A* a, const B* b) {
  return sum(3, [&](int axis) { return double{a[axis]} * b[axis]; });
}

double squaredDistance(const float* a, const float* b) { return dot(a, a) - 2 * dot(a, b) + dot(b, b); }

void nBody(Job& job, bool tiled) {
  const int count = job.size(2048, 256);
  constexpr float softening = 0.01F;
  const auto bodies = job.random<float>(count * 4, 0, 1);
  const auto accelerations = job.zeros<float>(count * 4);
  std::vector<Argument> arguments{job.buffer(bodies), accelerations, count, softening};
  if (tiled) arguments.emplace_back(Local{256 * sizeof(cl_float4)});
  job.launch(tiled ? "n_body_tiled" : "n_body", {bodies.size() / 4}, tiled ? Range{256} : Range{}, arguments);
  job.expect(accelerations,
             tabulate<float>(4, count,
                             [&](int axis, int i) {
                               return axis == 3 ? 0 : sum(count, [&](int j) {
                                 const double squared = squaredDistance(&bodies[4 * i], &bodies[4 * j]) + softening;
                                 return (bodies[4 * j + axis] - bodies[4 * i + axis]) * bodies[4 * j + 3] /
                                        (squared * std::sqrt(squared));
                               });
                             }),
             {1e-3});
}

void lennardJones(Job& job) {
  const int count = job.size(12288, 256);
  constexpr int neighbourCount = 64;
  constexpr float cutoff = 3;
  const auto positions = job.random<float>(count * 4);
  auto neighbours = job.random<int>(count * neighbourCount, 1, 200);
  for (size_t index = 0; index < neighbours.size(); ++index) neighbours[index] = (neighbours[index] + index) % count;
  const auto forces = job.zeros<float>(count * 4);
  job.launch("lennard_jones", {forces.count / 4}, {128},
             {job.buffer(positions), job.buffer(neighbours), forces, neighbourCount, cutoff, count});
  job.expect(forces,
             tabulate<float>(4, count,
                             [&](int axis, int i) {
                               return axis == 3 ? 0 : sum(neighbourCount, [&](int j) {
                                 const float* other = &positions[4 * neighbours[j * count + i]];
                                 const double squared = squaredDistance(&positions[4 * i], other);
                                 const double cubed = (squared + 1) * (squared + 1) * (squared + 1);
                                 const double strength =
                                     squared < cutoff ? (1.5 / cubed - 2) / cubed / (squared + 1) : 0;
                                 return (positions[4 * i + axis] - other[axis]) * strength;
                               });
                             }),
             {.relative = 1e-3, .outliers = 1e-3});
}

void mandelbrot(Job& job) {
  const size_t side = job.size(640, 32);
  constexpr int limit = 256;
  const float step = 2.5F / side;
  const auto out = job.zeros<int>(side * side);
  job.launch("mandelbrot", {side, side}, {16, 16}, {out, -2.0F, -1.25F, step, limit});
  job.expect(out,
             tabulate<int>(side, side,
                           [&](int column, int row) {
                             int count = 0;
                             for (double x = 0, y = 0; count < limit && x * x + y * y <= 4; ++count)
                               y = 2 * y * std::exchange(x, x * x - y * y + (column * step - 2)) + (row * step - 1.25);
                             return count;
                           }),
             {.outliers = 0.01});
}

double shadeOfRay(const std::vector<float>& spheres, double x, double y) {
  const double length = std::hypot(x, y, 1.0);
  const double ray[] = {x / length, y / length, 1 / length};
  double nearest = INFINITY;
  double shade = 0;
  for (size_t index = 0; index < spheres.size(); index += 4) {
    const float* sphere = &spheres[index];
    const double along = dot(sphere, ray);
    const double discriminant = along * along - dot(sphere, sphere) + sphere[3] * sphere[3];
    if (discriminant < 0 || along - std::sqrt(discriminant) >= nearest) continue;
    nearest = along - std::sqrt(discriminant);
    const double facing = std::sqrt(discriminant) / sphere[3];
    shade = 0.1 + 0.6 * facing + 0.3 * std::pow(facing, 8);
  }
  return shade;
}

void rayTracing(Job& job) {
  const size_t side = job.size(512, 32);
  constexpr int count = 32;
  auto spheres = job.random<float>(count * 4, -2, 2);
  for (int index = 0; index < count; ++index) {
    spheres[4 * index + 2] += 6;
    spheres[4 * index + 3] = 0.4F + spheres[4 * index + 3] / 10;
  }
  const auto out = job.zeros<float>(side * side);
  job.launch("trace_spheres", {side, side}, {8, 8}, {out, job.buffer(spheres), count});
  job.expect(out,
             tabulate<float>(side, side,
                             [&](double x, double y) { return shadeOfRay(spheres, x / side - 0.5, y / side - 0.5); }),
             {.relative = 2e-3, .outliers = 0.005});
}

template <class Real>
void blackScholes(Job& job, const char* kernel, size_t count, double tolerance) {
  constexpr Real rate = 0.02;
  constexpr Real volatility = 0.3;
  const auto price = job.random<Real>(count, 5, 30);
  const auto strike = job.random<Real>(count, 1, 50);
  const auto years = job.random<Real>(count, 0.25, 10);
  const auto call = job.zeros<Real>(count);
  job.launch(kernel, {count}, {128},
             {job.buffer(price), job.buffer(strike), job.buffer(years), call, rate, volatility});
  const auto normal = [](double value) { return std::erfc(-value / std::numbers::sqrt2) / 2; };
  job.expect(call,
             tabulate<Real>(count,
                            [&](int i) {
                              const double spread = volatility * std::sqrt(years[i]);
                              const double middle = (std::log(price[i] / strike[i]) + rate * years[i]) / spread;
                              return price[i] * normal(middle + spread / 2) -
                                     strike[i] * std::exp(-rate * years[i]) * normal(middle - spread / 2);
                            }),
             {tolerance});
}

void blackScholesFloat(Job& job) { blackScholes<float>(job, "black_scholes", job.size(512'000, 256), 1e-4); }

void blackScholesDouble(Job& job) {
  job.needs("cl_khr_fp64");
  blackScholes<double>(job, "black_scholes_double", job.size(128'000, 256), 1e-12);
}

void mriQ(Job& job) {
  const size_t voxelCount = job.size(4096, 256);
  const int sampleCount = job.size(384, 16);
  const auto voxels = job.random<float>(voxelCount * 4);
  const auto samples = job.random<float>(sampleCount * 4, -4, 4);
  const auto q = job.zeros<float>(voxelCount * 2);
  job.launch("mri_q", {voxelCount}, {256}, {job.buffer(voxels), job.buffer(samples), sampleCount, q});
  job.expect(q,
             tabulate<float>(2, voxelCount,
                             [&](int isImaginary, int voxel) {
                               return sum(sampleCount, [&](int k) {
                                 const double angle = 2 * std::numbers::pi * dot(&samples[4 * k], &voxels[4 * voxel]);
                                 return samples[4 * k + 3] * (isImaginary ? std::sin(angle) : std::cos(angle));
                               });
                             }),
             {1e-3});
}

void greatCircle(Job& job) {
  job.needs("cl_khr_fp64");
  const size_t count = job.size(150'000, 300);
  const cl_double2 home{{0.9, 0.2}};
  const auto places = job.random<double>(count * 2, -1.5, 1.5);
  const auto angles = job.zeros<double>(count);
  job.launch("great_circle", {count}, {}, {job.buffer(places), angles, home});
  job.expect(angles,
             tabulate<double>(count,
                              [&](int i) {
                                return std::acos(std::sin(home.s[0]) * std::sin(places[2 * i]) +
                                                 std::cos(home.s[0]) * std::cos(places[2 * i]) *
                                                     std::cos(places[2 * i + 1] - home.s[1]));
                              }),
             {1e-11});
}

const JobRows rows("kernels/simulation.cl", {{"n-body", [](Job& job) { nBody(job, false); }},
                                             {"n-body-tiled", [](Job& job) { nBody(job, true); }},
                                             {"lennard-jones", lennardJones},
                                             {"mandelbrot", mandelbrot},
                                             {"ray-tracing", rayTracing},
                                             {"black-scholes", blackScholesFloat},
                                             {"black-scholes-double", blackScholesDouble},
                                             {"mri-q", mriQ},
                                             {"great-circle-double", greatCircle}});

}  // namespace
}  // namespace bench

// Fields, lattices, geometry and hidden states.
#include "bench/harness/picture.hpp"
#include "bench/harness/rows.hpp"

namespace bench {
namespace {

void coulombLattice(Job& job) {
  constexpr float spacing = 0.02F;
  const int side = job.size(128, 64);
  const int count = job.size(300, 5);
  const auto atoms = job.random<float>(4 * count, 0.5, 2);
  const auto energy = job.zeros<float>(side * side);
  job.launch("coulomb_lattice", {side / 4UL, side / 1UL}, {16, 8}, {energy, job.buffer(atoms), count, spacing});
  job.expect(energy,
             tabulate<float>(side, side,
                             [&](int x, int y) {
                               return sum(count, [&](int number) {
                                 const float* atom = &atoms[4 * number];
                                 return atom[3] / std::hypot(x * spacing - atom[0], y * spacing - atom[1], atom[2]);
                               });
                             }),
             {1e-4});
}

void fdtd(Job& job) {
  const Picture<float> hz(job, job.size(1000, 40), job.size(500, 10));
  const auto ex = job.zeros<float>(hz.values.size());
  const auto ey = job.zeros<float>(hz.values.size());
  job.launch("fdtd_electric", hz.range(32, 8), {32, 8}, {ex, ey, job.buffer(hz.values), hz.width, hz.height});
  job.expect(ex, hz.map([&](int x, int y) { return (hz(x - 1, y) - hz(x, y)) / 2; }), {1e-5});
  job.expect(ey, hz.map([&](int x, int y) { return (hz(x, y - 1) - hz(x, y)) / 2; }), {1e-5});
}

void ising(Job& job) {
  constexpr cl_uint seed = 99;
  const int side = job.size(1000, 36);
  auto spins = job.random<cl_char>(side * side, 0, 2);
  for (cl_char& spin : spins) spin = spin != 0 ? 1 : -1;
  const std::vector<cl_uint> thresholds{UINT32_MAX, UINT32_MAX, UINT32_MAX, 700'000'000, 120'000'000};
  const auto out = job.zeros<cl_char>(spins.size());
  job.launch("ising_sweep", {side / 2UL, side / 1UL}, {}, {out, job.buffer(spins), job.buffer(thresholds), side, seed});
  const auto at = [&](int x, int y) -> int { return spins[(y + side) % side * side + (x + side) % side]; };
  job.expect(out, tabulate<cl_char>(side, side, [&](int x, int y) {
               const int field = at(x + 1, y) + at(x - 1, y) + at(x, y + 1) + at(x, y - 1);
               cl_uint noise = (y * side + x + seed) * 747796405U;
               noise = ((noise >> ((noise >> 28) + 4)) ^ noise) * 277803737U;
               if ((x + y) % 2 != 0) return 0;
               return noise < thresholds[(at(x, y) * field + 4) / 2] ? -at(x, y) : at(x, y);
             }));
}

void pointInPolygon(Job& job) {
  constexpr int count = 60;
  const auto corners = job.random<float>(2 * count);
  const auto inside = job.zeros<int>(job.size(50'000, 200));
  const auto points = job.random<float>(2 * inside.count);
  job.launch("point_in_polygon", {inside.count}, {}, {inside, job.buffer(points), job.buffer(corners), count});
  job.expect(inside,
             tabulate<int>(inside.count,
                           [&](int number) {
                             const float* point = &points[2 * number];
                             const double crossings = sum(count, [&](int corner) {
                               const float* a = &corners[2 * corner];
                               const float* b = &corners[2 * ((corner + 1) % count)];
                               return (a[1] > point[1]) != (b[1] > point[1]) &&
                                      point[0] < std::lerp(a[0], b[0], (point[1] - a[1]) / (b[1] - a[1]));
                             });
                             return std::fmod(crossings, 2);
                           }),
             {.outliers = 1e-3});
}

void viterbi(Job& job) {
  constexpr int states = 48;
  constexpr int length = 50;
  const auto transitions = job.random<float>(states * states, -4, 0);
  const auto emissions = job.random<float>(16 * states, -4, 0);
  const auto symbols = job.random<cl_uchar>(job.size(100, 2) * length, 0, 16);
  const auto scores = job.zeros<float>(symbols.size() / length * states);
  job.launch("viterbi", {scores.count}, {states},
             {scores, job.buffer(transitions), job.buffer(emissions), job.buffer(symbols), length,
              Local{states * sizeof(float)}});
  std::vector<float> expected;
  for (size_t start = 0; start < symbols.size(); start += length) {
    std::vector<float> score(states);
    for (const cl_uchar symbol : std::span(symbols).subspan(start, length))
      score = tabulate<float>(states, [&](int state) {
        const auto paths =
            tabulate<float>(states, [&](int from) { return score[from] + transitions[from * states + state]; });
        return std::ranges::max(paths) + emissions[symbol * states + state];
      });
    expected.insert(expected.end(), score.begin(), score.end());
  }
  job.expect(scores, expected, {1e-5});
}

const JobRows rows("unseen/physics.cl", {{"coulomb-lattice", coulombLattice},
                                         {"fdtd", fdtd},
                                         {"ising", ising},
                                         {"point-in-polygon", pointInPolygon},
                                         {"viterbi", viterbi}});

}  // namespace
}  // namespace bench

// The potential of a list of atoms on a plane, four points a work-item.
kernel void coulomb_lattice(global float* energy, constant float4* atoms, int count, float spacing) {
  uint width = get_global_size(0) * 4, lanes = get_local_size(0);
  uint column = get_group_id(0) * lanes * 4 + get_local_id(0), row = get_global_id(1);
  float sums[4] = {0, 0, 0, 0};
  for (int atom = 0; atom < count; atom++) {
    float dy = row * spacing - atoms[atom].y;
    float across = dy * dy + atoms[atom].z * atoms[atom].z;
    for (int point = 0; point < 4; point++) {
      float dx = (column + point * lanes) * spacing - atoms[atom].x;
      sums[point] += atoms[atom].w * rsqrt(dx * dx + across);
    }
  }
  for (int point = 0; point < 4; point++) energy[row * width + column + point * lanes] = sums[point];
}

kernel void fdtd_electric(global float* ex, global float* ey, global const float* hz, int width, int height) {
  int j = get_global_id(0), i = get_global_id(1);
  if (i < height && j < width) {
    if (i > 0) ey[i * width + j] = ey[i * width + j] - 0.5f * (hz[i * width + j] - hz[(i - 1) * width + j]);
    if (j > 0) ex[i * width + j] = ex[i * width + j] - 0.5f * (hz[i * width + j] - hz[i * width + j - 1]);
  }
}

// One colour of a checkerboard, with periodic edges.
kernel void ising_sweep(global char* out, global const char* spins, constant uint* thresholds, int side, uint seed) {
  int y = get_global_id(1), x = 2 * get_global_id(0) + (y & 1);
  int spin = spins[y * side + x];
  int field = spins[y * side + (x + 1) % side] + spins[y * side + (x + side - 1) % side] +
              spins[(y + 1) % side * side + x] + spins[(y + side - 1) % side * side + x];
  uint noise = (y * side + x + seed) * 747796405u;
  noise = ((noise >> ((noise >> 28) + 4)) ^ noise) * 277803737u;
  out[y * side + x] = noise < thresholds[(spin * field + 4) / 2] ? -spin : spin;
}

kernel void point_in_polygon(global int* inside, global const float2* points, global const float2* corners, int count) {
  float2 point = points[get_global_id(0)];
  bool isInside = false;
  for (int i = 0, j = count - 1; i < count; j = i++) {
    float2 a = corners[i], b = corners[j];
    if ((a.y > point.y) != (b.y > point.y) && point.x < (b.x - a.x) * (point.y - a.y) / (b.y - a.y) + a.x)
      isInside = !isInside;
  }
  inside[get_global_id(0)] = isInside;
}

// A group decodes one sequence, with a work-item for each state.
kernel void viterbi(global float* scores, global const float* transitions, global const float* emissions,
                    global const uchar* symbols, int length, local float* previous) {
  int state = get_local_id(0), states = get_local_size(0);
  float score = 0;
  for (int time = 0; time < length; time++) {
    previous[state] = score;
    barrier(CLK_LOCAL_MEM_FENCE);
    float best = -MAXFLOAT;
    for (int from = 0; from < states; from++) best = max(best, previous[from] + transitions[from * states + state]);
    score = best + emissions[symbols[get_group_id(0) * length + time] * states + state];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  scores[get_global_id(0)] = score;
}

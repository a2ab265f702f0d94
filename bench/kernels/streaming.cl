kernel void saxpy(float a, global const float* x, global float* y, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] = a * x[i] + y[i];
}

kernel void triad(global float4* a, global const float4* b, global const float4* c, float scalar) {
  size_t i = get_global_id(0);
  a[i] = b[i] + scalar * c[i];
}

kernel void vector_add(global const int* a, global const int* b, global int* c) {
  int i = get_global_id(0);
  c[i] = a[i] + b[i];
}

kernel void leaky_relu(global const float* in, global float* out, float slope, uint n) {
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) out[i] = in[i] > 0.0f ? in[i] : in[i] * slope;
}

kernel void brightness(global const uchar4* in, global uchar4* out, float gain, float bias) {
  int i = get_global_id(0);
  uchar4 pixel = in[i];
  uchar4 result = convert_uchar4_sat(convert_float4(pixel) * gain + bias);
  result.w = pixel.w;
  out[i] = result;
}

kernel void rgb_to_grey(global const uchar* rgb, global uchar* grey, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  int i = y * width + x;
  grey[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2] + 128) >> 8;
}

typedef struct {
  float x, y, z;
  float vx, vy, vz;
} Particle;

kernel void move_particles(global const Particle* in, global Particle* out, float dt) {
  int i = get_global_id(0);
  Particle p = in[i];
  p.vy -= 8.0f * dt;
  p.x += p.vx * dt;
  p.y += p.vy * dt;
  p.z += p.vz * dt;
  if (p.y < 0.0f) {
    p.y = -p.y;
    p.vy *= -0.5f;
  }
  out[i] = p;
}

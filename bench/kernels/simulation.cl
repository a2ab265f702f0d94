float3 attraction(float4 body, float4 other, float softening) {
  float3 r = other.xyz - body.xyz;
  float inverse = rsqrt(r.x * r.x + r.y * r.y + r.z * r.z + softening);
  return r * (other.w * inverse * inverse * inverse);
}

kernel void n_body(global const float4* bodies, global float4* accelerations, int n, float softening) {
  float4 body = bodies[get_global_id(0)];
  float3 sum = 0.0f;
  for (int j = 0; j < n; j++) sum += attraction(body, bodies[j], softening);
  accelerations[get_global_id(0)] = (float4)(sum, 0.0f);
}

kernel void n_body_tiled(global const float4* bodies, global float4* accelerations, int n, float softening,
                         local float4* tile) {
  int lid = get_local_id(0), size = get_local_size(0);
  float4 body = bodies[get_global_id(0)];
  float3 sum = 0.0f;
  for (int start = 0; start < n; start += size) {
    tile[lid] = bodies[start + lid];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < size; j++) sum += attraction(body, tile[j], softening);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  accelerations[get_global_id(0)] = (float4)(sum, 0.0f);
}

kernel void lennard_jones(global const float4* positions, global const int* neighbours, global float4* forces,
                          int count, float cutoff, int n) {
  uint i = get_global_id(0);
  float4 own = positions[i];
  float4 force = 0.0f;
  for (int j = 0; j < count; j++) {
    float4 other = positions[neighbours[j * n + i]];
    float dx = own.x - other.x, dy = own.y - other.y, dz = own.z - other.z;
    float r2 = dx * dx + dy * dy + dz * dz;
    if (r2 < cutoff) {
      float r2inv = 1.0f / (r2 + 1.0f);
      float r6inv = r2inv * r2inv * r2inv;
      float strength = r2inv * r6inv * (1.5f * r6inv - 2.0f);
      force.x += dx * strength;
      force.y += dy * strength;
      force.z += dz * strength;
    }
  }
  forces[i] = force;
}

kernel void mandelbrot(global int* out, float left, float top, float step, int limit) {
  int px = get_global_id(0), py = get_global_id(1);
  float cx = left + px * step, cy = top + py * step;
  float x = 0.0f, y = 0.0f;
  int i = 0;
  while (i < limit && x * x + y * y <= 4.0f) {
    float next = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = next;
    i++;
  }
  out[py * get_global_size(0) + px] = i;
}

kernel void trace_spheres(global float* out, constant float4* spheres, int count) {
  int x = get_global_id(0), y = get_global_id(1), side = get_global_size(0);
  float3 ray = normalize((float3)((float)x / side - 0.5f, (float)y / side - 0.5f, 1.0f));
  float nearest = INFINITY;
  int hit = -1;
  for (int i = 0; i < count; i++) {
    float along = dot(spheres[i].xyz, ray);
    float discriminant = along * along - dot(spheres[i].xyz, spheres[i].xyz) + spheres[i].w * spheres[i].w;
    if (discriminant < 0.0f) continue;
    float t = along - sqrt(discriminant);
    if (t < nearest) {
      nearest = t;
      hit = i;
    }
  }
  float shade = 0.0f;
  if (hit >= 0) {
    float facing = fmax(-dot(normalize(ray * nearest - spheres[hit].xyz), ray), 0.0f);
    shade = 0.1f + 0.6f * facing + 0.3f * pow(facing, 8.0f);
  }
  out[y * side + x] = shade;
}

float normal_distribution(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
  float tail = 0.39894228f * exp(-0.5f * d * d) * k *
               (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  return d > 0 ? 1.0f - tail : tail;
}

kernel void black_scholes(global const float* price, global const float* strike, global const float* years,
                          global float* call, float rate, float volatility) {
  int i = get_global_id(0);
  float spread = volatility * sqrt(years[i]);
  float d1 = (log(price[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
  call[i] = price[i] * normal_distribution(d1) - strike[i] * exp(-rate * years[i]) * normal_distribution(d1 - spread);
}

typedef struct {
  float x, y, z, magnitude;
} Sample;

kernel void mri_q(global const float4* voxels, constant Sample* samples, int count, global float2* q) {
  float4 voxel = voxels[get_global_id(0)];
  float real = 0.0f, imaginary = 0.0f;
  for (int k = 0; k < count; k++) {
    float angle = 2.0f * M_PI_F * (samples[k].x * voxel.x + samples[k].y * voxel.y + samples[k].z * voxel.z);
    real += samples[k].magnitude * cos(angle);
    imaginary += samples[k].magnitude * sin(angle);
  }
  q[get_global_id(0)] = (float2)(real, imaginary);
}

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void black_scholes_double(global const double* price, global const double* strike, global const double* years,
                                 global double* call, double rate, double volatility) {
  int i = get_global_id(0);
  double spread = volatility * sqrt(years[i]);
  double d1 = (log(price[i] / strike[i]) + (rate + 0.5 * volatility * volatility) * years[i]) / spread;
  call[i] =
      0.5 * (price[i] * erfc(-d1 * M_SQRT1_2) - strike[i] * exp(-rate * years[i]) * erfc((spread - d1) * M_SQRT1_2));
}

kernel void great_circle(global const double2* places, global double* angles, double2 home) {
  double2 place = places[get_global_id(0)];
  double a = sin(0.5 * (place.x - home.x)), b = sin(0.5 * (place.y - home.y));
  double h = a * a + cos(home.x) * cos(place.x) * b * b;
  angles[get_global_id(0)] = 2.0 * atan2(sqrt(h), sqrt(1.0 - h));
}
#endif

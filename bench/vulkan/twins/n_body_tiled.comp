#version 450
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Bodies { vec4 bodies[]; };
layout(binding = 1) writeonly buffer Accelerations { vec4 accelerations[]; };
layout(push_constant) uniform Numbers { uint n; float softening; };
shared vec4 tile[256];

void main() {
  vec3 position = bodies[gl_GlobalInvocationID.x].xyz, sum = vec3(0);
  for (uint start = 0; start < n; start += 256) {
    tile[gl_LocalInvocationID.x] = bodies[start + gl_LocalInvocationID.x];
    barrier();
    for (int j = 0; j < 256; j++) {
      vec4 other = tile[j];
      vec3 r = other.xyz - position;
      float inverse = inversesqrt(dot(r, r) + softening);
      sum += r * (other.w * inverse * inverse * inverse);
    }
    barrier();
  }
  accelerations[gl_GlobalInvocationID.x] = vec4(sum, 0);
}

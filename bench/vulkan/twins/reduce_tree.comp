#version 450
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Target { float target[]; };
layout(push_constant) uniform Numbers { uint n; };
shared float partial[256];

void main() {
  uint own = gl_LocalInvocationID.x, i = gl_GlobalInvocationID.x;
  partial[own] = i < n ? source[i] : 0.0;
  barrier();
  for (uint s = 128; s > 0; s >>= 1) {
    if (own < s) partial[own] += partial[own + s];
    barrier();
  }
  if (own == 0) target[gl_WorkGroupID.x] = partial[0];
}

#version 450
layout(local_size_x = 256) in;
layout(binding = 0) writeonly buffer A { vec4 a[]; };
layout(binding = 1) readonly buffer B { vec4 b[]; };
layout(binding = 2) readonly buffer C { vec4 c[]; };
layout(push_constant) uniform Numbers { float scalar; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  a[i] = b[i] + scalar * c[i];
}

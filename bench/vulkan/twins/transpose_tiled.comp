#version 450
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Target { float target[]; };
layout(push_constant) uniform Numbers { int width, height; };
shared float tile[16][17];

void main() {
  ivec2 own = ivec2(gl_LocalInvocationID), from = ivec2(gl_GlobalInvocationID);
  if (from.x < width && from.y < height) tile[own.y][own.x] = source[from.y * width + from.x];
  barrier();
  ivec2 to = ivec2(gl_WorkGroupID.yx) * 16 + own;
  if (to.x < height && to.y < width) target[to.y * height + to.x] = tile[own.x][own.y];
}

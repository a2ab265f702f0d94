#version 450
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Target { float target[]; };
layout(binding = 2) readonly buffer Weights { float weights[]; };
layout(push_constant) uniform Numbers { int width, height, radius; };

void main() {
  int x = int(gl_GlobalInvocationID.x), y = int(gl_GlobalInvocationID.y);
  if (x >= width || y >= height) return;
  float sum = 0.0;
  int tap = 0;
  for (int dy = -radius; dy <= radius; dy++) {
    int row = clamp(y + dy, 0, height - 1);
    for (int dx = -radius; dx <= radius; dx++)
      sum += weights[tap++] * source[row * width + clamp(x + dx, 0, width - 1)];
  }
  target[y * width + x] = sum;
}

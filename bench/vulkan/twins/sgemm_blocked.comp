#version 450
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(push_constant) uniform Numbers { int n; };
shared float tileA[64][17];
shared float tileB[16][64];

void main() {
  int tx = int(gl_LocalInvocationID.x), ty = int(gl_LocalInvocationID.y);
  int left = int(gl_WorkGroupID.x) * 64, top = int(gl_WorkGroupID.y) * 64;
  vec4 sums[4] = vec4[](vec4(0), vec4(0), vec4(0), vec4(0));
  for (int start = 0; start < n; start += 16) {
    for (int i = 0; i < 4; i++) {
      tileA[ty + 16 * i][tx] = a[(top + ty + 16 * i) * n + start + tx];
      tileB[ty][tx + 16 * i] = b[(start + ty) * n + left + tx + 16 * i];
    }
    barrier();
    for (int k = 0; k < 16; k++) {
      vec4 fromB = vec4(tileB[k][tx], tileB[k][tx + 16], tileB[k][tx + 32], tileB[k][tx + 48]);
      for (int i = 0; i < 4; i++) sums[i] += tileA[ty + 16 * i][k] * fromB;
    }
    barrier();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) c[(top + ty + 16 * i) * n + left + tx + 16 * j] = sums[i][j];
}

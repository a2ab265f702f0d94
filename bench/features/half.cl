kernel void gemv_stored_half(global const half* a, global const float* x, global float* y, int n) {
  int row = get_global_id(0);
  float4 sum = 0.0f;
  for (int k = 0; k < n / 4; k++) sum += vload_half4(k, a + row * n) * vload4(k, x);
  y[row] = sum.x + sum.y + sum.z + sum.w;
}

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void scale_and_shift(global const half* in, global half* out) {
  int i = get_global_id(0);
  out[i] = fmax(in[i] * 1.5h + 0.25h, 0.0h);
}

kernel void sigmoid(global const half4* in, global half4* out) {
  int i = get_global_id(0);
  out[i] = 1.0h / (1.0h + exp(-in[i]));
}
#endif

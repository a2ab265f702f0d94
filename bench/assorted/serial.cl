// Written as for a CPU or an FPGA: a few work-items, each with a long loop.

kernel void chunked_softplus(global float* out, global const float* in, int count) {
  int share = count / get_global_size(0);
  int first = get_global_id(0) * share;
  for (int i = first; i < first + share; ++i) out[i] = log(1 + exp(in[i]));
}

kernel void chunked_filter(global float* out, global const float* in, constant float* taps, int tapCount, int count) {
  int share = count / get_global_size(0);
  int first = get_global_id(0) * share;
  for (int i = first; i < first + share; ++i) {
    float sum = 0;
    for (int tap = 0; tap < tapCount; ++tap) sum += in[i + tap] * taps[tap];
    out[i] = sum;
  }
}

kernel void task_product(global float* c, global const float* a, global const float* b, int order) {
  for (int row = 0; row < order; ++row)
    for (int column = 0; column < order; ++column) {
      float sum = 0;
      for (int k = 0; k < order; ++k) sum += a[row * order + k] * b[k * order + column];
      c[row * order + column] = sum;
    }
}

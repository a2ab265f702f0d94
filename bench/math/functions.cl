// The build options give T, STEPS and CALL, an expression as in conformance/accuracy. Each work-item sums it over
// nearby arguments, so that the function and not memory sets the pace.
kernel void sum_of_calls(global T* sums, global const T* xs, global const T* ys, global const int* ns, T step) {
  const size_t i = get_global_id(0);
  const int n = ns[i];
  T x = xs[i];
  T y = ys[i];
  T sum = 0;
  for (int k = 0; k < STEPS; ++k) {
    T other;
    int integer;
    sum += (CALL);
    x += step;
    y += step;
  }
  sums[i] = sum;
}

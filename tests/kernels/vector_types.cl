CASE(vectors_of_every_length_are_loaded_and_stored) {
  vstore2(vload2(ID, in + 1).yx, ID, out);
  vstore3(vload3(ID, in) + a, ID, out + 2 * TOTAL);
  vstore8(vload8(ID, in + 3).s76543210, ID, out + 5 * TOTAL);
  vstore16(vload16(ID, in) * (uint16)(ID), ID, out + 13 * TOTAL);
}

CASE(three_bytes_leave_the_fourth_alone) {
  if (ID % 3 != 1) vstore3(vload3(ID, (global const uchar*)in).zxy, ID, (global uchar*)out + 1);
}

CASE(the_padding_of_three_bytes_does_not_spoil_them) {
  ((global uchar3*)out)[ID] = vload3(ID, (global const uchar*)in);
  ((global uchar*)out)[4 * ID + 3] = 0;
}

CASE(components_are_assigned_by_swizzle_and_by_index) {
  uint4 value = ((global const uint4*)in)[ID];
  value.wx = value.yz;
  value.even += (uint2)(a, ID);
  value[ID % 4] = value[in[ID] % 4] + 1;
  ((global uint4*)out)[ID] = value;
  ((global uint4*)out)[TOTAL + ID].y = value[a % 4];
}

CASE(comparisons_select_by_component) {
  int4 left = ((global const int4*)in)[ID], right = ((global const int4*)in)[a];
  int4 chosen = left < right ? left >> 3 : right;
  if (any(left > right) && !all(left > 0)) chosen ^= (left == right) | (left.wzyx >= 0);
  ((global int4*)out)[ID] = chosen;
}

CASE(vectors_are_reinterpreted_at_other_widths) {
  uint4 value = vload4(ID, in);
  uchar16 bytes = as_uchar16(value) + (uchar)ID;
  ulong2 wide = as_ulong2(bytes.sfedcba9876543210) >> a;
  ((global ushort8*)out)[ID] = as_ushort8(wide) * (ushort)3;
}

CASE(pixels_pass_through_floating_point) {
  float4 pixel = convert_float4(((global const uchar4*)in)[ID]);
  ((global uchar4*)out)[ID] = convert_uchar4(pixel.zyxw * 0.5f + (float4)(1, 2, 3, a));
}

CASE(a_vector_is_carried_round_a_divergent_loop) {
  uint8 state = vload8(0, in);
  for (uint turn = 0; turn < in[ID] % 6; ++turn) {
    state = state.s12345670 * 3 + turn;
    if (state.s2 & 4) state.hi ^= state.lo;
  }
  ((global uint8*)out)[ID] = state;
}

CASE(an_array_of_vectors_is_read_as_scalars) {
  uint4 rows[3];
  for (uint row = 0; row < 3; ++row) rows[(row + ID) % 3] = vload4(ID + row, in);
  out[ID] = ((uint*)rows)[in[ID] % 12] + rows[a % 3].z;
}

CASE(shift_counts_wrap_and_divisions_round_towards_zero) {
  int4 value = ((global const int4*)in)[ID];
  uchar4 bytes = as_uchar4(value.x) << as_uchar4(value.y);
  long wide = as_long(value.lo) / (value.z | 0x10001) % 1000;
  ((global int4*)out)[ID] = (value >> value.wzyx) ^ value / (int4)(3, -7, 16, a) % 1000;
  out[4 * TOTAL + ID] = as_uint(bytes) + (uint)wide + (in[ID] << ID);
}

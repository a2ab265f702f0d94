CASE(every_query_in_every_dimension) {
  for (uint d = 0; d < a - 1; ++d) {
    global uint* row = out + 32 * ID + 8 * d;
    row[0] = get_global_id(d);
    row[1] = get_global_size(d);
    row[2] = get_global_offset(d);
    row[3] = get_local_id(d);
    row[4] = get_local_size(d);
    row[5] = get_group_id(d);
    row[6] = get_num_groups(d);
    row[7] = get_work_dim();
  }
}

CASE(work_items_ask_about_different_dimensions) { out[ID] = get_global_id(ID % 4) + 1000 * get_local_size(in[ID] % 4); }

CASE(narrow_indices_wrap_inside_a_group) {
  uint x = get_global_id(0);
  uchar byte = x + 243;
  char signedByte = as_char((uchar)(x + 121));
  ushort word = x + 65523;
  out[ID] = in[byte] + 3 * in[200 + signedByte] + 5 * ((global const uchar*)in)[word];
}

CASE(a_32_bit_index_wraps_inside_a_group) {
  uint x = get_global_id(0);
  long widened = as_int(x + 0x7FFFFFF7u);
  out[ID] = (x >= 11 ? in[x + b] : 0) + (uint)(widened >> 16) + (uint)((ulong)(x + b) >> 8);
}

CASE(indices_are_negative_or_descend) {
  int x = get_global_id(0);
  global const uint* middle = in + 4000;
  out[TOTAL - 1 - ID] = middle[x - 20] + 3 * middle[-x] + 5 * middle[(int)b * x];
}

CASE(indices_are_clamped_at_both_edges) {
  int x = get_global_id(0), last = get_global_size(0) - 1;
  uint sum = 0;
  for (int step = -2; step <= 2; ++step) sum = sum * 3 + in[get_global_id(1) * 512 + clamp(x + step, 0, last)];
  out[ID] = sum;
}

CASE(indices_are_divided_masked_and_permuted) {
  uint x = get_global_id(0);
  out[ID] = in[x / 2] + 3 * in[x % a] + 5 * in[x & 23] + 7 * in[x ^ 1] + 9 * in[x >> 3 << 4 | x & 7] + in[x | 1];
}

CASE(strided_stores_leave_their_gaps_alone) {
  out[3 * ID] = in[2 * ID] + in[2 * ID + 1];
  out[3 * ID + 2] = in[7 * ID];
  out[4 * TOTAL + a * ID] = ID;
  ((global uchar*)(out + 10 * TOTAL))[2 * ID] = in[ID];
}

CASE(a_load_sees_the_stores_before_it) {
  global uint* own = out + 4 * ID;
  own[0] = 1;
  own[in[ID] % 4] = 2;
  own[1] += own[0];
  own[a - 3] = own[1] + own[3];
}

CASE(a_pointer_chooses_between_buffers) {
  global const uint* source = in[ID] & 1 ? in : out + TOTAL;
  out[ID] = source[ID];
}

CASE(a_pointer_passes_through_an_integer) {
  size_t address = (size_t)in + ID * sizeof(uint);
  out[ID] = *(global const uint*)address + (uint)((global const uint*)address - in);
}

constant ushort primes[] = {2, 3, 5, 7, 11, 13, 17};
constant struct {
  uchar tag;
  uint values[2];
} records[] = {{1, {10, 20}}, {2, {30, 40}}};

CASE(constant_tables_are_indexed_freely) {
  out[ID] = primes[ID % 7] + primes[a] * records[in[ID] % 2].values[ID % 2] + records[a % 2].tag;
}

CASE(longs_of_every_size_are_divided) {
  for (uint round = 0; round < 6 * a; ++round) {
    ulong x = ((ulong)in[ID + round] << 32 | in[ID + 99]) >> ID % 3 * round;
    ulong d = (((ulong)in[ID + 7] << 32 | in[round]) >> (ID + 2 * round) % 64) | 1;
    ulong common = (0xFFFFFFFFFFFFFFFFul >> 2 * round + 5) - a, multiple = x / d * d;
    ulong sum = x / d + 3 * (x % common) + multiple / d + (multiple - 1) / d + x / 10 + x % 0xFFFFFFFF00000001ul;
    sum += as_long(x) / (long)(d >> 1 | 2) + as_long(x) % -(long)common + as_long(x) / -7;
    out[32 * ID + round] = sum ^ sum >> 32;
  }
}

constant uint primes[37] = {2,  3,  5,  7,  11, 13, 17,  19,  23,  29,  31,  37,  41,  43,  47,  53,  59,  61, 67,
                            71, 73, 79, 83, 89, 97, 101, 103, 107, 109, 113, 127, 131, 137, 139, 149, 151, 157};
constant uchar digits[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+/-_.,;:";
constant ushort pairs[3][2] = {{1, 2}, {300, 400}, {5000, 60000}};

CASE(constant_tables_of_every_width) {
  uint noise = in[ID];
  out[ID] = primes[noise % 37] + 200 * digits[noise % 70] + pairs[noise % 3][0] * pairs[noise % 3][1];
}

CASE(tables_in_buffers_start_anywhere) {
  uint noise = in[ID];
  for (uint start = 900; start < 1100; start += 37) {
    global const uint* table = in + start;
    out[ID] += table[noise & 255] ^ table[(char)(noise >> 8) / 8] ^ ((global const uchar*)table)[noise >> 24];
    out[ID] += ((global const ushort*)table)[noise >> 26];
    if (noise & 1) out[ID] += ((global const ulong*)in)[start + (noise >> 28)] >> 20;
  }
}

GROUP_CASE(tables_in_local_memory) {
  local uint squares[40];
  for (uint i = LOCAL_ID; i < 40; i += GROUP_SIZE) squares[i] = i * i + a;
  tile[LOCAL_ID] = in[ID];
  BARRIER;
  uchar letter = 'a' + in[ID] % 26;
  out[ID] = squares[in[ID] % 40] + squares[letter - 'a'] + tile[(uchar)(in[ID] % GROUP_SIZE)];
}

CASE(neighbours_read_close_together) {
  for (int slope = -20; slope <= 20; slope += a) {
    int at = 3000 + (int)ID * slope / 8;
    out[ID] = out[ID] * 3 + in[at] + ((global const uchar*)in)[at] + ((global const uint2*)in)[at].y;
    if (in[ID] & 1) out[ID] += ((global const ushort*)in)[at + 1] + in[2 * at] * in[2 * at + 1];
  }
}

CASE(an_inactive_lane_has_a_wrapped_index) {
  uint at = (ID * a >> 2) + b;
  if (at < 1000) out[ID] = in[at];
}

CASE(records_have_odd_lengths) {
  global const uint* source = in + in[ID] % 1000 * 7;
  global uint* target = out + (TOTAL - 1 - ID) * (a + 27);
  if (in[ID] & 3) {
    for (int field = 0; field < 7; ++field) target[field] = source[6 - field] + field;
  }
  for (int field = 0; field < 3; ++field) target[10 + field] = source[1000 + field];
  for (int field = 0; field < 5; ++field) ((global uchar*)target)[60 + field] = ((global const uchar*)source)[field];
  for (int field = 0; field < 2; ++field)
    ((global ushort*)target)[40 + field] = ((global const ushort*)source)[9 - field];
}

CASE(records_change_in_place) {
  global uint* record = out + 4 * ID;
  for (uint round = 0; round < a; ++round) {
    record[1] += in[ID];
    record[2] ^= record[1] + record[3];
    record[0] = record[0] * 3 + as_uint(((global uchar4*)record)[1].wzyx);
    record[3] += as_uint(((global ushort2*)record)[2].yx) + record[0];
  }
}

CASE(rows_are_walked_both_ways) {
  global uint* row = out + 32 * ID;
  for (int i = 1; i < 6 * (int)a; ++i) row[i] = row[i - 1] * 3 + in[ID + i];
  for (int i = 6 * a - 2; i >= 0; --i) row[i] -= row[i + 1] >> 3;
}

CASE(most_atomics_change_nothing) {
  atomic_max(&counters[ID % 7], in[ID]);
  atomic_or(&counters[8 + ID % 3], 1u << in[ID] % 29);
  out[32 * ID] = 1000;
  out[32 * ID + 1] = atomic_min(&out[32 * ID], in[ID] % 2000) + atomic_and(&out[32 * ID + 2], in[ID]);
}

CASE(unsigned_counters_start_from_a_wrapped_sum) {
  uint first = (ID + 11) * a + b + 11, sum = 0;
  for (uint i = 0; i < 9 * a; ++i) sum = sum * 3 + in[first + i] + in[first + 200 - 2 * i];
  for (uint i = b; i != 4 * a; ++i)
    if (ID + i < 1000) sum += in[ID + i];
  out[ID] = sum;
}

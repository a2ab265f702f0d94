CASE(uniform_values_meet_at_a_divergent_join) {
  uint value = a;
  if (in[ID] & 1)
    value = b;
  else if (in[ID] & 2)
    value = in[7];
  out[ID] = value + in[value % 64];
}

CASE(a_counter_is_read_after_a_divergent_exit) {
  uint turn = 0;
  global const uint* place = in;
  while (turn < 20 && (*place ^ in[ID]) % 5 != 0) {
    ++turn;
    place += a;
  }
  out[ID] = turn + *place;
}

CASE(an_inner_loop_leaves_the_outer_one) {
  uint row, column = 0, sum = 0;
  for (row = 0; row < a; ++row) {
    for (column = 0; column < 4; ++column) {
      uint bits = in[ID] >> (row * 4 + column) & 15;
      if (bits == 3) goto found;
      if (bits == 5) break;
      if (bits == 6) continue;
      if (bits == 9) return;
      sum += bits;
    }
    sum *= 3;
  }
  sum += 1000;
found:
  out[ID] = sum * 100 + row * 10 + column;
}

CASE(a_switch_in_a_loop_goes_every_way) {
  uint state = in[ID] % 7, sum = 0;
  for (uint turn = 0; turn < 12; ++turn) {
    switch (state) {
      case 0: state = sum % 7; continue;
      case 1: sum += turn;
      case 2: sum ^= in[turn]; break;
      case 4:
        if (sum & 2) goto done;
        break;
      case 6:  atomic_inc(counters + turn);
      default: sum = sum * 3 + 1;
    }
    state = (state + sum) % 7;
  }
done:
  out[ID] = sum + state;
}

CASE(a_loop_has_two_entries) {
  uint value = in[ID], turn = 0;
  if (value & 1) goto odd;
even:
  value = value / 2 + a;
  if (++turn > 9) goto done;
odd:
  value = value * 3 + turn;
  if (value % 7 != 0) goto even;
done:
  out[ID] = value + turn;
}

CASE(three_blocks_jump_into_each_other) {
  uint value = in[ID], fuel = 4 + ID % 9;
  if (value % 3 == 1) goto green;
  if (value % 3 == 2) goto blue;
red:
  value += 17;
  if (--fuel == 0) goto done;
  if (value & 4) goto blue;
green:
  value = rotate(value, 5u);
  if (--fuel == 0) goto done;
  if (value & 1) goto red;
blue:
  value ^= b;
  if (--fuel == 0) goto done;
  if (value & 2) goto green;
  goto red;
done:
  out[ID] = value;
}

CASE(a_uniform_loop_and_branch_lie_in_a_divergent_branch) {
  uint value = 0;
  if (ID % 3 == 0)
    for (uint turn = 0; turn < a; ++turn) {
      if (in[turn] & 1)
        value += in[ID + turn];
      else
        value = turn;
    }
  out[ID] = value;
}

CASE(a_branch_that_nobody_takes_has_no_effect) {
  if (in[ID] == in[ID + 1]) {
    counters[0] = in[b];
    atomic_inc(counters + 1);
    while (in[a] != 0) counters[2] += 1;
  }
  out[ID] = 1;
}

CASE(one_work_item_stores_to_a_uniform_address) {
  if (ID == TOTAL - 1) counters[a] = in[ID];
  if (ID == 3) counters[0] += ID;
  if (in[ID] % 4 == 0) counters[1] = 1;
}

CASE(short_circuits_skip_their_side_effects) {
  uint value = in[ID];
  bool taken = (value & 1) && ++value % 3 == 0 || (value & 4) && (out[TOTAL + ID] = value) > b / 2;
  out[ID] = taken ? value : -value;
}

CASE(trip_counts_differ_widely) {
  uint value = ID % 97 + 1, steps = 0;
  for (; value != 1; ++steps) value = value % 2 ? 3 * value + 1 : value / 2;
  out[ID] = steps;
}

CASE(work_items_stride_over_more_than_the_range) {
  for (uint index = ID; index < 3 * TOTAL + a; index += TOTAL) out[index] = in[index] + ID;
}

CASE(ids_are_compared_with_uniform_bounds) {
  int x = get_global_id(0), local_ = get_local_id(0), negative = b;
  uint value = 0;
  if (x < negative) value += in[1];
  if ((uint)x < b) value += in[2];
  if (local_ >= (int)a) value += in[3];
  if (x + b < a) value += in[4];
  if ((int)a - local_ > 0) value += in[5];
  if (x == a + 20) value += in[6];
  if (get_local_id(1) < a - 4 && x != 9) value += in[7];
  out[ID] = value;
}

CASE(atomics_count_only_the_work_items_that_reach_them) {
  if (in[ID] % 3 == 0) return;
  atomic_add(counters, a);
  atomic_max(counters + 1 + ID % 3, in[ID]);
  atomic_xor(counters + 4, in[ID]);
  out[atomic_inc(counters + 5)] = 1;
  out[TOTAL + atomic_add(counters + 6, 2u)] = 2;
}

CASE(a_compare_and_exchange_loop_loses_no_update) {
  uint seen = 0, expected;
  do {
    expected = seen;
    seen = atomic_cmpxchg(counters + ID % 2, expected, expected + in[ID]);
  } while (seen != expected);
}

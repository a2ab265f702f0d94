GROUP_CASE(private_values_of_every_width_survive) {
  uchar narrow = in[ID];
  ulong wide = (ulong)in[ID] << 20;
  float real = ID;
  bool flag = in[ID] & 8;
  uint4 quad = vload4(ID, in);
  global const uint* place = in + in[ID] % 99;
  uint other = fromNeighbour(tile, ID);
  out[ID] = other + narrow + (uint)(wide >> 23) + (uint)real + flag + quad.y * quad.w + *place;
}

GROUP_CASE(code_between_conditional_barriers_runs_once) {
  uint value = in[ID];
  for (uint outer = 0; outer < a - 2; ++outer)
    for (uint inner = 0; inner <= outer; ++inner) {
      tile[LOCAL_ID] = value;
      if (inner != 1) BARRIER;
      atomic_inc(counters + outer);
      if (inner != 1) value += 3 * tile[GROUP_SIZE - 1 - LOCAL_ID];
      if (a > 0) BARRIER;
    }
  out[ID] = value;
}

GROUP_CASE(groups_take_different_barriers) {
  uint value = in[ID];
  if (GROUP % 2 == 0)
    value = fromNeighbour(tile, value) + 1;
  else
    for (uint turn = 0; turn < GROUP % 4; ++turn) value ^= fromNeighbour(tile, value * 7);
  out[ID] = fromNeighbour(tile, value);
}

GROUP_CASE(barrier_in_a_switch_that_falls_through) {
  uint value = ID;
  switch ((GROUP + a) % 4) {
    case 0:  value = fromNeighbour(tile, value);
    case 1:  value = 3 * fromNeighbour(tile, value); break;
    case 2:  break;
    default: value += fromNeighbour(tile, ~value);
  }
  out[ID] = value;
}

GROUP_CASE(whole_groups_return_on_a_condition_that_looks_divergent) {
  out[TOTAL + ID] = GROUP % 3;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (out[TOTAL + ID] == 1) return;
  uint value = fromNeighbour(tile, in[ID]);
  if (LOCAL_ID % 3 == 2) return;
  out[ID] = value;
}

GROUP_CASE(a_loop_is_ragged_only_after_its_barriers) {
  uint value = in[ID];
  for (uint turn = 0; turn < 2 + LOCAL_ID % 4; ++turn) {
    if (turn < a - 3) value += fromNeighbour(tile, value);
    value = value * 9 + turn;
  }
  out[ID] = value;
}

GROUP_CASE(the_group_votes_on_when_to_leave_a_loop) {
  local uint anyLeft;
  uint value = in[ID] % 200, rounds = 0;
  do {
    BARRIER;
    if (LOCAL_ID == 0) anyLeft = 0;
    BARRIER;
    value /= 3;
    if (value > 0) anyLeft = 1;
    ++rounds;
    BARRIER;
  } while (anyLeft);
  out[ID] = rounds;
}

GROUP_CASE(break_and_continue_skip_barriers) {
  uint value = in[ID];
  for (uint turn = 0;; ++turn) {
    if (turn == 1 + GROUP % 2) continue;
    value += fromNeighbour(tile, value);
    if (turn >= a) break;
    if (value & 1) value *= 5;
  }
  out[ID] = value;
}

GROUP_CASE(a_loop_with_two_entries_holds_barriers) {
  uint value = in[ID], turn = 0;
  if (GROUP % 2) goto second;
first:
  value = fromNeighbour(tile, value) + turn;
second:
  value ^= fromNeighbour(tile, value << 1);
  if (++turn < a) goto first;
  out[ID] = value;
}

GROUP_CASE(a_divergent_loop_starts_a_loop_with_barriers) {
  uint value = ID, rounds = a;
  do {
    do value = value * 3 + 1;
    while (value % 5 == 1 && value < 100000);
    value = fromNeighbour(tile, value) % 1000;
  } while (--rounds);
  out[ID] = value;
}

GROUP_CASE(barriers_with_nothing_between_or_in_a_loop_that_never_runs) {
  BARRIER;
  BARRIER;
  for (uint turn = a; turn < 5; ++turn) BARRIER;
  atomic_inc(counters);
  BARRIER;
}

CASE(global_memory_is_shared_across_a_barrier) {
  global uint* shared = out + TOTAL + GROUP * 128;
  shared[LOCAL_ID] = in[ID];
  barrier(CLK_GLOBAL_MEM_FENCE);
  uint other = shared[GROUP_SIZE - 1 - LOCAL_ID];
  barrier(CLK_GLOBAL_MEM_FENCE);
  shared[LOCAL_ID] = 0;
  out[ID] = other;
}

GROUP_CASE(a_uniform_load_is_not_repeated_after_a_barrier) {
  if (LOCAL_ID == 0) tile[0] = GROUP + a;
  BARRIER;
  uint before = tile[0];
  BARRIER;
  if (LOCAL_ID == GROUP_SIZE - 1) tile[0] = b;
  BARRIER;
  out[ID] = before * 3 + tile[0];
}

GROUP_CASE(uniform_values_swap_round_a_barrier) {
  uint first = a, second = GROUP;
  for (uint turn = 0; turn < a; ++turn) {
    out[ID] = out[ID] * 3 + first;
    BARRIER;
    uint sum = first + second;
    first = second;
    second = sum;
  }
}

GROUP_CASE(a_private_array_lives_across_barriers) {
  uint history[6];
  for (uint turn = 0; turn < 6; ++turn) history[(turn + ID) % 6] = fromNeighbour(tile, in[ID + turn]);
  out[ID] = history[in[ID] % 6] + history[a];
}

GROUP_CASE(tree_reduction) {
  tile[LOCAL_ID] = in[ID];
  for (uint left = GROUP_SIZE; left > 1; left = (left + 1) / 2) {
    BARRIER;
    if (LOCAL_ID < left / 2) tile[LOCAL_ID] += tile[LOCAL_ID + (left + 1) / 2];
  }
  if (LOCAL_ID == 0) out[GROUP] = tile[0];
}

GROUP_CASE(scan_that_swaps_two_local_pointers) {
  local uint second[128];
  local uint *from = tile, *to = second;
  from[LOCAL_ID] = in[ID];
  for (uint step = 1; step < GROUP_SIZE; step *= 2) {
    BARRIER;
    to[LOCAL_ID] = from[LOCAL_ID] + (LOCAL_ID >= step ? from[LOCAL_ID - step] : 0);
    local uint* filled = to;
    to = from;
    from = filled;
  }
  out[ID] = from[LOCAL_ID];
}

CASE(local_arrays_of_several_types_are_apart_and_aligned) {
  local uchar bytes[129];
  local uint4 quads[128];
  local ushort grid[16][9];
  bytes[LOCAL_ID] = ID;
  quads[LOCAL_ID] = vload4(ID, in);
  grid[LOCAL_ID % 16][LOCAL_ID / 16] = in[ID];
  BARRIER;
  uint other = (LOCAL_ID * 7 + 3) % GROUP_SIZE;
  out[ID] = bytes[other] + quads[other].z + grid[other % 16][other / 16] + (uint)((size_t)quads % 16);
}

CASE(local_histogram) {
  local uint bins[16];
  for (uint bin = LOCAL_ID; bin < 16; bin += GROUP_SIZE) bins[bin] = 0;
  BARRIER;
  for (uint turn = 0; turn < a; ++turn) atomic_inc(bins + in[ID + turn * TOTAL] % 16);
  BARRIER;
  for (uint bin = LOCAL_ID; bin < 16; bin += GROUP_SIZE) atomic_add(counters + bin, bins[bin]);
}

CASE(a_loop_with_three_exits_decides_what_follows_a_barrier) {
  uint reason = 0;
  for (uint step = 0;; ++step) {
    uint value = in[(ID + step) % TOTAL] % 16;
    if (value == 3) {
      reason = 1, out[TOTAL + ID] = step;
      break;
    }
    if (value == 7) {
      reason = 2, out[2 * TOTAL + ID] = step;
      break;
    }
    if (value == 11 || step > 20) {
      reason = 3, out[3 * TOTAL + ID] = step;
      break;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[ID] = reason;
}

#define FOUR_TIMES(step) step step step step
GROUP_CASE(a_kernel_has_over_a_hundred_barriers) {
  uint value = in[ID];
  FOUR_TIMES(FOUR_TIMES(FOUR_TIMES(value = value * 3 + fromNeighbour(tile, value);)))
  out[ID] = value;
}

// LLVM lets every work-item make such a load, though only one may rely on what it sees.
CASE(one_work_item_reads_and_then_writes_a_local_variable) {
  local uint shared, carry;
  if (LOCAL_ID == 1 % GROUP_SIZE) shared = 5, carry = 0;
  BARRIER;
  bool isFirst = LOCAL_ID == 0 && shared == 5;
  if (isFirst) shared = 7;
  BARRIER;
  uint sum = isFirst ? 1 : shared;
  for (uint turn = 0; turn < a; ++turn) {
    uint seen = LOCAL_ID == 0 ? carry : 0;
    if (LOCAL_ID < 4) out[ID] = turn;
    if (LOCAL_ID == 0) carry = turn + 1;
    BARRIER;
    sum = sum * 3 + seen;
  }
  out[ID] = sum;
}

// Clang loads the whole vector for either component.
CASE(one_work_item_reads_and_then_writes_a_component) {
  global uint2* pair = (global uint2*)(out + 2 * TOTAL) + GROUP;
  uint seen = pair->y;
  if (LOCAL_ID == 0) seen = pair->x;
  if (in[0] != 0 && LOCAL_ID == 0) pair->x = 9;
  BARRIER;
  out[ID] = seen;
}

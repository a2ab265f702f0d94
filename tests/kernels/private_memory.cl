CASE(an_array_is_indexed_by_uniform_and_varying_values) {
  uint values[9];
  for (uint index = 0; index < a + 4; ++index) values[index] = in[ID + index];
  values[in[ID] % 9] += 5;
  if (ID % 2) values[a] = 0;
  out[ID] = values[ID % 9] + 3 * values[a];
}

CASE(an_array_of_uniform_values_is_written_divergently) {
  uint values[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  if (in[ID] & 1) values[a] = b;
  out[ID] = values[a] + values[a + 1];
}

CASE(insertion_sort) {
  ushort values[10];
  for (int count = 0; count < 10; ++count) {
    ushort next = in[ID + count];
    int place = count;
    for (; place > 0 && values[place - 1] > next; --place) values[place] = values[place - 1];
    values[place] = next;
  }
  for (int index = 0; index < 10; ++index) out[10 * ID + index] = values[index];
}

CASE(a_union_is_read_at_other_widths) {
  union {
    ulong wide[2];
    float real[4];
    ushort halves[8];
    uchar bytes[16];
  } view = {{in[ID], ~0ul}};
  view.real[ID % 4] = ID + 0.25f;
  view.bytes[in[ID] % 16] = a;
  out[ID] = view.halves[in[ID + 1] % 8] + (uint)(view.wide[ID % 2] >> 24);
}

typedef struct {
  char tag;
  uint3 position;
  short weights[3];
  ulong key;
} Particle;

Particle moved(Particle particle, uint by) {
  particle.position += by;
  particle.weights[by % 3] = by;
  return particle;
}

CASE(structs_are_copied_passed_and_returned) {
  Particle particles[3] = {{1, (uint3)(ID), {1, 2, 3}, b}};
  particles[1 + ID % 2] = moved(particles[0], in[ID] % 100);
  Particle chosen = particles[in[ID + 1] % 3];
  out[ID] = chosen.tag + chosen.position.z + chosen.weights[ID % 3] + (uint)chosen.key + sizeof chosen;
}

typedef struct {
  uint values[5];
} Record;

CASE(structs_are_copied_between_address_spaces) {
  Record record = ((global const Record*)in)[ID];
  record.values[ID % 5] = a;
  if (in[ID] & 1) ((global Record*)out)[ID] = record;
}

CASE(pointers_to_variables_are_kept_in_an_array) {
  uint first = 1, second = ID, third[2] = {a, b};
  uint* places[] = {&first, &second, third, third + 1};
  *places[in[ID] % 4] += 100;
  out[ID] = first + 3 * second + 5 * third[0] + 7 * third[1];
}

CASE(a_pointer_walks_a_stack) {
  uint stack[12], *top = stack, sum = 0;
  *top++ = in[ID] % 40;
  while (top != stack) {
    uint node = *--top;
    sum += node;
    if (node > 2) {
      *top++ = node / 2;
      *top++ = node / 3;
    }
  }
  out[ID] = sum;
}

CASE(an_array_is_cleared_in_each_iteration) {
  for (uint turn = 0; turn < ID % 4; ++turn) {
    uchar counts[3][40] = {{0}};
    for (uint index = 0; index < 8; ++index) ++counts[index % 3][in[ID + index + turn] % 40];
    out[ID] += counts[turn][in[ID + turn] % 40];
  }
}

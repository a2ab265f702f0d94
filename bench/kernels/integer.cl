#define ROTATE_RIGHT(x, n) rotate((x), 32u - (n))

// One SHA-256 compression of each block of 16 words. `constants` holds the 64 round constants, then the initial state.
kernel void sha256(global const uint* blocks, global uint* digests, constant uint* constants) {
  int id = get_global_id(0);
  uint w[64];
  for (int i = 0; i < 16; i++) w[i] = blocks[id * 16 + i];
  for (int i = 16; i < 64; i++) {
    uint s0 = ROTATE_RIGHT(w[i - 15], 7) ^ ROTATE_RIGHT(w[i - 15], 18) ^ (w[i - 15] >> 3);
    uint s1 = ROTATE_RIGHT(w[i - 2], 17) ^ ROTATE_RIGHT(w[i - 2], 19) ^ (w[i - 2] >> 10);
    w[i] = w[i - 16] + s0 + w[i - 7] + s1;
  }
  constant uint* start = constants + 64;
  uint a = start[0], b = start[1], c = start[2], d = start[3], e = start[4], f = start[5], g = start[6], h = start[7];
  for (int i = 0; i < 64; i++) {
    uint t1 =
        h + (ROTATE_RIGHT(e, 6) ^ ROTATE_RIGHT(e, 11) ^ ROTATE_RIGHT(e, 25)) + bitselect(g, f, e) + constants[i] + w[i];
    uint t2 = (ROTATE_RIGHT(a, 2) ^ ROTATE_RIGHT(a, 13) ^ ROTATE_RIGHT(a, 22)) + bitselect(a, b, a ^ c);
    h = g, g = f, f = e, e = d + t1;
    d = c, c = b, b = a, a = t1 + t2;
  }
  vstore8((uint8)(a, b, c, d, e, f, g, h) + vload8(0, start), id, digests);
}

kernel void crc32(global const uchar* data, constant uint* table, global uint* sums, int length) {
  global const uchar* page = data + get_global_id(0) * length;
  uint crc = ~0u;
  for (int i = 0; i < length; i++) crc = table[(crc ^ page[i]) & 255] ^ (crc >> 8);
  sums[get_global_id(0)] = ~crc;
}

kernel void philox(global uint4* out, uint2 key) {
  uint4 counter = (uint4)(get_global_id(0), 0, 0, 0);
  for (int round = 0; round < 10; round++) {
    counter = (uint4)(mul_hi(0xCD9E8D57u, counter.z) ^ counter.y ^ key.x, 0xCD9E8D57u * counter.z,
                      mul_hi(0xD2511F53u, counter.x) ^ counter.w ^ key.y, 0xD2511F53u * counter.x);
    key += (uint2)(0x9E3779B9u, 0xBB67AE85u);
  }
  out[get_global_id(0)] = counter;
}

float next_uniform(ulong* state) {
  *state ^= *state << 13;
  *state ^= *state >> 7;
  *state ^= *state << 17;
  return (uint)(*state >> 53) * (1.0f / 2048.0f);
}

kernel void monte_carlo_pi(global const ulong* seeds, global uint* hits, int samples) {
  ulong state = seeds[get_global_id(0)];
  uint inside = 0;
  for (int i = 0; i < samples; i++) {
    float x = next_uniform(&state);
    float y = next_uniform(&state);
    if (x * x + y * y < 1.0f) inside++;
  }
  atomic_add(hits, inside);
}

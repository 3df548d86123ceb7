/* Packed bits, 256 to a slab. Probes are padded with zeros to whole slabs; records are not. */

#define SLABS ((RECORD_BYTES + 31) / 32)

typedef uint8 Slab;
typedef uint Sum;
typedef uint Weight;

/* Four bytes of a record, with zeros past its end. A record is aligned as its width is. */
INLINE uint load_word(global const uchar *record, uint word) {
#if RECORD_BYTES % 4 == 0
  return word < RECORD_BYTES / 4 ? ((global const uint *)record)[word] : 0;
#else
  uint value = 0;
  UNROLL for (uint i = 0; i < 4; i++) {
    if (4 * word + i < RECORD_BYTES)
      value |= (uint)record[4 * word + i] << (8 * i);
  }
  return value;
#endif
}

INLINE uint2 load_pair(global const uchar *record, uint pair) {
#if RECORD_BYTES % 8 == 0
  return RECORD_BYTES % 32 == 0 || pair < RECORD_BYTES / 8 ? ((global const uint2 *)record)[pair] : (uint2)0;
#else
  return (uint2)(load_word(record, 2 * pair), load_word(record, 2 * pair + 1));
#endif
}

INLINE Slab load_slab(global const uchar *record, uint slab) {
#if RECORD_BYTES % 32 == 0
  return ((global const Slab *)record)[slab];
#else
  return (Slab)(load_pair(record, 4 * slab), load_pair(record, 4 * slab + 1), load_pair(record, 4 * slab + 2),
                load_pair(record, 4 * slab + 3));
#endif
}

INLINE uint majority(uint a, uint b, uint c) {
  return (a & b) | (c & (a | b));
}

INLINE uint count_bits(Slab v) {
#if RECORD_BYTES <= 8
  return popcount(v.s0) + popcount(v.s1);
#elif RECORD_BYTES <= 16
  return popcount(v.s0) + popcount(v.s1) + popcount(v.s2) + popcount(v.s3);
#else
  /* GPUs count bits at a quarter of their logic rate, so three full adders first turn eight words into five. */
  uint left = v.s0 ^ v.s1 ^ v.s2, right = v.s3 ^ v.s4 ^ v.s5;
  uint twos = popcount(majority(v.s0, v.s1, v.s2)) + popcount(majority(v.s3, v.s4, v.s5)) +
              popcount(majority(left, right, v.s6));
  return 2 * twos + popcount(left ^ right ^ v.s6) + popcount(v.s7);
#endif
}

/* The metric file that follows defines COMBINE. */
#define accumulate(sum, record, probe) ((sum) + count_bits(COMBINE(record, probe)))
#define add_weight(sum, record) ((sum) + count_bits(record))
#define weight_from(sum) (sum)

/* Packed bits, 256 to a slab. Probes are padded with zeros to whole slabs; records are not. */

#define SLABS ((RECORD_BYTES + 31) / 32)

typedef uint8 Slab;
typedef uint Sum;
typedef uint Weight;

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
#elif defined(PLAIN_POPCOUNTS)
  return popcount(v.s0) + popcount(v.s1) + popcount(v.s2) + popcount(v.s3) + popcount(v.s4) + popcount(v.s5) +
         popcount(v.s6) + popcount(v.s7);
#else
  /* Many GPUs count bits at a quarter of their logic rate, so three full adders first turn eight words into five. */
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

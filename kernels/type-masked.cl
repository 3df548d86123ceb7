/* Packed bits with a mask. A record is its code and then its mask. A slab is 128 bits of the code, and then the same
 * 128 of the mask. Probes come as slabs already, padded with zeros. */

#define CODE_BYTES (RECORD_BYTES / 2)
#define SLABS ((CODE_BYTES + 15) / 16)

typedef uint8 Slab;
/* The allowed bits that differ, and all the allowed bits. */
typedef uint2 Sum;
typedef uint Weight;

/* Four bytes of a code or a mask, with zeros past its end. */
INLINE uint load_plane_word(global const uchar *plane, uint word) {
#if CODE_BYTES % 4 == 0
  return word < CODE_BYTES / 4 ? ((global const uint *)plane)[word] : 0;
#else
  uint value = 0;
  UNROLL for (uint i = 0; i < 4; i++) {
    if (4 * word + i < CODE_BYTES)
      value |= (uint)plane[4 * word + i] << (8 * i);
  }
  return value;
#endif
}

INLINE uint4 load_plane_piece(global const uchar *plane, uint piece) {
#if CODE_BYTES % 16 == 0
  return ((global const uint4 *)plane)[piece];
#else
  return (uint4)(load_plane_word(plane, 4 * piece), load_plane_word(plane, 4 * piece + 1),
                 load_plane_word(plane, 4 * piece + 2), load_plane_word(plane, 4 * piece + 3));
#endif
}

INLINE Slab load_slab(global const uchar *record, uint slab) {
  return (Slab)(load_plane_piece(record, slab), load_plane_piece(record + CODE_BYTES, slab));
}

INLINE uint count_bits(uint4 words) {
  return (uint)(popcount(as_ulong(words.lo)) + popcount(as_ulong(words.hi)));
}

INLINE Sum accumulate(Sum sum, Slab record, Slab probe) {
  uint4 allowed = record.hi & probe.hi;
  return sum + (Sum)(count_bits((record.lo ^ probe.lo) & allowed), count_bits(allowed));
}

#define add_weight(sum, record) (sum)
#define weight_from(sum) 0

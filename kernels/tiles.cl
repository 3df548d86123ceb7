/* Probes as NVIDIA's tensor cores read them from local memory, in tiles of 128. Bits, bytes and float16 are all
 * multiplied in steps of 32 bytes.
 *
 * A step of a tile has the first 16 bytes of eight probes, then their second 16, then the next eight probes. In a warp,
 * lane 4 q + p gives word p of both halves of a step, for the records q and q + 8. Its 64 products are those of the two
 * records with the probes 8 c + 2 p and 8 c + 2 p + 1, for each of 16 columns c.
 *
 * A lane loads LOAD_WORDS neighbouring words of a record at once, which belong to other places in the steps. The
 * probes' words are put in the same order, and the inner products do not change. */

#define TILE_PROBES 128
#define STEPS (NARROW_BYTES / 32)
#define TILE_STEP_BYTES (32 * TILE_PROBES)
#define LOAD_WORDS (STEPS <= 2 ? 2 : 8)
#define PRODUCTS 64

#define TEXT_(name) #name
#define TEXT(name) TEXT_(name)

INLINE uint local_address(local const void *pointer) {
  return (uint)(ulong)pointer;
}

/* The survivors of a lane's record: bit 16 i + c is for its probe i of column c. */
INLINE MaskLayout tile_mask_layout(uint tile_start) {
  return (MaskLayout){tile_start + 2 * (get_local_id(0) % 4), 16, 8, 1};
}

INLINE uint probe_word(global const uchar *probe, uint word) {
#if NARROWS
  return ((global const uint *)probe)[word];
#elif defined(CODE_BYTES)
  /* A word of the code gives two, as filter-masked.cl describes. */
  global const uint *code = (global const uint *)probe + word / 8 * 8 + word / 2 % 4;
  return word < 8 * SLABS ? (word % 2 ? ~code[0] : code[0]) & code[4] : 0;
#elif defined(DIMENSION)
  return word < 4 * SLABS ? as_uint(convert_uchar4(((global const uint4 *)probe)[word] & 0xff)) : 0;
#else
  return word < 8 * SLABS ? ((global const uint *)probe)[word] : 0;
#endif
}

/* A work-item writes 16 bytes. The last tile is filled up with copies of the last probe. */
kernel __attribute__((reqd_work_group_size(SELECT_SIZE, 1, 1))) void pack_probes(SCAN_PARAMETERS) {
  uint i = get_global_id(0), step = i / (2 * TILE_PROBES) % STEPS, piece = 2 * step + i / 8 % 2;
  uint index = i / (2 * TILE_PROBES * STEPS) * TILE_PROBES + i / 16 % 16 * 8 + i % 8;
  index = min(index, (uint)probe_count - 1);
  global const uchar *probe =
      NARROWS ? scratch + probe_rows_offset + index * NARROW_BYTES : inputs + probes_offset + index * PROBE_BYTES;
  uint words[4];
  UNROLL for (uint p = 0; p < 4; p++) {
    words[p] = probe_word(probe, (piece / LOAD_WORDS * 4 + p) * LOAD_WORDS + piece % LOAD_WORDS);
  }
  ((global uint4 *)(scratch + tiles_offset))[i] = vload4(0, words);
}

/* The group starts to copy so many pieces of 16 bytes, which do not pass through its registers. */
INLINE void start_copies(local uint4 *to, global const uint4 *from, uint pieces) {
  uint own_to = local_address(to + get_local_id(0));
  global const uint4 *own_from = from + get_local_id(0);
  UNROLL for (uint i = 0; i < pieces; i += GROUP_SIZE) {
    if (i + GROUP_SIZE <= pieces || i + get_local_id(0) < pieces)
      __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                       :
                       : "r"(own_to + 16 * i), "l"(own_from + i)
                       : "memory");
  }
}

INLINE void await_own_copies(void) {
  __asm__ volatile("cp.async.wait_all;" ::: "memory");
}

#if !NARROWS
#ifndef rank_of
#define rank_of(count, record, sieve) (count)
#endif

INLINE int weigh_word(uint word) {
#ifdef DIMENSION
  int sum;
  __asm__("dp4a." TEXT(RECORD_SIGN) "32." TEXT(RECORD_SIGN) "32 %0, %1, %1, 0;" : "=r"(sum) : "r"(word));
  return sum;
#else
  return popcount(word);
#endif
}

/* Adds up the shares of the four lanes that hold a record. */
INLINE int weight_of_record(int share) {
  share += from_lane_xor(share, 1);
  return share + from_lane_xor(share, 2);
}
#endif

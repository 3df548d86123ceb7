/* A filter on NVIDIA's tensor cores, for records of any length: exact on bits and bytes, and with an error bound on the
 * narrow copies of other vectors. A warp takes 32 records past one tile of probes after another, in blocks of four steps.
 * While one block is multiplied, the next one's probes come into local memory and its records into registers. */

#define BLOCKS (STEPS / 4)
#define BLOCK_PIECES (4 * TILE_STEP_BYTES / 16)
#define EACH_RECORD UNROLL for (uint r = 0; r < 4; r++)

/* A lane's words of one block of its four records, which lie eight apart. */
typedef struct {
  uint8 words[4];
} Block;

/* The lane's record `r`, counted from the group's first. */
INLINE uint lane_record(uint r) {
  return get_local_id(0) / 32 * 32 + get_local_id(0) % 32 / 4 + 8 * r;
}

INLINE uint4 load_piece(global const uchar *record, uint piece) {
#if NARROWS || RECORD_BYTES % 128 == 0
  return ((global const uint4 *)record)[piece];
#elif RECORD_BYTES % 16 == 0
  return piece < RECORD_BYTES / 16 ? ((global const uint4 *)record)[piece] : (uint4)0;
#else
  return (uint4)(load_pair(record, 2 * piece), load_pair(record, 2 * piece + 1));
#endif
}

INLINE void fetch(Block *block, global const uchar *const *records, uint index, local uint4 *staged,
                  global const uint4 *probes) {
  UNROLL for (uint i = 0; i < BLOCK_PIECES; i += GROUP_SIZE) start_copy(staged + i, probes + i);
  uint piece = 8 * index + get_local_id(0) % 4;
  EACH_RECORD block->words[r] = (uint8)(load_piece(records[r], piece), load_piece(records[r], piece + 4));
}

/* The tensor cores take the words in another order than they are loaded. The compiler is not told that `zero` is zero, so
 * it moves each word once, here. Left to itself it moves each three times. */
INLINE Block take_block(const Block *fetched, uint zero) {
  Block block;
  EACH_RECORD {
    uint words[8];
    vstore8(fetched->words[r], 0, words);
    UNROLL for (uint i = 0; i < 8; i++) __asm__ volatile("add.u32 %0, %0, %1;" : "+r"(words[i]) : "r"(zero));
    block.words[r] = vload8(0, words);
  }
  return block;
}

INLINE uint4 step_of(const Block *block, uint upper, uint step) {
  uint upper_words[8], lower_words[8];
  vstore8(block->words[upper], 0, upper_words);
  vstore8(block->words[upper + 1], 0, lower_words);
  return (uint4)(upper_words[2 * step], lower_words[2 * step], upper_words[2 * step + 1], lower_words[2 * step + 1]);
}

INLINE void multiply_block(uint products[2][PRODUCTS], const Block *block, local const uint4 *staged, bool adds) {
  multiply_begin();
  UNROLL for (uint s = 0; s < 4; s++) {
    multiply_both(products, step_of(block, 0, s), step_of(block, 2, s), staged + s * BLOCK_PIECES / 4, adds || s > 0);
  }
  multiply_end();
  products_arrive(products[0]);
  products_arrive(products[1]);
}

#if NARROWS
#define margin_of_product(product, record, sieve) margin_of(as_float(product), record, sieve)
#else
typedef struct {
  int weight;
  uint forced; /* always 0, since these products are exact */
} RecordTerms;

typedef int2 Sieve;

/* No rank is as high as this, and none so low that the margin overflows. */
#define CLOSED_SIEVE (1 << 30)

INLINE Sieve sieve_for(const Scan *scan, global const float *probe_norms, uint probe) {
  return probe < scan->probe_count ? sieve_of(scan->probe_limits[probe]) : (Sieve)(CLOSED_SIEVE, 0);
}

INLINE uint margin_of_product(int product, RecordTerms record, Sieve sieve) {
  return rank_of(product + count_start(record.weight), record.weight, sieve) - sieve.x;
}

INLINE void weigh_block(RecordTerms *terms, const Block *block, bool is_last) {
  EACH_RECORD {
    uint words[8];
    vstore8(block->words[r], 0, words);
    UNROLL for (uint i = 0; i < 8; i++) terms[r].weight += weigh_word(words[i]);
    if (is_last)
      terms[r].weight = weight_of_record(terms[r].weight);
  }
}
#endif

INLINE uint shift_in_sign(uint signs, uint margin) {
  __asm__("shf.l.wrap.b32 %0, %1, %0, 1;" : "+r"(signs) : "r"(margin));
  return signs;
}

INLINE void find_survivors(uint *masks, uint products[2][PRODUCTS], const RecordTerms *terms,
                           local const Sieve *sieves) {
  uint stopped[4] = {0};
  UNROLL for (int bit = 31; bit >= 0; bit--) {
    uint column = bit % 16, side = bit / 16;
    Sieve sieve = sieves[8 * column + 2 * (get_local_id(0) % 4) + side];
    EACH_RECORD {
      uint product = products[r / 2][4 * column + 2 * (r % 2) + side];
      stopped[r] = shift_in_sign(stopped[r], margin_of_product(product, terms[r], sieve));
    }
  }
  EACH_RECORD masks[r] = ~stopped[r] | terms[r].forced;
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void scan(SCAN_PARAMETERS) {
  local uint4 staged[2][BLOCK_PIECES] __attribute__((aligned(128)));
  local Sieve sieves[GROUP_PROBES];
  local Gathered gathered;
  const Scan scan = SCAN_FROM_PARAMETERS;
  Survivors survivors = SURVIVORS_FROM_PARAMETERS;
  global const uchar *records[4];
  RecordTerms terms[4] = {0};
  EACH_RECORD {
    ulong place = place_of(&scan, scan.first_record + lane_record(r));
    records[r] = NARROWS ? narrowed + rows_offset + place * NARROW_BYTES : scan.records + place * RECORD_BYTES;
  }
  global const uint4 *probes = (global const uint4 *)(scratch + tiles_offset + scan.first_probe * NARROW_BYTES);
  Block next;
  fetch(&next, records, 0, staged[0], probes);
#if NARROWS
  global const float *norms = (global const float *)(narrowed + norms_offset);
  EACH_RECORD terms[r] = record_terms_of(norms[place_of(&scan, scan.first_record + lane_record(r))]);
#endif
  gathered_clear(&gathered);
  UNROLL for (uint i = get_local_id(0); i < GROUP_PROBES; i += GROUP_SIZE) {
    sieves[i] = sieve_for(&scan, (global const float *)(scratch + probe_norms_offset), i);
  }

  uint products[2][PRODUCTS] = {0}, fetched = 1, zero = scan.probe_count >> 31;
  uint total = (scan.probe_count + TILE_PROBES - 1) / TILE_PROBES * BLOCKS;
  _Pragma("unroll 1") for (uint first = 0; first < scan.probe_count; first += TILE_PROBES) {
    _Pragma("unroll 1") for (uint index = 0; index < BLOCKS; index++, fetched++) {
      Block block = take_block(&next, zero);
      await_probes();
      /* A branch around the last fetch would cost more than that fetch does. */
      fetch(&next, records, index + 1 < BLOCKS ? index + 1 : 0, staged[fetched % 2],
            probes + min(fetched, total - 1) * BLOCK_PIECES);
#if !NARROWS
      if (first == 0)
        weigh_block(terms, &block, index == BLOCKS - 1);
#endif
      multiply_block(products, &block, staged[(fetched - 1) % 2], index > 0);
    }
    uint masks[4];
    find_survivors(masks, products, terms, sieves + first);
    EACH_RECORD gather(&scan, survivors, &gathered, lane_record(r), masks[r], tile_mask_layout(first));
  }
  await_own_copies();
  gathered_send(&scan, survivors, &gathered);
}

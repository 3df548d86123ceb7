/* A filter on NVIDIA's tensor cores, for records of any length: exact on bits and bytes, and with an error bound on the
 * narrow copies of other vectors. A warp takes 32 records past one tile of probes after another, in blocks of four
 * steps. A group is one warpgroup, so that two fit a multiprocessor and hide each other's waits. */

#define BLOCKS (STEPS / 4)
#define BLOCK_PIECES (4 * TILE_STEP_BYTES / 16)
#define EACH_RECORD UNROLL for (uint r = 0; r < 4; r++)
#define STAGED_SIEVES 512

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

INLINE void load_block(Block *block, global const uchar *const *records, uint index) {
  uint piece = 8 * index + 2 * (get_local_id(0) % 4);
  EACH_RECORD block->words[r] = (uint8)(load_piece(records[r], piece), load_piece(records[r], piece + 1));
}

/* The tensor cores take the words in another order than they are loaded. The compiler is not told that `zero` is zero,
 * so it moves each word once, here. Left to itself it moves each three times. */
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

INLINE void multiply_blocks(uint products[2][PRODUCTS], const Block *blocks, uint count, local const uint4 *staged,
                            bool adds) {
  multiply_begin();
  UNROLL for (uint s = 0; s < 4 * count; s++) {
    multiply_both(products, step_of(&blocks[s / 4], 0, s % 4), step_of(&blocks[s / 4], 2, s % 4),
                  staged + s * BLOCK_PIECES / 4, adds || s > 0);
  }
  multiply_end();
  products_arrive(products[0]);
  products_arrive(products[1]);
}

#if NARROWS
#define margin_of_product(product, record, sieve) margin_of(as_float(product), record, sieve)
#define weigh_block(terms, block, is_last)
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

/* Where a work-item's records and its group's probes come from. The last fetch of probes goes past their end, where the
 * host leaves room, since a branch around it would cost more. */
typedef struct {
  global const uchar *records[4];
  global const uint4 *probes;
  uint zero;
} Sources;

#if BLOCKS <= 2
/* Short records stay in registers, and a whole tile of probes comes in while the last one's products are looked at. */
#define LOADED_BLOCKS BLOCKS
#define EACH_BLOCK UNROLL for (uint index = 0; index < BLOCKS; index++)

INLINE void fetch_first(const Sources *from, Block *blocks, RecordTerms *terms, local uint4 *staged) {
  start_copies(staged, from->probes, BLOCKS * BLOCK_PIECES);
  EACH_BLOCK load_block(&blocks[index], from->records, index);
  EACH_BLOCK {
    blocks[index] = take_block(&blocks[index], from->zero);
    weigh_block(terms, &blocks[index], index == BLOCKS - 1);
  }
}

INLINE void multiply_tile(uint products[2][PRODUCTS], const Sources *from, uint tile, Block *blocks, RecordTerms *terms,
                          local uint4 *staged) {
  await_probes();
  multiply_blocks(products, blocks, BLOCKS, staged, false);
  barrier(CLK_LOCAL_MEM_FENCE);
  start_copies(staged, from->probes + (tile + 1) * BLOCKS * BLOCK_PIECES, BLOCKS * BLOCK_PIECES);
}
#else
/* While one block is multiplied, the next one's probes come into local memory and its records into registers. */
#define LOADED_BLOCKS 1

INLINE void fetch_first(const Sources *from, Block *fetched, RecordTerms *terms, local uint4 *staged) {
  start_copies(staged, from->probes, BLOCK_PIECES);
  load_block(fetched, from->records, 0);
}

INLINE void multiply_tile(uint products[2][PRODUCTS], const Sources *from, uint tile, Block *fetched,
                          RecordTerms *terms, local uint4 *staged) {
  _Pragma("unroll 1") for (uint index = 0, turn = tile * BLOCKS; index < BLOCKS; index++, turn++) {
    Block block = take_block(fetched, from->zero);
    await_probes();
    start_copies(staged + (turn + 1) % 2 * BLOCK_PIECES, from->probes + (turn + 1) * BLOCK_PIECES, BLOCK_PIECES);
    load_block(fetched, from->records, index + 1 < BLOCKS ? index + 1 : 0);
    if (tile == 0)
      weigh_block(terms, &block, index == BLOCKS - 1);
    multiply_blocks(products, &block, 1, staged + turn % 2 * BLOCK_PIECES, index > 0);
  }
}
#endif

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void scan(SCAN_PARAMETERS) {
  local uint4 staged[2 * BLOCK_PIECES] __attribute__((aligned(128)));
  local Sieve sieves[STAGED_SIEVES];
  local Gathered gathered;
  const Scan scan = SCAN_FROM_PARAMETERS;
  Survivors survivors = SURVIVORS_FROM_PARAMETERS;
  uint tiles = (scan.probe_count + TILE_PROBES - 1) / TILE_PROBES;
  Sources from = {.probes = (global const uint4 *)(scratch + tiles_offset + scan.first_probe * NARROW_BYTES),
                  .zero = scan.probe_count >> 31};
  EACH_RECORD {
    ulong place = place_of(&scan, scan.first_record + lane_record(r));
    from.records[r] = NARROWS ? narrowed + rows_offset + place * NARROW_BYTES : scan.records + place * RECORD_BYTES;
  }
  Block blocks[LOADED_BLOCKS];
  RecordTerms terms[4] = {0};
  fetch_first(&from, blocks, terms, staged);
#if NARROWS
  global const float *norms = (global const float *)(narrowed + norms_offset);
  EACH_RECORD terms[r] = record_terms_of(norms[place_of(&scan, scan.first_record + lane_record(r))]);
#endif
  gathered_clear(&gathered);

  uint products[2][PRODUCTS] = {0};
  _Pragma("unroll 1") for (uint tile = 0, first = 0; tile < tiles; tile++, first += TILE_PROBES) {
    if (first % STAGED_SIEVES == 0) {
      barrier(CLK_LOCAL_MEM_FENCE);
      UNROLL for (uint i = 0; i < STAGED_SIEVES; i += GROUP_SIZE) {
        uint probe = first + i + get_local_id(0);
        sieves[i + get_local_id(0)] = sieve_for(&scan, (global const float *)(scratch + probe_terms_offset), probe);
      }
    }
    multiply_tile(products, &from, tile, blocks, terms, staged);
    uint masks[4];
    find_survivors(masks, products, terms, sieves + first % STAGED_SIEVES);
    gather_each(&scan, survivors, &gathered, lane_record(0), masks, 4, tile_mask_layout(first));
  }
  await_own_copies();
  gathered_send(&scan, survivors, &gathered);
}

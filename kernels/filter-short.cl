/* A filter on `wgmma`, for records of up to 512 bits whose rank is their count. A warp holds STACK sets of 16 records
 * while the probes go by.
 *
 * The tensor cores give such counts faster than they can be looked at, so two counts share a word from then on. Each
 * half is a sum of the count, a term for the probe and a term for the record, and has its top bit set where the pair
 * may pass. */

#define TILE_PIECES (TILE_PROBES * STEPS * 2)
#define STAGED_TILES (4 / STEPS)
#define TERM_PIECES (TILE_PROBES / 8)
#define TOP_BITS 0x80008000U
/* Each of the two terms is offset by this, so that no half is negative or carries into the other. */
#define MIDDLE 0x4000
#define EACH_SET UNROLL for (uint set = 0; set < STACK; set++)
#define EACH_STEP UNROLL for (uint s = 0; s < STEPS; s++)
#define EACH_COLUMN UNROLL for (uint c = 0; c < 16; c++)

typedef struct {
  uint4 steps[STEPS];
  uint terms[2]; /* of the lane's upper and lower record, in both halves */
} RecordSet;

/* The lane's upper record in a set, counted from the group's first. */
INLINE uint lane_record(uint set) {
  return (get_local_id(0) / 32 * STACK + set) * 16 + get_local_id(0) % 32 / 4;
}

INLINE void load_set(RecordSet *records, const Scan *scan, uint set) {
  int weights = 0;
  EACH_STEP {
    uint pair = 4 * s + get_local_id(0) % 4;
    uint2 upper = load_pair(record_at(scan, scan->first_record + lane_record(set)), pair);
    uint2 lower = load_pair(record_at(scan, scan->first_record + lane_record(set) + 8), pair);
    records->steps[s] = (uint4)(upper.x, lower.x, upper.y, lower.y);
    weights += weigh_word(upper.x) + weigh_word(upper.y) + (weigh_word(lower.x) + weigh_word(lower.y)) * 0x10000;
  }
  weights = weight_of_record(weights);
  records->terms[0] = (MIDDLE + count_start(weights & 0xffff)) * 0x10001;
  records->terms[1] = (MIDDLE + count_start(weights >> 16)) * 0x10001;
  /* The compiler would otherwise work these out again for every tile of probes. */
  UNROLL for (uint r = 0; r < 2; r++) records->terms[r] = from_lane_xor(records->terms[r], 1);
}

/* Works out the probes' terms from their limits. They are laid out so that a lane's for four columns are one load. */
kernel __attribute__((reqd_work_group_size(SELECT_SIZE, 1, 1))) void pack_limits(SCAN_PARAMETERS) {
  uint probe = get_global_id(0), column = probe / 8;
  uint place = column / 4 * 32 + probe / 2 % 4 * 8 + column % 4 * 2 + probe % 2;
  global ushort *terms = (global ushort *)(scratch + probe_terms_offset);
  terms[place] = probe < probe_count ? MIDDLE - sieve_of(limits[probe]).x : 0;
}

INLINE uint add_and_keep_highest(uint counts, uint terms, uint highest) {
  __asm__("{.reg .b32 sums; add.u16x2 sums, %1, %2; max.u16x2 %0, sums, %0;}"
          : "+r"(highest)
          : "r"(counts), "r"(terms));
  return highest;
}

/* `shift` is 2^16, which the compiler is not told, so that the multiplier packs the counts and spares the logic unit.
 * A record's highest sum is found in two chains, since each step of one must wait for the step before. */
INLINE void find_survivors(uint *masks, const uint *products, const uint *probe_terms, const uint *record_terms,
                           uint shift) {
  uint counts[2][16], highest[2], chains[2][2];
  EACH_COLUMN UNROLL for (uint r = 0; r < 2; r++) {
    counts[r][c] = products[4 * c + 2 * r + 1] * shift + products[4 * c + 2 * r];
    chains[r][c % 2] =
        c < 2 ? counts[r][c] + probe_terms[c] : add_and_keep_highest(counts[r][c], probe_terms[c], chains[r][c % 2]);
  }
  UNROLL for (uint r = 0; r < 2; r++) {
    __asm__("max.u16x2 %0, %1, %2;" : "=r"(highest[r]) : "r"(chains[r][0]), "r"(chains[r][1]));
  }
  if (((highest[0] + record_terms[0]) | (highest[1] + record_terms[1])) & TOP_BITS) {
    UNROLL for (uint r = 0; r < 2; r++) {
      if ((highest[r] + record_terms[r]) & TOP_BITS)
        EACH_COLUMN masks[r] = masks[r] >> 1 | ((counts[r][c] + probe_terms[c] + record_terms[r]) & TOP_BITS);
    }
  }
}

typedef struct {
  uint4 tiles[STAGED_TILES][TILE_PIECES];
  uint4 terms[STAGED_TILES][TERM_PIECES];
} Staged;

/* It may go past the last tile, where the host leaves room. */
INLINE void start_staging(local Staged *staged, global const uint4 *tiles, global const uint4 *terms, uint first_tile) {
  start_copies(staged->tiles[0], tiles + first_tile * TILE_PIECES, STAGED_TILES * TILE_PIECES);
  start_copies(staged->terms[0], terms + first_tile * TERM_PIECES, STAGED_TILES * TERM_PIECES);
}

INLINE void filter_tile(uint *masks, const RecordSet *records, local const uint4 *tile, local const uint4 *terms,
                        uint shift) {
  uint probe_terms[16];
  UNROLL for (uint i = 0; i < 4; i++) vstore4(terms[4 * i + get_local_id(0) % 4], i, probe_terms);
  EACH_SET {
    uint products[PRODUCTS];
    multiply_begin();
    multiply_anew(products, records[set].steps[0], tile);
    if (STEPS > 1)
      multiply(products, records[set].steps[STEPS - 1], tile + TILE_PIECES / 2, true);
    multiply_end();
    products_arrive(products);
    find_survivors(masks + 2 * set, products, probe_terms, records[set].terms, shift);
  }
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void scan(SCAN_PARAMETERS) {
  local Staged staged[2] __attribute__((aligned(128)));
  local Gathered gathered;
  const Scan scan = SCAN_FROM_PARAMETERS;
  Survivors survivors = SURVIVORS_FROM_PARAMETERS;
  global const uint4 *tiles = (global const uint4 *)(scratch + tiles_offset + scan.first_probe * NARROW_BYTES);
  global const uint4 *terms = (global const uint4 *)(scratch + probe_terms_offset) + scan.first_probe / 8;
  start_staging(&staged[0], tiles, terms, 0);
  RecordSet records[STACK];
  EACH_SET load_set(&records[set], &scan, set);
  gathered_clear(&gathered);

  uint shift = min(scan.probe_count, 1U) << 16, tile_count = (scan.probe_count + TILE_PROBES - 1) / TILE_PROBES;
  _Pragma("unroll 1") for (uint tile = 0; tile < tile_count; tile++) {
    uint side = tile / STAGED_TILES % 2, place = tile % STAGED_TILES;
    if (place == 0) {
      await_probes();
      if (tile + STAGED_TILES < tile_count)
        start_staging(&staged[1 - side], tiles, terms, tile + STAGED_TILES);
    }
    uint masks[2 * STACK] = {0};
    filter_tile(masks, records, staged[side].tiles[place], staged[side].terms[place], shift);
    gather_each(&scan, survivors, &gathered, lane_record(0), masks, 2 * STACK, tile_mask_layout(tile * TILE_PROBES));
  }
  gathered_send(&scan, survivors, &gathered);
}

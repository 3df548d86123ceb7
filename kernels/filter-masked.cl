/* A filter on NVIDIA's tensor cores, for bits with masks. Each word of a code becomes two: its allowed ones, and its
 * allowed zeros. The inner product of two such rows counts the allowed bits that agree. With the record's two words
 * swapped, it counts those that differ.
 *
 * A warp takes 16 records past one tile of probes after another, in blocks of four steps. While one block is
 * multiplied, the next one's probes come into local memory and its records into registers. */

#define BLOCKS (STEPS / 4)
#define BLOCK_PIECES (4 * TILE_STEP_BYTES / 16)
#define EACH_RECORD UNROLL for (uint r = 0; r < 2; r++)
#define CLOSED_SIEVE ((int2)(0, 1))

/* The lane's upper record, counted from the group's first. Its lower one lies eight further. */
INLINE uint lane_record(void) {
  return get_local_id(0) / 32 * 16 + get_local_id(0) % 32 / 4;
}

/* Each of a record's four lanes takes one slab of a block, and so one word of code for each step. */
INLINE void load_block(Slab *slabs, global const uchar *const *records, uint index) {
  uint slab = 4 * index + get_local_id(0) % 4;
  EACH_RECORD slabs[r] = SLABS % 4 == 0 || slab < SLABS ? load_slab(records[r], slab) : (Slab)0;
}

/* What the tensor cores take of a block, for each of the two products. */
typedef struct {
  uint4 agreeing[4], differing[4];
} Steps;

INLINE Steps steps_of(const Slab *slabs) {
  uint ones[2][4], zeros[2][4];
  EACH_RECORD {
    vstore4(slabs[r].lo & slabs[r].hi, 0, ones[r]);
    vstore4(~slabs[r].lo & slabs[r].hi, 0, zeros[r]);
  }
  Steps steps;
  UNROLL for (uint s = 0; s < 4; s++) {
    steps.agreeing[s] = (uint4)(ones[0][s], ones[1][s], zeros[0][s], zeros[1][s]);
    steps.differing[s] = steps.agreeing[s].zwxy;
  }
  return steps;
}

INLINE void multiply_block(uint products[2][PRODUCTS], const Steps *steps, local const uint4 *staged, bool adds) {
  multiply_begin();
  UNROLL for (uint s = 0; s < 4; s++) {
    multiply_both(products, steps->agreeing[s], steps->differing[s], staged + s * BLOCK_PIECES / 4, adds || s > 0);
  }
  multiply_end();
  products_arrive(products[0]);
  products_arrive(products[1]);
}

INLINE void find_survivors(uint *masks, uint products[2][PRODUCTS], local const int2 *sieves) {
  EACH_RECORD masks[r] = 0;
  UNROLL for (uint bit = 0; bit < 32; bit++) {
    uint column = bit % 16, side = bit / 16;
    int2 sieve = sieves[8 * column + 2 * (get_local_id(0) % 4) + side];
    EACH_RECORD {
      uint place = 4 * column + 2 * r + side;
      masks[r] |= (uint)(margin_of_counts(products[0][place], products[1][place], sieve) >= 0) << bit;
    }
  }
}

/* The last fetch of probes goes past their end, where the host leaves room. A group has a work-item for each probe of a
 * tile. */
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void scan(SCAN_PARAMETERS) {
  local uint4 staged[2 * BLOCK_PIECES] __attribute__((aligned(128)));
  local int2 sieves[TILE_PROBES];
  local Gathered gathered;
  const Scan scan = SCAN_FROM_PARAMETERS;
  Survivors survivors = SURVIVORS_FROM_PARAMETERS;
  global const uint4 *probes = (global const uint4 *)(scratch + tiles_offset + scan.first_probe * NARROW_BYTES);
  global const uchar *records[2];
  EACH_RECORD records[r] = record_at(&scan, scan.first_record + lane_record() + 8 * r);
  Slab fetched[2];
  start_copies(staged, probes, BLOCK_PIECES);
  load_block(fetched, records, 0);
  gathered_clear(&gathered);

  uint products[2][PRODUCTS] = {0};
  _Pragma("unroll 1") for (uint first = 0, turn = 0; first < scan.probe_count; first += TILE_PROBES) {
    uint probe = first + get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    sieves[get_local_id(0)] = probe < scan.probe_count ? sieve_of(scan.probe_limits[probe]) : CLOSED_SIEVE;
    _Pragma("unroll 1") for (uint index = 0; index < BLOCKS; index++, turn++) {
      Steps steps = steps_of(fetched);
      await_probes();
      start_copies(staged + (turn + 1) % 2 * BLOCK_PIECES, probes + (turn + 1) * BLOCK_PIECES, BLOCK_PIECES);
      load_block(fetched, records, index + 1 < BLOCKS ? index + 1 : 0);
      multiply_block(products, &steps, staged + turn % 2 * BLOCK_PIECES, index > 0);
    }
    uint masks[2];
    find_survivors(masks, products, sieves);
    gather_each(&scan, survivors, &gathered, lane_record(), masks, 2, tile_mask_layout(first));
  }
  await_own_copies();
  gathered_send(&scan, survivors, &gathered);
}

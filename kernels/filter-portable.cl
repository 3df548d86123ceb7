/* OpenCL 1.2: a filter for vectors, as a matrix product of their narrow copies in float32. A work-group takes as many
 * probes as records, and passes DEPTH elements of each through local memory at a time. A work-item sums eight records
 * by eight probes. It takes each eight as two fours, half a tile apart, so that neighbours read neighbouring words. */

#define SIDE (GROUP_RECORDS / 8) /* work-items along each edge of the tile */
#define DEPTH 16
#define LOADS (DEPTH / SIDE) /* the eights of elements that a work-item stages, of records and of probes */
#define EACH_LOAD UNROLL for (uint load = 0, i = get_local_id(0); load < LOADS; load++, i += GROUP_SIZE)
#define EACH_RECORD UNROLL for (uint r = 0; r < 8; r++)

typedef struct {
  float4 fours[DEPTH][2 * SIDE];
} Staged;

/* The eight halves were loaded as one piece. */
INLINE void stage(local Staged *staged, uint index, uint4 eight) {
  float values[8];
  vstore8(vloada_half8(0, (const half *)&eight), 0, values);
  local float *column = (local float *)staged->fours[index / GROUP_RECORDS * 8] + index % GROUP_RECORDS;
  UNROLL for (uint i = 0; i < 8; i++) column[i * GROUP_RECORDS] = values[i];
}

INLINE float8 eight_at(local const Staged *staged, uint element, uint place) {
  return (float8)(staged->fours[element][place], staged->fours[element][SIDE + place]);
}

INLINE void multiply_staged(float8 *products, local const Staged *records, local const Staged *probes) {
  UNROLL for (uint element = 0; element < DEPTH; element++) {
    float record_values[8];
    vstore8(eight_at(records, element, get_local_id(0) / SIDE), 0, record_values);
    float8 probe_values = eight_at(probes, element, get_local_id(0) % SIDE);
    EACH_RECORD products[r] = fma(record_values[r], probe_values, products[r]);
  }
}

/* The place in the tile of one of the eight that stand at `place` along its edge. */
INLINE uint place_in_tile(uint place, uint index) {
  return 4 * place + index % 4 + index / 4 * 4 * SIDE;
}

INLINE uint find_survivors(float8 eight, RecordTerms record, local const Sieve *sieves) {
  float products[8];
  vstore8(eight, 0, products);
  uint stopped = 0;
  UNROLL for (uint p = 0; p < 8; p++) {
    stopped |= margin_of(products[p], record, sieves[place_in_tile(get_local_id(0) % SIDE, p)]) >> 31 << p;
  }
  return (~stopped | record.forced) & 0xff;
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void scan(SCAN_PARAMETERS) {
  local Staged records, probes;
  local Sieve sieves[GROUP_PROBES];
  local Gathered gathered;
  const Scan scan = SCAN_FROM_PARAMETERS;
  gathered_clear(&gathered);
  for (uint i = get_local_id(0); i < GROUP_PROBES; i += GROUP_SIZE)
    sieves[i] = sieve_for(&scan, (global const float *)(scratch + probe_terms_offset), i);

  global const uint4 *record_rows[LOADS], *probe_rows[LOADS];
  uint4 record_eights[LOADS], probe_eights[LOADS];
  EACH_LOAD {
    ulong record = place_of(&scan, scan.first_record + i % GROUP_RECORDS);
    ulong probe = scan.first_probe + min(i % GROUP_RECORDS, scan.probe_count - 1);
    record_rows[load] = (global const uint4 *)(narrowed + rows_offset + record * NARROW_BYTES) + i / GROUP_RECORDS;
    probe_rows[load] = (global const uint4 *)(scratch + probe_rows_offset + probe * NARROW_BYTES) + i / GROUP_RECORDS;
    record_eights[load] = *record_rows[load];
    probe_eights[load] = *probe_rows[load];
  }
  float8 products[8];
  EACH_RECORD products[r] = 0;
  _Pragma("unroll 1") for (uint first = 0; first < DIMENSION; first += DEPTH) {
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_LOAD {
      stage(&records, i, record_eights[load]);
      stage(&probes, i, probe_eights[load]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    /* The next elements arrive while these are multiplied. */
    uint next = first + DEPTH < DIMENSION ? first + DEPTH : first;
    EACH_LOAD {
      record_eights[load] = record_rows[load][next / 8];
      probe_eights[load] = probe_rows[load][next / 8];
    }
    multiply_staged(products, &records, &probes);
  }

  Survivors survivors = SURVIVORS_FROM_PARAMETERS;
  MaskLayout layout = {place_in_tile(get_local_id(0) % SIDE, 0), 4, 1, 4 * SIDE};
  EACH_RECORD {
    uint record = place_in_tile(get_local_id(0) / SIDE, r);
    float norm = ((global const float *)(narrowed + norms_offset))[place_of(&scan, scan.first_record + record)];
    gather(&scan, survivors, &gathered, record, find_survivors(products[r], record_terms_of(norm), sieves), layout);
  }
  gathered_send(&scan, survivors, &gathered);
}

/* NVIDIA's bfloat16 tensor cores, sm_80 and later, as a filter for vectors of any type and length. A warp estimates the
 * inner products of STACK tiles of 16 records with GROUP_PROBES probes, and gives the few pairs that an error bound
 * cannot rule out to the exact scorer. Lanes are laid out as in variant-tensor-exact.cl, with steps of 32 elements. */

#define STEPS ((DIMENSION + 31) / 32)
#define HALVES (2 * STACK) /* a lane's records */
#define COLUMNS (GROUP_PROBES / 8)
#define EACH_HALF UNROLL for (uint h = 0; h < HALVES; h++)
#define EACH_TILE UNROLL for (uint t = 0; t < STACK; t++)
#define EACH_COLUMN UNROLL for (uint c = 0; c < COLUMNS; c++)

/* Beside ROUNDING in the sums, here and in the exact scorer, rounding both factors to 8 bits adds (2 + 2^-8) 2^-8. By
 * Cauchy and Schwarz, the magnitudes of an inner product's terms come to at most |a| |b|. Vectors that are not moderate
 * go to the exact scorer unseen. */
#define DOUBT ((Doubt){0x1.01p-7f + 2 * ROUNDING, ROUNDING})

INLINE float8 load_eight(global const uchar *record, uint eighth) {
#if DIMENSION % 8 == 0 && HALF_ELEMENTS
  return DIMENSION % 32 == 0 || eighth < DIMENSION / 8 ? load_eight_halves(record, eighth) : 0.0f;
#elif DIMENSION % 8 == 0
  global const JOIN(ELEMENT, 8) *eights = (global const JOIN(ELEMENT, 8) *)record;
  return DIMENSION % 32 == 0 || eighth < DIMENSION / 8 ? convert_float8(eights[eighth]) : 0.0f;
#else
  float values[8];
  UNROLL for (uint i = 0; i < 8; i++) values[i] = 8 * eighth + i < DIMENSION ? load_element(record, 8 * eighth + i) : 0;
  return vload8(0, values);
#endif
}

INLINE uint narrow(float2 pair) {
  uint both;
  __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(pair.y), "f"(pair.x));
  return both;
}

INLINE float4 multiply(uint2 upper, uint2 lower, uint2 probe, float4 start) {
  float a = start.x, b = start.y, c = start.z, d = start.w;
  __asm__ volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
                   "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                   : "+f"(a), "+f"(b), "+f"(c), "+f"(d)
                   : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(probe.x), "r"(probe.y));
  return (float4)(a, b, c, d);
}

typedef struct {
  float4 products[STACK][COLUMNS];
  float norms[HALVES]; /* squared */
} Estimate;

INLINE void estimate_step(Estimate *estimate, global const uchar *const *records, local const uint4 *probes,
                          uint eighth, uint columns) {
  uint4 narrowed[HALVES];
  EACH_HALF {
    float8 values = load_eight(records[h], eighth);
    narrowed[h] = (uint4)(narrow(values.s01), narrow(values.s23), narrow(values.s45), narrow(values.s67));
    float4 squares = fma(values.lo, values.lo, values.hi * values.hi);
    estimate->norms[h] += squares.x + squares.y + squares.z + squares.w;
  }
  EACH_COLUMN {
    if (c % 4 == 0 && c >= columns)
      break;
    uint4 probe = probes[32 * c];
    EACH_TILE {
      float4 half_way = multiply(narrowed[2 * t].lo, narrowed[2 * t + 1].lo, probe.lo, estimate->products[t][c]);
      estimate->products[t][c] = multiply(narrowed[2 * t].hi, narrowed[2 * t + 1].hi, probe.hi, half_way);
    }
  }
}

#define STAGED_STEPS 4

INLINE void estimate_all(Estimate *estimate, const Scan *scan, uint first_record, local uint4 *staged) {
  uint lane = get_local_id(0) % 32, columns = (scan->probe_count + 7) / 8;
  global const uchar *records[HALVES];
  EACH_HALF records[h] = record_at(scan, first_record + 8 * h);
  EACH_HALF estimate->norms[h] = 0;
  EACH_TILE EACH_COLUMN estimate->products[t][c] = 0;
  for (uint first = 0; first < STEPS; first += STAGED_STEPS) {
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (uint round = 0; round < STAGED_STEPS * COLUMNS * 32 / GROUP_SIZE; round++) {
      uint i = round * GROUP_SIZE + get_local_id(0), step = first + i / (32 * COLUMNS), probe = i / 4 % GROUP_PROBES;
      global const uchar *row = scan->probes + probe * PROBE_BYTES + NARROW_OFFSET;
      bool exists = step < STEPS && probe < scan->probe_count;
      staged[i] = exists ? ((global const uint4 *)row)[4 * step + i % 4] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (uint s = 0; s < STAGED_STEPS; s++) {
      if (STEPS % STAGED_STEPS == 0 || first + s < STEPS)
        estimate_step(estimate, records, staged + s * COLUMNS * 32 + lane, 4 * (first + s) + lane % 4, columns);
    }
  }
  EACH_HALF {
    estimate->norms[h] += as_float(from_lane_xor(as_int(estimate->norms[h]), 1));
    estimate->norms[h] += as_float(from_lane_xor(as_int(estimate->norms[h]), 2));
  }
}

/* Bit 2 c + i of a record's mask is for the lane's probe i of column c. NaN survives. */
INLINE uint4 find_survivors(const Estimate *estimate, local const float4 *sieves) {
  uint masks[HALVES];
  EACH_HALF {
    float length = sqrt(estimate->norms[h]), handicap = handicap_of(estimate->norms[h], DOUBT);
    masks[h] = is_moderate(estimate->norms[h]) ? 0 : UINT_MAX;
    EACH_COLUMN {
      float4 sieve = sieves[4 * c];
      float2 products = h % 2 ? estimate->products[h / 2][c].hi : estimate->products[h / 2][c].lo;
      if (!(fma(sieve.y, length, products.x) - handicap < sieve.x))
        masks[h] |= 1U << 2 * c;
      if (!(fma(sieve.w, length, products.y) - handicap < sieve.z))
        masks[h] |= 2U << 2 * c;
    }
  }
  return vload4(0, masks);
}

static __attribute__((noinline)) void score_exactly(Scan scan, uint mask, uint record, uint first_probe) {
  if (record >= scan.record_count || !is_in_subset(&scan, record))
    return;
  Rows rows;
  rows_load(&rows, &scan, record, 0);
  while (mask && !is_overflowing(&scan)) {
    uint bit = 31 - clz(mask), probe = first_probe + bit / 2 * 8 + bit % 2;
    mask ^= 1U << bit;
    ProbeBlock block = probes_in_place(&scan, probe, 1);
    if (probe < scan.probe_count)
      rows_scan(&rows, &scan, &block);
  }
}

INLINE float2 sieve_for(const Scan *scan, uint probe) {
  if (probe >= scan->probe_count || scan->probe_limits[probe].limit == LONG_MIN)
    return (float2)(INFINITY, 0);
  ProbeLimit probe_limit = scan->probe_limits[probe];
  return is_moderate(probe_norm(probe_limit)) ? rough_sieve_of(probe_limit, DOUBT) : (float2)(-INFINITY, 0);
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void scan(SCAN_PARAMETERS) {
  local uint4 staged[STAGED_STEPS * COLUMNS * 32];
  local float4 sieves[GROUP_PROBES / 2];
  const Scan scan = SCAN_FROM_PARAMETERS;
  uint lane = get_local_id(0) % 32;
  uint record = scan.first_record + get_local_id(0) / 32 * 16 * STACK + lane / 4;
  for (uint i = get_local_id(0); i < GROUP_PROBES; i += GROUP_SIZE)
    ((local float2 *)sieves)[i] = sieve_for(&scan, i);

  Estimate estimate;
  estimate_all(&estimate, &scan, record, staged);
  uint4 masks = find_survivors(&estimate, sieves + lane % 4);
  for (; any(masks != 0); masks = (uint4)(masks.yzw, 0), record += 8) {
    if (masks.x)
      score_exactly(scan, masks.x, record, 2 * (lane % 4));
  }
}

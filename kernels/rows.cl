/* The exact scorer, on ROWS records and TILE probes at a time, for any type and metric. HELD keeps the records in
 * registers and the probes in local memory. */

#define PROBE_SLABS (PROBE_BYTES / (uint)sizeof(Slab))

/* Sums of bits and of integers are exact, so the metric has the last word on them. */
#ifndef RESCORES
#define pair_may_pass(sum, weight, probe_limit) may_pass(sum, weight, probe_limit)
#define pair_key(sum, weight, probe_limit, record, probe) key_of(sum, weight, probe_limit)
#endif

typedef struct {
  uint first, stride;
  global const uchar *records[ROWS];
  Weight weights[ROWS];
#if HELD
  Slab slabs[ROWS][SLABS];
#endif
} Rows;

#if HELD
#define PROBE_SPACE local
#define EACH_SLAB UNROLL for (uint s = 0; s < SLABS; s++)
#define slab_of(rows, r, s) ((rows)->slabs[r][s])
#else
#define PROBE_SPACE global
#define EACH_SLAB for (uint s = 0; s < SLABS; s++)
#define slab_of(rows, r, s) load_slab((rows)->records[r], s)
#endif
#define EACH_ROW UNROLL for (uint r = 0; r < ROWS; r++)
#define EACH_PROBE UNROLL for (uint t = 0; t < TILE; t++)

INLINE void rows_load(Rows *rows, const Scan *scan, uint first, uint stride) {
  rows->first = first;
  rows->stride = stride;
  EACH_ROW {
    rows->records[r] = record_at(scan, first + r * stride);
#if HELD
    EACH_SLAB rows->slabs[r][s] = load_slab(rows->records[r], s);
#endif
    Sum weight = 0;
#if WEIGHS_RECORDS
    EACH_SLAB {
      Slab slab = slab_of(rows, r, s);
      weight = add_weight(weight, slab);
    }
#endif
    rows->weights[r] = weight_from(weight);
  }
}

/* Some of a scan's probes, where the variant has put them. */
typedef struct {
  PROBE_SPACE const Slab *slabs;
  PROBE_SPACE const ProbeLimit *probe_limits;
  uint first, count;
} ProbeBlock;

INLINE void rows_scan_tile(const Rows *rows, const Scan *scan, const ProbeBlock *block, uint start) {
  Sum sums[ROWS][TILE];
  uint probes[TILE];
  EACH_PROBE {
    probes[t] = t == 0 ? start : min(start + t, block->count - 1);
    EACH_ROW sums[r][t] = 0;
  }
  EACH_SLAB {
    Slab records[ROWS];
    EACH_ROW records[r] = slab_of(rows, r, s);
    EACH_PROBE {
      Slab probe = block->slabs[probes[t] * PROBE_SLABS + s];
      EACH_ROW sums[r][t] = accumulate(sums[r][t], records[r], probe);
    }
  }
  EACH_PROBE {
    ProbeLimit probe_limit = block->probe_limits[probes[t]];
    bool any_passes = false;
    EACH_ROW any_passes |= pair_may_pass(sums[r][t], rows->weights[r], probe_limit);
    if (any_passes && start + t < block->count) {
      EACH_ROW {
        long key = pair_key(sums[r][t], rows->weights[r], probe_limit, rows->records[r],
                            scan->probes + (block->first + probes[t]) * PROBE_BYTES);
        emit(scan, key, rows->first + r * rows->stride, block->first + start + t);
      }
    }
  }
}

INLINE void rows_scan(const Rows *rows, const Scan *scan, const ProbeBlock *block) {
  for (uint start = 0; start < block->count; start += TILE)
    rows_scan_tile(rows, scan, block, start);
}

#if !HELD
INLINE ProbeBlock probes_in_place(const Scan *scan, uint first, uint most) {
  return (ProbeBlock){(global const Slab *)scan->probes + first * PROBE_SLABS, scan->probe_limits + first, first,
                      min(most, scan->probe_count - first)};
}
#endif

/* The exact scorer, on ROWS records and TILE probes at a time, for any type and metric. HELD keeps the records in
 * registers. */

typedef struct {
  uint first, stride;
  global const uchar *records[ROWS];
  Weight weights[ROWS];
#if HELD
  Slab slabs[ROWS][SLABS];
#endif
} Rows;

#if HELD
#define EACH_SLAB UNROLL for (uint s = 0; s < SLABS; s++)
#define slab_of(rows, r, s) ((rows)->slabs[r][s])
#else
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

INLINE void rows_scan_tile(const Rows *rows, const Scan *scan, uint first_probe) {
  Sum sums[ROWS][TILE];
  uint probes[TILE];
  EACH_PROBE {
    probes[t] = t == 0 ? first_probe : min(first_probe + t, scan->probe_count - 1);
    EACH_ROW sums[r][t] = 0;
  }
  EACH_SLAB {
    Slab records[ROWS];
    EACH_ROW records[r] = slab_of(rows, r, s);
    EACH_PROBE {
      Slab probe = ((global const Slab *)scan->probes)[probes[t] * SLABS + s];
      EACH_ROW sums[r][t] = accumulate(sums[r][t], records[r], probe);
    }
  }
  EACH_PROBE {
    Gate gate = scan->gates[probes[t]];
    bool any_passes = false;
    EACH_ROW any_passes |= may_pass(sums[r][t], rows->weights[r], gate);
    if (any_passes) {
      EACH_ROW emit(scan, key_of(sums[r][t], rows->weights[r], gate), rows->first + r * rows->stride, first_probe + t);
    }
  }
}

INLINE void rows_scan(const Rows *rows, const Scan *scan, uint first_probe, uint end_probe) {
  for (uint probe = first_probe; probe < end_probe; probe += TILE)
    rows_scan_tile(rows, scan, probe);
}

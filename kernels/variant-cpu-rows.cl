/* For processors: one work-item walks its records in slices that stay in cache, against as many probes at a time as do.
 * Where variant-cpu-filter.cl comes first, the exact scorer here takes only the records that the filter leaves. */

#define CACHED_PROBES (TILE * (1 + 16384 / (TILE * SLABS * (uint)sizeof(Slab))))
/* Both scorers take their records in runs that divide this. */
#define LONGEST_RUN 8

INLINE void scan_slice(const Scan *scan, uint first_probe, uint end_probe, uint begin, uint end) {
  for (uint probe = first_probe; probe < end_probe && !is_overflowing(scan); probe += CACHED_PROBES) {
    ProbeBlock block = probes_in_place(scan, probe, min(CACHED_PROBES, end_probe - probe));
    for (uint first = begin; first < end; first += ROWS) {
      Rows rows;
      rows_load(&rows, scan, first, 1);
      rows_scan(&rows, scan, &block);
    }
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void scan(SCAN_PARAMETERS) {
  Scan scan = SCAN_FROM_PARAMETERS;
  /* The host chooses how many groups share the records. A share is whole runs, so that no two groups score one record. */
  uint probe_blocks = (probe_count + group_probes - 1) / group_probes, shares = get_num_groups(0) / probe_blocks;
  uint share = ((scan.record_count + shares - 1) / shares + LONGEST_RUN - 1) / LONGEST_RUN * LONGEST_RUN;
  scan.first_record = get_group_id(0) / probe_blocks * share;
  uint end = min(scan.first_record + share, scan.record_count);
  if (scan.first_record >= end)
    return;
  for (uint probe = 0, probes; probe < scan.probe_count; probe += probes) {
    uint begin = scan.first_record;
    probes = scan.probe_count - probe;
#ifdef LOT_PROBES
    probes = min(probes, (uint)LOT_PROBES);
    if (probes >= FEWEST_FILTERED && !is_overflowing(&scan))
      begin = scan_filtered(scan, probe, probes, begin, end);
#endif
    for (; begin < end; begin += SLICE_RECORDS)
      scan_slice(&scan, probe, probe + probes, begin, min(begin + SLICE_RECORDS, end));
  }
}

/* For processors: one work-item walks its records in slices that stay in cache, against as many probes at a time as do.
 * Where variant-cpu-filter.cl comes first, the exact scorer here takes only the records that the filter leaves. */

#define CACHED_PROBES (TILE * (1 + 16384 / (TILE * SLABS * (uint)sizeof(Slab))))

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
  const Scan scan = SCAN_FROM_PARAMETERS;
  uint end = min(scan.first_record + GROUP_RECORDS, scan.record_count);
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

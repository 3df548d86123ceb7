/* For processors: one work-item walks a slice of records, against as many probes at a time as stay in cache. */

#define CACHED_PROBES (TILE * (1 + 16384 / (TILE * SLABS * (uint)sizeof(Slab))))

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void scan(SCAN_PARAMETERS) {
  const Scan scan = SCAN_FROM_PARAMETERS;
  uint begin = scan.first_record, end = min(begin + GROUP_RECORDS, scan.record_count);
  for (uint probe = 0; probe < scan.probe_count && !is_overflowing(&scan); probe += CACHED_PROBES) {
    ProbeBlock block = probes_in_place(&scan, probe, CACHED_PROBES);
    for (uint first = begin; first < end; first += ROWS) {
      Rows rows;
      rows_load(&rows, &scan, first, 1);
      rows_scan(&rows, &scan, &block);
    }
  }
}

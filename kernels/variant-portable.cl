/* OpenCL 1.2. A work-item takes ROWS records, side by side with its neighbours', past every probe. */

#define STAGED_PROBES (256 / SLABS)

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void scan(SCAN_PARAMETERS) {
#if HELD
  local Slab slabs[STAGED_PROBES * SLABS];
  local ProbeLimit probe_limits[STAGED_PROBES];
#endif
  const Scan scan = SCAN_FROM_PARAMETERS;
  Rows rows;
  rows_load(&rows, &scan, scan.first_record + get_local_id(0), GROUP_SIZE);
#if HELD
  for (uint first = 0; first < scan.probe_count; first += STAGED_PROBES) {
    ProbeBlock block = {slabs, probe_limits, first, min((uint)STAGED_PROBES, scan.probe_count - first)};
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_local_id(0); i < block.count * SLABS; i += GROUP_SIZE)
      slabs[i] = ((global const Slab *)scan.probes)[first * SLABS + i];
    for (uint i = get_local_id(0); i < block.count; i += GROUP_SIZE)
      probe_limits[i] = scan.probe_limits[first + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    rows_scan(&rows, &scan, &block);
  }
#else
  ProbeBlock block = probes_in_place(&scan, 0, scan.probe_count);
  if (rows.first < scan.record_count)
    rows_scan(&rows, &scan, &block);
#endif
}

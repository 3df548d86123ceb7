/* OpenCL 1.2. A work-item takes ROWS records, side by side with its neighbours', past every probe. */

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void scan(SCAN_PARAMETERS) {
  const Scan scan = SCAN_FROM_PARAMETERS;
  uint first = get_group_id(0) * GROUP_RECORDS + get_local_id(0);
  if (first >= scan.record_count)
    return;
  Rows rows;
  rows_load(&rows, &scan, first, GROUP_SIZE);
  rows_scan(&rows, &scan, 0, scan.probe_count);
}

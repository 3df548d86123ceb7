/* Gives a filter's survivors their exact keys, a work-item for each. The host does not know how many there are, so a
 * fixed number of work-items share them. */

INLINE void score_pair(const Scan *scan, uint record, uint probe) {
  global const uchar *record_bytes = record_at(scan, record), *probe_bytes = scan->probes + probe * PROBE_BYTES;
  Sum sum = 0, weight = 0;
  _Pragma("unroll 2") for (uint s = 0; s < SLABS; s++) {
    Slab slab = load_slab(record_bytes, s);
    sum = accumulate(sum, slab, ((global const Slab *)probe_bytes)[s]);
#if WEIGHS_RECORDS
    weight = add_weight(weight, slab);
#endif
  }
  ProbeLimit probe_limit = scan->probe_limits[probe];
  if (pair_may_pass(sum, weight_from(weight), probe_limit))
    emit(scan, pair_key(sum, weight_from(weight), probe_limit, record_bytes, probe_bytes), record, probe);
}

/* `group_probes` is the number of probes, so that each group's scan has all of them. */
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void score(SCAN_PARAMETERS) {
  const Scan scan = SCAN_FROM_PARAMETERS;
  Survivors survivors = SURVIVORS_FROM_PARAMETERS;
  uint count = *survivors.count;
  /* Any part of a sample gives an estimate. Of all the records, a part is no use, and the host must discard the scan. */
  bool has_overflowed = sample_shift == 0 && count > survivors.capacity;
  if (get_global_id(0) == 0) {
    header->survivors = count;
    if (has_overflowed)
      atomic_add(&header->candidates, scan.capacity + 1);
  }
  for (uint i = get_global_id(0); i < min(count, survivors.capacity) && !has_overflowed; i += get_global_size(0)) {
    uint2 pair = survivors.pairs[i];
    if (pair.y < scan.probe_count)
      score_pair(&scan, pair.x, pair.y);
  }
}

/* Gives a filter's survivors their exact keys. Neighbouring work-items share a pair of vectors, each with four lanes of
 * every slab, so that together they read whole lines of memory. The order of operations is that of rows.cl. */

#ifdef DIMENSION
#define ITEMS_A_PAIR (LANES / 4)
typedef Quad Share;
#define load_share(record, index) load_quad(record, index)
#else
#define ITEMS_A_PAIR 1
typedef Slab Share;
#define load_share(record, index) load_slab(record, index)
#endif

#define PAIRS_AT_ONCE (SELECT_SIZE / ITEMS_A_PAIR)
/* Which of the group's pairs a work-item helps with, and whether it is the one that gets the key. */
#define OWN_PAIR (get_local_id(0) / ITEMS_A_PAIR)
#define LEADS_PAIR (get_local_id(0) % ITEMS_A_PAIR == 0)

#ifdef DIMENSION
typedef Quad PartialSum;

INLINE Sum join_sums(PartialSum own, local PartialSum *shared) {
  barrier(CLK_LOCAL_MEM_FENCE);
  shared[get_local_id(0)] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  return JOIN(vload, LANES)(OWN_PAIR, (local const Lane *)shared);
}
#else
typedef Sum PartialSum;
#define join_sums(own, shared) (own)
#endif

/* The whole group calls this together. It returns LONG_MAX where the pair does not exist or does not pass, and to the
 * work-items that do not lead it. */
INLINE long score_pair(const Scan *scan, bool exists, uint record, uint probe, ProbeLimit probe_limit,
                       local PartialSum *shared) {
  global const uchar *record_bytes = record_at(scan, record), *probe_bytes = scan->probes + probe * PROBE_BYTES;
  PartialSum partial_sum = 0, partial_weight = 0;
  if (exists) {
    _Pragma("unroll 8") for (uint s = 0; s < SLABS; s++) {
      uint index = s * ITEMS_A_PAIR + get_local_id(0) % ITEMS_A_PAIR;
      Share share = load_share(record_bytes, index);
      partial_sum = accumulate(partial_sum, share, ((global const Share *)probe_bytes)[index]);
      partial_weight = add_weight(partial_weight, share);
    }
  }
  Sum sum = join_sums(partial_sum, shared);
#if WEIGHS_RECORDS
  Weight weight = weight_from(join_sums(partial_weight, shared));
#else
  Weight weight = 0;
#endif
  long key = LONG_MAX;
  if (exists && LEADS_PAIR && pair_may_pass(sum, weight, probe_limit))
    key = pair_key(sum, weight, probe_limit, record_bytes, probe_bytes);
  return key <= probe_limit.limit ? key : LONG_MAX;
}

/* For a scan without lists. The host does not know how many survivors there are, so a fixed number of work-groups share
 * them. Where some were lost, it must discard the scan. */
kernel __attribute__((reqd_work_group_size(SELECT_SIZE, 1, 1))) void score(SCAN_PARAMETERS) {
  local PartialSum shared[SELECT_SIZE];
  const Scan scan = SCAN_FROM_PARAMETERS;
  Survivors survivors = SURVIVORS_FROM_PARAMETERS;
  uint count = *survivors.count;
  if (get_global_id(0) == 0) {
    header->survivors = count;
    if (count > survivors.capacity)
      atomic_add(&header->candidates, scan.capacity + 1);
  }
  count = count > survivors.capacity ? 0 : count;
  for (uint first = get_group_id(0) * PAIRS_AT_ONCE; first < count; first += get_num_groups(0) * PAIRS_AT_ONCE) {
    uint2 pair = first + OWN_PAIR < count ? survivors.pairs[first + OWN_PAIR] : (uint2)(0, UINT_MAX);
    uint probe = min(pair.y, scan.probe_count - 1);
    long key = score_pair(&scan, pair.y == probe, pair.x, probe, scan.probe_limits[probe], shared);
    if (key != LONG_MAX)
      emit(&scan, key, pair.x, probe);
  }
}

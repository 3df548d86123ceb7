/* Selects from each probe's list, a work-group for each probe. After a scan of a sample, the key at `rank` becomes the
 * probe's limit. After the scan of all records, the best `rank` go to the host, in order. */

/* Twice MAX_SELECTED of src/engine/bulk/stages.h, so that each sort has room for new candidates beside those kept. */
#define SORTED_AT_ONCE 2048

/* The states of a list. */
enum {
  LIMIT_PROVEN,
  LIMIT_ESTIMATED, /* it may be too tight, unless `rank` records pass it */
  LIST_ABANDONED   /* it has overflowed */
};

/* A bitonic sort, by key and then record. `size` is a power of two. */
INLINE void sort(local long *keys, local uint *records, uint size) {
  for (uint run = 2; run <= size; run *= 2) {
    for (uint gap = run / 2; gap > 0; gap /= 2) {
      for (uint pair = get_local_id(0); pair < size / 2; pair += GROUP_SIZE) {
        uint left = pair + (pair & -gap), right = left + gap;
        long left_key = keys[left], right_key = keys[right];
        uint left_record = records[left], right_record = records[right];
        bool descends = (left_key > right_key) | ((left_key == right_key) & (left_record > right_record));
        if (descends != ((left & run) != 0)) {
          keys[left] = right_key;
          keys[right] = left_key;
          records[left] = right_record;
          records[right] = left_record;
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
}

/* Leaves the best `wanted` of the list, or all of it, at the start of the two arrays. */
INLINE void keep_best(global const Candidate *list, uint count, uint wanted, local long *keys, local uint *records) {
  for (uint taken = 0; taken < count;) {
    uint kept = min(taken, wanted), fresh = min(count - taken, SORTED_AT_ONCE - kept);
    uint size = 1U << (32 - clz(kept + fresh - 1));
    for (uint i = kept + get_local_id(0); i < size; i += GROUP_SIZE) {
      Candidate candidate = {LONG_MAX, UINT_MAX};
      if (i - kept < fresh)
        candidate = list[taken + i - kept];
      keys[i] = candidate.key;
      records[i] = candidate.record;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    sort(keys, records, size);
    taken += fresh;
  }
}

/* Returns the list's new state. An abandoned probe passes nothing more, which spares the later scans its flood. */
INLINE uint estimate_limit(ListHead head, global long *limit, long closed_limit, uint rank, local const long *keys) {
  if (head.state == LIST_ABANDONED) {
    *limit = closed_limit;
  } else if (head.count >= rank && keys[rank - 1] < *limit) {
    *limit = keys[rank - 1];
    return LIMIT_ESTIMATED;
  }
  return head.state;
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void select_best(SCAN_PARAMETERS) {
  local long keys[SORTED_AT_ONCE];
  local uint records[SORTED_AT_ONCE];
  local uint first_slot;
  const Scan scan = SCAN_FROM_PARAMETERS;
  uint probe = get_group_id(0);
  ListHead head = {scan.heads[probe].count, scan.heads[probe].state};
  if (head.count > scan.list_capacity)
    head.state = LIST_ABANDONED;
  uint listed = head.state == LIST_ABANDONED ? 0 : head.count;
  bool is_proven = head.state == LIMIT_PROVEN || listed >= rank;
  /* In place of an unproven probe's candidates, the host gets one mark, and searches for that probe again. */
  uint sent = sample_shift > 0 ? 0 : is_proven ? min(listed, (uint)rank) : 1;
  if (get_local_id(0) == 0 && sent > 0)
    first_slot = atomic_add(&header->candidates, sent) - scan.header_base;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  keep_best(scan.lists + probe * scan.list_capacity, listed, rank, keys, records);

  for (uint i = get_local_id(0); i < sent && first_slot + i < scan.capacity; i += GROUP_SIZE) {
    Candidate candidate = {is_proven ? keys[i] : KEY_UNPROVEN, is_proven ? records[i] : 0, probe};
    ((global Candidate *)(header + 1))[first_slot + i] = candidate;
  }
  if (get_local_id(0) == 0 && sample_shift == 0 && !is_proven)
    atomic_inc(&header->unproven);
  if (get_local_id(0) == 0 && sample_shift > 0) {
    scan.heads[probe].state = estimate_limit(head, &limits[probe].limit, closed_limit, rank, keys);
    scan.heads[probe].count = 0;
    if (probe == 0)
      *SURVIVOR_COUNT = 0;
  }
}

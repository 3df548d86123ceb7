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

/* A place that holds no candidate has the key LONG_MAX. */
typedef struct {
  long keys[SORTED_AT_ONCE];
  uint records[SORTED_AT_ONCE];
#if FILTERS
  PartialSum partial_sums[SELECT_SIZE];
#endif
  uint passed, first_slot;
} Sorted;

INLINE uint power_of_two_for(uint count) {
  return 1U << (32 - clz(count - 1));
}

/* Puts two places in order, by key and then record. */
INLINE void order(local Sorted *sorted, uint left, uint right, bool is_reversed) {
  long left_key = sorted->keys[left], right_key = sorted->keys[right];
  uint left_record = sorted->records[left], right_record = sorted->records[right];
  if (((left_key > right_key) | ((left_key == right_key) & (left_record > right_record))) != is_reversed) {
    sorted->keys[left] = right_key;
    sorted->keys[right] = left_key;
    sorted->records[left] = right_record;
    sorted->records[right] = left_record;
  }
}

/* A bitonic sort of the first `size` places that keeps only the first `kept`. Both are powers of two.
 *
 * Runs double until they are as long as `kept`. From then on, those of the first half ascend and those of the second
 * descend. So the better of each two places that lie half the size apart form a bitonic run, and the rest is
 * dropped. */
INLINE void sort_best(local Sorted *sorted, uint size, uint kept) {
  for (uint run = min(2U, kept), gap = run / 2; gap > 0 || size > kept;) {
    uint reversing = run < kept ? run : size > kept ? size / 2 : 0, step = gap > 0 ? gap : size / 2;
    for (uint pair = get_local_id(0); pair < size / 2; pair += SELECT_SIZE) {
      uint left = pair + (pair & -step);
      order(sorted, left, left + step, (left & reversing) != 0);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    bool starts_run = gap == 0 || (gap == 1 && run < kept);
    size = gap == 0 ? size / 2 : size;
    run = starts_run ? min(2 * run, kept) : run;
    gap = starts_run ? run / 2 : gap / 2;
  }
}

/* Puts `count` of the list's candidates, from `first`, in the places from `place` on. Returns how many of the
 * work-item's own pass the limit. */
INLINE uint take_listed(const Scan *scan, ProbeLimit probe_limit, uint first, uint count, local Sorted *sorted,
                        uint place) {
  uint probe = get_group_id(0), passed = 0;
  global const Listed *listed = scan->lists + probe * scan->list_capacity + first;
#if FILTERS
  for (uint done = 0; done < count; done += PAIRS_AT_ONCE) {
    uint i = done + OWN_PAIR;
    /* No filter runs on so few records, and all count as survivors. */
    uint record = scan->record_count <= MOST_UNFILTERED || i >= count ? i : listed[i];
    long key =
        score_pair(scan, i < count && is_in_subset(scan, record), record, probe, probe_limit, sorted->partial_sums);
    /* A mark cannot be ranked here, so it goes to the host, which wants nothing of a sample. */
    if (key <= KEY_TINY && scan->sample_shift == 0)
      append(scan->header, scan->header_base, scan->capacity, key, record, probe);
    if (i < count && LEADS_PAIR) {
      sorted->keys[place + i] = key <= KEY_TINY ? LONG_MAX : key;
      sorted->records[place + i] = record;
      passed += key > KEY_TINY && key != LONG_MAX;
    }
  }
#else
  for (uint i = get_local_id(0); i < count; i += SELECT_SIZE, passed++) {
    sorted->keys[place + i] = listed[i].key;
    sorted->records[place + i] = listed[i].record;
  }
#endif
  return passed;
}

/* Leaves the best `wanted` of the list, or all of it, in the first places. */
INLINE void keep_best(const Scan *scan, ProbeLimit probe_limit, uint count, uint wanted, local Sorted *sorted) {
  for (uint taken = 0; taken < count;) {
    uint kept = min(taken, wanted), fresh = min(count - taken, SORTED_AT_ONCE - kept);
    uint size = power_of_two_for(kept + fresh);
    atomic_add(&sorted->passed, take_listed(scan, probe_limit, taken, fresh, sorted, kept));
    for (uint i = kept + fresh + get_local_id(0); i < size; i += SELECT_SIZE) {
      sorted->keys[i] = LONG_MAX;
      sorted->records[i] = UINT_MAX;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    sort_best(sorted, size, min(power_of_two_for(wanted), size));
    taken += fresh;
  }
}

/* Returns the list's new state. An abandoned probe passes nothing more, which spares the later scans its flood. */
INLINE uint estimate_limit(uint state, global long *limit, long closed_limit, uint rank, local const Sorted *sorted) {
  if (state == LIST_ABANDONED) {
    *limit = closed_limit;
  } else if (sorted->passed >= rank && sorted->keys[rank - 1] < *limit) {
    *limit = sorted->keys[rank - 1];
    return LIMIT_ESTIMATED;
  }
  return state;
}

kernel __attribute__((reqd_work_group_size(SELECT_SIZE, 1, 1))) void select_best(SCAN_PARAMETERS) {
  local Sorted sorted;
  const Scan scan = SCAN_FROM_PARAMETERS;
  uint probe = get_group_id(0), count = scan.heads[probe].count, state = scan.heads[probe].state;
  ProbeLimit probe_limit = limits[probe];
  bool has_overflowed = count > scan.list_capacity;
#if FILTERS
  Survivors survivors = SURVIVORS_FROM_PARAMETERS;
  has_overflowed |= *survivors.count > survivors.capacity;
  count = scan.record_count <= MOST_UNFILTERED ? scan.record_count : count;
#endif
  state = has_overflowed ? LIST_ABANDONED : state;
  if (get_local_id(0) == 0)
    sorted.passed = 0;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  keep_best(&scan, probe_limit, state == LIST_ABANDONED ? 0 : count, rank, &sorted);

  bool is_proven = state == LIMIT_PROVEN || sorted.passed >= rank;
  /* In place of an unproven probe's candidates, the host gets one mark, and searches for that probe again. */
  uint sent = sample_shift > 0 ? 0 : is_proven ? min(sorted.passed, (uint)rank) : 1;
  if (get_local_id(0) == 0 && sample_shift > 0) {
    scan.heads[probe].state = estimate_limit(state, &limits[probe].limit, closed_limit, rank, &sorted);
    scan.heads[probe].count = 0;
  } else if (get_local_id(0) == 0 && sent > 0) {
    sorted.first_slot = atomic_add(&header->candidates, sent) - scan.header_base;
    if (!is_proven)
      atomic_inc(&header->unproven);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_local_id(0); i < sent && sorted.first_slot + i < scan.capacity; i += SELECT_SIZE) {
    Candidate candidate = {is_proven ? sorted.keys[i] : KEY_UNPROVEN, is_proven ? sorted.records[i] : 0, probe};
    ((global Candidate *)(header + 1))[sorted.first_slot + i] = candidate;
  }
}

/* What every scan takes and gives. The layouts are those of src/engine/score/wire.h. */

#define UNROLL _Pragma("unroll")
#define INLINE static inline __attribute__((always_inline))

/* A key is a score turned so that the lowest is best. The lowest three are marks, not scores. */
#define KEY_UNSCORED LONG_MIN       /* the record holds NaN or infinity */
#define KEY_DOUBTFUL (LONG_MIN + 1) /* the pair must be scored again, with more range or precision */
#define KEY_TINY (LONG_MIN + 2)     /* the same, since its sum is so small that terms may have underflowed */
#define KEY_UNPROVEN LONG_MIN       /* in a candidate: the probe must be searched again */

typedef struct {
  long limit;  /* the worst key that can still be among this probe's matches */
  long weight; /* what the metric needs to know of the probe alone */
} ProbeLimit;

typedef struct {
  long key;
  uint record, probe;
} Candidate;

/* The first three counts run on from scan to scan, so that no command has to clear them. */
typedef struct {
  uint candidates, unscored, unproven;
  uint survivors; /* of the latest filter */
} CandidateHeader;

typedef struct {
  uint count; /* it goes past the capacity where the list overflows */
  uint state;
} ListHead;

/* A filter lists records, which are scored later. */
#if FILTERS
typedef uint Listed;
#else
typedef Candidate Listed;
#endif

/* A stale count only costs an atomic that a fresh one would have spared, so it is read without one. Race checkers
 * cannot know that. */
#ifdef CHECKING_RACES
#define peek(count) atomic_add(&(count), 0)
#else
#define peek(count) (count)
#endif

/* A work-group's share of a scan: GROUP_RECORDS records from `first_record`, against `probe_count` probes. */
typedef struct {
  global const uchar *records;
  global const ProbeLimit *probe_limits; /* from the group's first probe, as `probes` is */
  global const uchar *probes;
  volatile global CandidateHeader *header;
  uint first_record, record_count, first_probe, probe_count, header_base, capacity;
#ifdef HAS_SUBSET
  global const uint *subset; /* a bit for each of the scan's records; it follows the limits */
#endif
#if BULK
  volatile global ListHead *heads; /* of all the scan's probes, as `lists` is */
  global Listed *lists;
  uint list_capacity; /* 0 where candidates go straight to the host */
  uint sample_shift;  /* the scan takes one record of each 2^sample_shift, and `record_count` counts those */
#endif
} Scan;

/* Every kernel of a bulk program takes these too. The offsets are those of BulkLayout in src/engine/bulk/space.h, and
 * `rank` is the stage's. `limits` is `inputs` again, for writing, and `closed_limit` is one that nothing passes. */
#if BULK
#define BULK_PARAMETERS                                                                                                \
  , global uchar *scratch, ulong lists_offset, ulong list_capacity, ulong sample_shift, ulong rank,                    \
      global ProbeLimit *limits, long closed_limit, ulong survivor_capacity, ulong probe_terms_offset,                 \
      ulong probe_rows_offset, ulong tiles_offset, global uchar *narrowed, ulong norms_offset, ulong rows_offset
#else
#define BULK_PARAMETERS
#endif
#define PLAIN_PARAMETERS                                                                                               \
  global const uchar *restrict chunk, ulong chunk_offset, ulong record_count, global const uchar *restrict inputs,     \
      ulong probes_offset, ulong probe_count, ulong group_probes, global CandidateHeader *header, ulong header_base,   \
      ulong capacity
#define SCAN_PARAMETERS PLAIN_PARAMETERS BULK_PARAMETERS
#define PLAIN_SCAN                                                                                                     \
  scan_of_group(chunk, chunk_offset, record_count, inputs, probes_offset, probe_count, group_probes, header,           \
                header_base, capacity)

/* Neighbouring groups take the same records, which then come from cache. */
INLINE Scan scan_of_group(PLAIN_PARAMETERS) {
  uint blocks = ((uint)probe_count + (uint)group_probes - 1) / (uint)group_probes;
  uint first_probe = (uint)get_group_id(0) % blocks * (uint)group_probes;
  Scan scan = {chunk + chunk_offset,
               (global const ProbeLimit *)inputs + first_probe,
               inputs + probes_offset + first_probe * PROBE_BYTES,
               header,
               (uint)get_group_id(0) / blocks * GROUP_RECORDS,
               record_count,
               first_probe,
               min((uint)group_probes, (uint)probe_count - first_probe),
               header_base,
               capacity};
#ifdef HAS_SUBSET
  scan.subset = (global const uint *)((global const ProbeLimit *)inputs + probe_count);
#endif
  return scan;
}

/* Every way out of a scan asks this, samples' too, so no record outside the subset sets a limit. See record.cl. */
#ifdef HAS_SUBSET
INLINE bool is_in_subset(const Scan *scan, uint record);
#else
#define is_in_subset(scan, record) true
#endif

#if BULK
/* The scratch buffer starts with a count of survivors for each of up to eight stages. The lists' heads come next. */
#define SCAN_FROM_PARAMETERS with_lists(PLAIN_SCAN, scratch, lists_offset, list_capacity, sample_shift)

INLINE Scan with_lists(Scan scan, global uchar *scratch, ulong lists_offset, uint list_capacity, uint sample_shift) {
  scan.heads = (global ListHead *)(scratch + 8 * sizeof(uint));
  scan.lists = (global Listed *)(scratch + lists_offset);
  scan.list_capacity = list_capacity;
  scan.sample_shift = sample_shift;
  return scan;
}

static __attribute__((noinline)) void append_to_list(volatile global ListHead *head, global Candidate *list,
                                                     uint capacity, long key, uint record) {
  if (peek(head->count) <= capacity) {
    uint slot = atomic_inc(&head->count);
    if (slot < capacity)
      list[slot] = (Candidate){key, record};
  }
}
#else
#define SCAN_FROM_PARAMETERS PLAIN_SCAN
#endif

/* Once the buffer is full the count stops a little past it, where it cannot wrap. The host then discards the scan. */
INLINE bool is_overflowing(const Scan *scan) {
  return peek(scan->header->candidates) - scan->header_base > scan->capacity;
}

static __attribute__((noinline)) void append(volatile global CandidateHeader *header, uint base, uint capacity,
                                             long key, uint record, uint probe) {
  if (key == KEY_UNSCORED) {
    if (!peek(header->unscored))
      atomic_or(&header->unscored, 1);
  } else if (peek(header->candidates) - base <= capacity) {
    uint slot = atomic_inc(&header->candidates) - base;
    if (slot < capacity)
      ((global Candidate *)(header + 1))[slot] = (Candidate){key, record, probe};
  }
}

/* Variants pad their tiles with records and probes that do not exist, which end here. */
INLINE void emit(const Scan *scan, long key, uint record, uint probe) {
  if (record >= scan->record_count || probe >= scan->probe_count || key > scan->probe_limits[probe].limit)
    return;
  if (!is_in_subset(scan, record))
    return;
  probe += scan->first_probe;
#if BULK && !FILTERS
  /* A mark cannot be ranked here, so it goes to the host, which wants nothing of a sample. */
  bool is_listed = scan->list_capacity > 0 && key > KEY_TINY;
  if (is_listed)
    append_to_list(scan->heads + probe, scan->lists + probe * scan->list_capacity, scan->list_capacity, key, record);
  if (is_listed || scan->sample_shift > 0)
    return;
#endif
  append(scan->header, scan->header_base, scan->capacity, key, record, probe);
}

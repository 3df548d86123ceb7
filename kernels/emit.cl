/* What every scan takes and gives. The layouts are those of src/engine/score/wire.h. */

#define UNROLL _Pragma("unroll")
#define INLINE static inline __attribute__((always_inline))

/* A key is a score turned so that the lowest is best. The lowest three are marks, not scores. */
#define KEY_UNSCORED LONG_MIN       /* the record holds NaN or infinity */
#define KEY_DOUBTFUL (LONG_MIN + 1) /* the pair must be scored again, with more range or precision */
#define KEY_TINY (LONG_MIN + 2)     /* the same, since its sum is so small that terms may have underflowed */

typedef struct {
  long limit;  /* the worst key that can still be among this probe's matches */
  long weight; /* what the metric needs to know of the probe alone */
} ProbeLimit;

typedef struct {
  long key;
  uint record, probe;
} Candidate;

/* Both counts run on from scan to scan, so that no command has to clear them. */
typedef struct {
  uint candidates, unscored, padding[2];
} CandidateHeader;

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
} Scan;

#define SCAN_PARAMETERS                                                                                                \
  global const uchar *restrict chunk, ulong chunk_offset, ulong record_count, global const uchar *restrict inputs,     \
      ulong probes_offset, ulong probe_count, ulong group_probes, global CandidateHeader *header, ulong header_base,               \
      ulong capacity
#define SCAN_FROM_PARAMETERS                                                                                           \
  scan_of_group(chunk, chunk_offset, record_count, inputs, probes_offset, probe_count, group_probes, header,            \
                header_base, capacity)

/* Neighbouring groups take the same records, which then come from cache. */
INLINE Scan scan_of_group(SCAN_PARAMETERS) {
  uint blocks = ((uint)probe_count + (uint)group_probes - 1) / (uint)group_probes;
  uint first_probe = (uint)get_group_id(0) % blocks * (uint)group_probes;
  return (Scan){chunk + chunk_offset,
                (global const ProbeLimit *)inputs + first_probe,
                inputs + probes_offset + first_probe * PROBE_BYTES,
                header,
                (uint)get_group_id(0) / blocks * GROUP_RECORDS,
                record_count,
                first_probe,
                min((uint)group_probes, (uint)probe_count - first_probe),
                header_base,
                capacity};
}

/* Once the buffer is full the count stops a little past it, where it cannot wrap. The host then discards the scan. */
INLINE bool is_overflowing(const Scan *scan) {
  return peek(scan->header->candidates) - scan->header_base > scan->capacity;
}

static __attribute__((noinline)) void append(volatile global CandidateHeader *header, uint base, uint capacity, long key,
                                             uint record, uint probe) {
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
  if (record < scan->record_count && probe < scan->probe_count && key <= scan->probe_limits[probe].limit)
    append(scan->header, scan->header_base, scan->capacity, key, record, scan->first_probe + probe);
}

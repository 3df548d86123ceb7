/* A filter rules out most pairs, and leaves the survivors to be scored. Where the device selects, a survivor's record
 * goes in its probe's list. Otherwise all the pairs go in one. A work-group gathers its own in local memory first, and
 * so waits for the device's counts only once. */

#define GATHERED 1024

typedef struct {
  volatile global uint *count; /* it stops a little past the capacity; with lists, it counts only those not gathered */
  global uint2 *pairs;         /* a record, and a probe of the scan */
  uint capacity;
} Survivors;

#define SURVIVORS_FROM_PARAMETERS                                                                                      \
  (Survivors) {                                                                                                        \
    (global uint *)scratch + sample_shift / 4, (global uint2 *)(scratch + lists_offset), survivor_capacity             \
  }

typedef struct {
  uint count, first_slot;
  uint pairs[GATHERED]; /* a record of the group in the upper half, and a probe of the group in the lower */
} Gathered;

/* Bit b of a mask stands for the probe `first + b % run * step + b / run * leap` of the group. */
typedef struct {
  uint first, run, step, leap;
} MaskLayout;

INLINE uint take_probe(uint *mask, MaskLayout layout) {
  uint bit = 31 - clz(*mask);
  *mask ^= 1U << bit;
  return layout.first + bit % layout.run * layout.step + bit / layout.run * layout.leap;
}

/* Returns the first of `count` slots, which may lie past the capacity. */
INLINE uint reserve(Survivors survivors, uint count) {
  return peek(*survivors.count) > survivors.capacity ? survivors.capacity : atomic_add(survivors.count, count);
}

/* `record` and `probe` count from the group's first. A probe that does not exist may survive with a forced record. */
INLINE void send(const Scan *scan, Survivors survivors, uint slot, uint record, uint probe) {
  record += scan->first_record;
  if (scan->list_capacity == 0) {
    survivors.pairs[slot] = (uint2)(record, scan->first_probe + probe);
  } else if (probe < scan->probe_count) {
    uint place = atomic_inc(&scan->heads[scan->first_probe + probe].count);
    if (place < scan->list_capacity)
      scan->lists[(scan->first_probe + probe) * scan->list_capacity + place] = record;
  }
}

/* A barrier must follow. */
INLINE void gathered_clear(local Gathered *gathered) {
  if (get_local_id(0) == 0)
    gathered->count = 0;
}

/* `record` counts from the group's first. */
INLINE void gather(const Scan *scan, Survivors survivors, local Gathered *gathered, uint record, uint mask,
                   MaskLayout layout) {
  if (mask == 0 || scan->first_record + record >= scan->record_count)
    return;
  if (!is_in_subset(scan, scan->first_record + record))
    return;
  for (uint slot = atomic_add(&gathered->count, popcount(mask)); mask && slot < GATHERED; slot++)
    gathered->pairs[slot] = record << 16 | take_probe(&mask, layout);
  if (mask == 0)
    return;
  for (uint slot = reserve(survivors, popcount(mask)); mask && slot < survivors.capacity; slot++)
    send(scan, survivors, slot, record, take_probe(&mask, layout));
}

/* For `count` records that lie eight apart. Neighbouring work-items pass through the loop together, whichever of their
 * records have survivors. */
INLINE void gather_each(const Scan *scan, Survivors survivors, local Gathered *gathered, uint first_record, uint *masks,
                        uint count, MaskLayout layout) {
  uint any = 0;
  UNROLL for (uint i = 0; i < count; i++) any |= masks[i];
  for (uint end = count; any;) {
    uint mask = 0, chosen = 0;
    any = 0;
    UNROLL for (uint i = 0; i < count; i++) {
      if (i < end && masks[i]) {
        any = mask;
        mask = masks[i];
        chosen = i;
      }
    }
    end = chosen;
    gather(scan, survivors, gathered, first_record + 8 * chosen, mask, layout);
  }
}

INLINE void gathered_send(const Scan *scan, Survivors survivors, local Gathered *gathered) {
  barrier(CLK_LOCAL_MEM_FENCE);
  uint count = min(gathered->count, (uint)GATHERED);
  if (get_local_id(0) == 0)
    gathered->first_slot = count > 0 && scan->list_capacity == 0 ? reserve(survivors, count) : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_local_id(0); i < count && gathered->first_slot + i < survivors.capacity; i += GROUP_SIZE)
    send(scan, survivors, gathered->first_slot + i, gathered->pairs[i] >> 16, gathered->pairs[i] & 0xffff);
}

/* A filter rules out most pairs, and lists the survivors for score.cl. A work-group gathers its own in local memory, and
 * so waits for the device's count only once. */

#define GATHERED 1024

typedef struct {
  volatile global uint *count; /* it stops a little past the capacity */
  global uint2 *pairs;         /* a record, and a probe of the scan */
  uint capacity;
} Survivors;

#define SURVIVORS_FROM_PARAMETERS                                                                                      \
  (Survivors) { SURVIVOR_COUNT, (global uint2 *)(scratch + survivors_offset), survivor_capacity }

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
  for (uint slot = atomic_add(&gathered->count, popcount(mask)); mask && slot < GATHERED; slot++)
    gathered->pairs[slot] = record << 16 | take_probe(&mask, layout);
  if (mask == 0)
    return;
  for (uint slot = reserve(survivors, popcount(mask)); mask && slot < survivors.capacity; slot++)
    survivors.pairs[slot] = (uint2)(scan->first_record + record, scan->first_probe + take_probe(&mask, layout));
}

INLINE void gathered_send(const Scan *scan, Survivors survivors, local Gathered *gathered) {
  barrier(CLK_LOCAL_MEM_FENCE);
  uint count = min(gathered->count, (uint)GATHERED);
  if (get_local_id(0) == 0 && count > 0)
    gathered->first_slot = reserve(survivors, count);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_local_id(0); i < count && gathered->first_slot + i < survivors.capacity; i += GROUP_SIZE) {
    uint pair = gathered->pairs[i];
    survivors.pairs[gathered->first_slot + i] =
        (uint2)(scan->first_record + (pair >> 16), scan->first_probe + (pair & 0xffff));
  }
}

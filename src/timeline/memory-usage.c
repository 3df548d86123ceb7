#include "timeline/memory-usage.h"

#include "timeline/row.h"

struct MemoryUsage {
  HeldMemory *held;
  guint64 first_id;             /* the lowest of any call */
  gboolean lacks_buffers;       /* some were made before the trace began, so no level is the whole */
  SliceRow *levels[POOL_COUNT]; /* rows of instants, each with the bytes that were held from then on */
};

MemoryUsage *memory_usage_new(void) {
  MemoryUsage *memory_usage = g_new0(MemoryUsage, 1);
  memory_usage->held = held_memory_new();
  for (Pool pool = 0; pool < POOL_COUNT; pool++)
    memory_usage->levels[pool] = slice_row_new();
  return memory_usage;
}

void memory_usage_free(MemoryUsage *memory_usage) {
  held_memory_free(memory_usage->held);
  for (Pool pool = 0; pool < POOL_COUNT; pool++)
    slice_row_free(memory_usage->levels[pool]);
  g_free(memory_usage);
}

void memory_usage_note(MemoryUsage *memory_usage, const TraceRecord *record) {
  memory_usage->first_id = memory_usage->first_id ? MIN(memory_usage->first_id, record->id) : record->id;
  memory_usage->lacks_buffers |= record->buffer && record->buffer < memory_usage->first_id;
  Pool pool = POOL_DEVICE;
  if (held_memory_count(memory_usage->held, record, &pool))
    row_append(memory_usage->levels[pool], (Slice){record->end - 1, record->end, memory_usage->held->bytes[pool]});
}

void memory_usage_drop_before(MemoryUsage *memory_usage, gint64 time) {
  for (Pool pool = 0; pool < POOL_COUNT; pool++) {
    guint later = row_find(memory_usage->levels[pool], time);
    row_drop_oldest(memory_usage->levels[pool], later - (later > 0));
  }
}

gboolean memory_usage_is_used(const MemoryUsage *memory_usage, Pool pool) {
  return memory_usage->levels[pool]->len > 0 && !memory_usage->lacks_buffers;
}

guint64 memory_usage_peak_between(const MemoryUsage *memory_usage, Pool pool, gint64 from, gint64 to) {
  const SliceRow *levels = memory_usage->levels[pool];
  guint later = row_find(levels, from);
  guint64 peak = 0;
  for (guint i = later - (later > 0); i < levels->len && row_get(levels, i)->end < to; i++)
    peak = MAX(peak, row_get(levels, i)->bytes);
  return peak;
}

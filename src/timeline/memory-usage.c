#include "timeline/memory-usage.h"

#include "timeline/row.h"

typedef struct {
  guint64 id, bytes;
  Pool pool;
} Held;

struct MemoryUsage {
  GHashTable *buffers; /* a set of Held, by id */
  guint64 bytes[POOL_COUNT];
  guint64 first_id;             /* the lowest of any call */
  gboolean lacks_buffers;       /* some were made before the trace began, so no level is the whole */
  SliceRow *levels[POOL_COUNT]; /* rows of instants, each with the bytes that were held from then on */
};

MemoryUsage *memory_usage_new(void) {
  MemoryUsage *memory_usage = g_new0(MemoryUsage, 1);
  memory_usage->buffers = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  for (Pool pool = 0; pool < POOL_COUNT; pool++)
    memory_usage->levels[pool] = slice_row_new();
  return memory_usage;
}

void memory_usage_free(MemoryUsage *memory_usage) {
  g_hash_table_unref(memory_usage->buffers);
  for (Pool pool = 0; pool < POOL_COUNT; pool++)
    slice_row_free(memory_usage->levels[pool]);
  g_free(memory_usage);
}

static void set_level(MemoryUsage *memory_usage, Pool pool, guint64 bytes, gint64 time) {
  memory_usage->bytes[pool] = bytes;
  row_append(memory_usage->levels[pool], (Slice){time - 1, time, bytes});
}

void memory_usage_note(MemoryUsage *memory_usage, const TraceRecord *record) {
  gboolean is_sub_buffer = record->buffer && record->buffer != record->id;
  memory_usage->first_id = memory_usage->first_id ? MIN(memory_usage->first_id, record->id) : record->id;
  memory_usage->lacks_buffers |= record->buffer && record->buffer < memory_usage->first_id;
  if (record->status != 0)
    return;
  if (record->activity == ACTIVITY_ALLOCATE && record->bytes && !is_sub_buffer && record->memory != MEMORY_HEAP) {
    Held held = {record->id, record->bytes, memory_is_pinned(record->memory) ? POOL_PINNED : POOL_DEVICE};
    g_hash_table_add(memory_usage->buffers, g_memdup2(&held, sizeof held));
    set_level(memory_usage, held.pool, memory_usage->bytes[held.pool] + held.bytes, record->end);
  }
  const Held *freed =
      record->activity == ACTIVITY_RELEASE ? g_hash_table_lookup(memory_usage->buffers, &record->buffer) : NULL;
  if (freed) {
    set_level(memory_usage, freed->pool, memory_usage->bytes[freed->pool] - freed->bytes, record->end);
    g_hash_table_remove(memory_usage->buffers, &record->buffer);
  }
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

#include "timeline/holdings.h"

#include "timeline/row.h"

typedef struct {
  guint64 id, bytes;
  Pool pool;
} Held;

struct Holdings {
  GHashTable *buffers; /* a set of Held, by id */
  guint64 bytes[POOL_COUNT];
  guint64 first_id;             /* the lowest of any call */
  gboolean lacks_buffers;       /* some were made before the trace began, so no level is the whole */
  SliceRow *levels[POOL_COUNT]; /* rows of instants, each with the bytes that were held from then on */
};

Holdings *holdings_new(void) {
  Holdings *holdings = g_new0(Holdings, 1);
  holdings->buffers = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  for (Pool pool = 0; pool < POOL_COUNT; pool++)
    holdings->levels[pool] = slice_row_new();
  return holdings;
}

void holdings_free(Holdings *holdings) {
  g_hash_table_unref(holdings->buffers);
  for (Pool pool = 0; pool < POOL_COUNT; pool++)
    slice_row_free(holdings->levels[pool]);
  g_free(holdings);
}

static void set_level(Holdings *holdings, Pool pool, guint64 bytes, gint64 time) {
  holdings->bytes[pool] = bytes;
  row_append(holdings->levels[pool], (Slice){time - 1, time, bytes});
}

void holdings_note(Holdings *holdings, const TraceEvent *call) {
  const TraceRecord *record = call->record;
  gboolean is_sub_buffer = record->buffer && record->buffer != record->id;
  holdings->first_id = holdings->first_id ? MIN(holdings->first_id, record->id) : record->id;
  holdings->lacks_buffers |= record->buffer && record->buffer < holdings->first_id;
  if (record->status != 0)
    return;
  if (record->activity == ACTIVITY_ALLOCATE && record->bytes && !is_sub_buffer && record->memory != MEMORY_HEAP) {
    Held held = {record->id, record->bytes, memory_is_pinned(record->memory) ? POOL_PINNED : POOL_DEVICE};
    g_hash_table_add(holdings->buffers, g_memdup2(&held, sizeof held));
    set_level(holdings, held.pool, holdings->bytes[held.pool] + held.bytes, call->end);
  }
  const Held *freed =
      record->activity == ACTIVITY_RELEASE ? g_hash_table_lookup(holdings->buffers, &record->buffer) : NULL;
  if (freed) {
    set_level(holdings, freed->pool, holdings->bytes[freed->pool] - freed->bytes, call->end);
    g_hash_table_remove(holdings->buffers, &record->buffer);
  }
}

void holdings_drop_before(Holdings *holdings, gint64 time) {
  for (Pool pool = 0; pool < POOL_COUNT; pool++) {
    guint later = row_find(holdings->levels[pool], time);
    row_drop_oldest(holdings->levels[pool], later - (later > 0));
  }
}

gboolean holdings_is_used(const Holdings *holdings, Pool pool) {
  return holdings->levels[pool]->len > 0 && !holdings->lacks_buffers;
}

guint64 holdings_peak_between(const Holdings *holdings, Pool pool, gint64 from, gint64 to) {
  const SliceRow *levels = holdings->levels[pool];
  guint later = row_find(levels, from);
  guint64 peak = 0;
  for (guint i = later - (later > 0); i < levels->len && row_get(levels, i)->end < to; i++)
    peak = MAX(peak, row_get(levels, i)->bytes);
  return peak;
}

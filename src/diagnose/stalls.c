#include "diagnose/stalls.h"

struct Stalls {
  const OperationTable *table;
  gint64 *unspent;   /* for each sample: the waits since the one before, less those that stalls have taken */
  GHashTable *parts; /* Operation -> StallParts */
};

static const CoreWaitSample *sample_at(const OperationTable *table, guint index) {
  return &g_array_index(table->core_waits, CoreWaitSample, index);
}

static gint64 waits_before(const OperationTable *table, guint index) {
  if (index == 0 || sample_at(table, index - 1)->process != sample_at(table, index)->process)
    return 0;
  return MAX(sample_at(table, index)->total - sample_at(table, index - 1)->total, 0);
}

Stalls *stalls_new(const OperationTable *table) {
  Stalls *stalls = g_new(Stalls, 1);
  *stalls = (Stalls){table, g_new(gint64, table->core_waits->len), g_hash_table_new_full(NULL, NULL, NULL, g_free)};
  for (guint i = 0; i < table->core_waits->len; i++)
    stalls->unspent[i] = waits_before(table, i);
  return stalls;
}

void stalls_free(Stalls *stalls) {
  g_hash_table_unref(stalls->parts);
  g_free(stalls->unspent);
  g_free(stalls);
}

/* The first sample of the process from `time` on. FALSE where it has none. */
static gboolean find_sample(const OperationTable *table, guint32 process, gint64 time, guint *index) {
  guint low = 0, high = table->core_waits->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    const CoreWaitSample *sample = sample_at(table, middle);
    if (sample->process < process || (sample->process == process && sample->time < time))
      low = middle + 1;
    else
      high = middle;
  }
  *index = low;
  return low < table->core_waits->len && sample_at(table, low)->process == process;
}

/* Samples say only in which period a wait ended, so any in the periods around a stall may be its cause. Each serves
 * once. Returns -1 where no samples enclose the stall. */
static gint64 take_waits(Stalls *stalls, guint32 process, Span stall, gint64 wanted) {
  const OperationTable *table = stalls->table;
  guint first = 0, last = 0;
  if (!find_sample(table, process, stall.begin + 1, &first) || !find_sample(table, process, stall.end, &last) ||
      first == 0 || sample_at(table, first - 1)->process != process)
    return -1;
  gint64 taken = 0;
  for (guint i = first; i <= last; i++) {
    gint64 part = MIN(stalls->unspent[i], wanted - taken);
    stalls->unspent[i] -= part;
    taken += part;
  }
  return taken;
}

void stalls_add(Stalls *stalls, const Operation *culprit, const Operation *call, Span stall) {
  StallParts *parts = g_hash_table_lookup(stalls->parts, culprit);
  if (!parts) {
    parts = g_new0(StallParts, 1);
    g_hash_table_insert(stalls->parts, (gpointer)culprit, parts);
  }
  /* The call may have done its work outside the stall, so all its time off a core is taken to lie within. */
  gint64 length = stall.end - stall.begin;
  gint64 off_core = CLAMP(call->call_end - call->call_begin - call->processor_time, 0, length);
  parts->worked += length - off_core;
  gint64 waited = take_waits(stalls, device_of(stalls->table, call)->process, stall, off_core);
  if (waited < 0)
    parts->unknown += off_core;
  else
    parts->waited += waited;
}

StallParts stalls_get(const Stalls *stalls, const Operation *culprit) {
  const StallParts *parts = g_hash_table_lookup(stalls->parts, culprit);
  return parts ? *parts : (StallParts){0};
}

gint64 core_wait_within(const OperationTable *table, const GArray *spans) {
  gint64 total = 0, room_left = 0;
  for (guint i = 1; i < table->core_waits->len; i++) {
    const CoreWaitSample *before = sample_at(table, i - 1), *sample = sample_at(table, i);
    gint64 room = before->process == sample->process ? spans_length_between(spans, before->time, sample->time) : 0;
    /* A wait is counted when it ends, so it may have begun in the period before. */
    gint64 waited = MIN(waits_before(table, i), room + room_left);
    room_left = MIN(room, room + room_left - waited);
    total += waited;
  }
  return MIN(total, spans_length(spans));
}

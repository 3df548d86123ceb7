#include "trace/reader.h"

#define BATCH_RECORDS 4096
#define MAX_CLOCKS 4096

/* Host time = device stamp + offset. Each enqueue brackets the offset, since QUEUED falls inside the call. */
typedef struct {
  gboolean known;
  gint64 offset;
  gint64 least, most; /* the intersection of this batch's brackets */
} Clock;

struct TraceReader {
  Trace *trace;
  TracePosition position;
  GHashTable *open_calls; /* id -> TraceRecord, until its completion comes */
  GHashTable *clocks;     /* device -> Clock */
  TraceRecord batch[BATCH_RECORDS];
};

TraceReader *trace_reader_new(Trace *trace) {
  TraceReader *reader = g_new0(TraceReader, 1);
  reader->trace = trace_ref(trace);
  reader->open_calls = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
  reader->clocks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  return reader;
}

void trace_reader_free(TraceReader *reader) {
  trace_unref(reader->trace);
  g_hash_table_unref(reader->open_calls);
  g_hash_table_unref(reader->clocks);
  g_free(reader);
}

static void open_bracket(Clock *clock) {
  clock->least = G_MININT64;
  clock->most = G_MAXINT64;
}

static Clock *clock_of(TraceReader *reader, guint32 device) {
  Clock *clock = g_hash_table_lookup(reader->clocks, GUINT_TO_POINTER(device));
  if (!clock) {
    clock = g_new0(Clock, 1);
    open_bracket(clock);
    g_hash_table_insert(reader->clocks, GUINT_TO_POINTER(device), clock);
  }
  return clock;
}

/* NULL where the call was dropped, or the driver gave no stamps. For an unmap that moves nothing, NVIDIA leaves QUEUED
 * and SUBMIT at 0 and repeats the rest from the command before. */
static const TraceRecord *call_of(TraceReader *reader, const TraceRecord *completion) {
  gboolean stamped = completion->stamps[STAMP_QUEUED] && completion->stamps[STAMP_END];
  return stamped ? g_hash_table_lookup(reader->open_calls, &completion->id) : NULL;
}

static void note_bracket(TraceReader *reader, const TraceRecord *record) {
  if (record->kind == RECORD_CALL && record->enqueued) {
    TraceRecord *copy = g_memdup2(record, sizeof *record);
    g_hash_table_replace(reader->open_calls, &copy->id, copy);
  }
  const TraceRecord *call = record->kind == RECORD_COMPLETION ? call_of(reader, record) : NULL;
  if (!call)
    return;
  Clock *clock = clock_of(reader, call->device);
  gint64 queued = (gint64)record->stamps[STAMP_QUEUED];
  clock->least = MAX(clock->least, call->begin - queued);
  clock->most = MIN(clock->most, call->end - queued);
}

/* The offset moves only as far as the brackets force it, so it follows drift and invents no overlap. */
static void settle_clock(gpointer device, gpointer value, gpointer unused) {
  Clock *clock = value;
  if (clock->least == G_MININT64)
    return;
  gboolean consistent = clock->known && clock->least <= clock->most;
  clock->offset = consistent ? CLAMP(clock->offset, clock->least, clock->most) : clock->least;
  clock->known = TRUE;
  open_bracket(clock);
}

static void emit_instant(TraceReader *reader, const TraceRecord *completion, TraceEventFunc func, gpointer data) {
  const TraceRecord *call = g_hash_table_lookup(reader->open_calls, &completion->id);
  if (!call)
    return;
  gint64 time = call->end - trace_get_origin(reader->trace);
  func(&(TraceEvent){call, completion, time, time, time, time}, data);
}

static void emit_command(TraceReader *reader, const TraceRecord *completion, TraceEventFunc func, gpointer data) {
  const TraceRecord *call = call_of(reader, completion);
  if (call) {
    gint64 shift = clock_of(reader, call->device)->offset - trace_get_origin(reader->trace);
    const guint64 *stamps = completion->stamps;
    func(&(TraceEvent){.record = call,
                       .completion = completion,
                       .queued = (gint64)stamps[STAMP_QUEUED] + shift,
                       .submitted = (gint64)stamps[stamps[STAMP_SUBMIT] ? STAMP_SUBMIT : STAMP_START] + shift,
                       .begin = (gint64)stamps[STAMP_START] + shift,
                       .end = (gint64)MAX(stamps[STAMP_START], stamps[STAMP_END]) + shift},
         data);
  } else if (completion->status < 0 || completion->stamps[STAMP_END]) {
    emit_instant(reader, completion, func, data);
  }
  g_hash_table_remove(reader->open_calls, &completion->id);
}

gboolean trace_reader_step(TraceReader *reader, TraceEventFunc func, gpointer data) {
  guint64 missed = reader->position.missed;
  gsize count = trace_read(reader->trace, &reader->position, reader->batch, BATCH_RECORDS);
  /* Their completions may be among what was missed. */
  if (reader->position.missed > missed)
    g_hash_table_remove_all(reader->open_calls);
  /* Each captured process has devices of its own. A clock that is forgotten is set again by its next command. */
  if (g_hash_table_size(reader->clocks) > MAX_CLOCKS)
    g_hash_table_remove_all(reader->clocks);
  for (gsize i = 0; i < count; i++)
    note_bracket(reader, &reader->batch[i]);
  g_hash_table_foreach(reader->clocks, settle_clock, NULL);

  gint64 origin = trace_get_origin(reader->trace);
  for (gsize i = 0; i < count; i++) {
    const TraceRecord *record = &reader->batch[i];
    if (record->kind == RECORD_COMPLETION)
      emit_command(reader, record, func, data);
    else
      func(&(TraceEvent){.record = record, .begin = record->begin - origin, .end = record->end - origin}, data);
  }
  return count == BATCH_RECORDS;
}

void trace_reader_catch_up(TraceReader *reader, TraceEventFunc func, gpointer data) {
  guint64 length = trace_get_length(reader->trace);
  while (trace_reader_step(reader, func, data) && reader->position.records <= length)
    continue;
}

guint64 trace_reader_get_missed(const TraceReader *reader) {
  return reader->position.missed;
}

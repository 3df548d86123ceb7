#include "trace/join.h"

#include <string.h>

#define MAX_CLOCKS 4096

/* Host time = device stamp + offset. Each enqueue brackets the offset, since QUEUED falls inside the call. */
typedef struct {
  gboolean known;
  gint64 offset;
  gint64 least, most; /* the intersection of this batch's brackets */
} Clock;

typedef struct {
  TraceRecord record;
  guint64 events_before;
} OpenCall;

struct Joiner {
  guint64 events;
  GHashTable *open_calls; /* id -> OpenCall, until its completion comes */
  GHashTable *clocks;     /* device -> Clock */
};

Joiner *joiner_new(void) {
  Joiner *joiner = g_new0(Joiner, 1);
  joiner->open_calls = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
  joiner->clocks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  return joiner;
}

void joiner_free(Joiner *joiner) {
  g_hash_table_unref(joiner->open_calls);
  g_hash_table_unref(joiner->clocks);
  g_free(joiner);
}

void joiner_forget_calls(Joiner *joiner) {
  g_hash_table_remove_all(joiner->open_calls);
}

static void open_bracket(Clock *clock) {
  clock->least = G_MININT64;
  clock->most = G_MAXINT64;
}

static Clock *clock_of(Joiner *joiner, guint32 device) {
  Clock *clock = g_hash_table_lookup(joiner->clocks, GUINT_TO_POINTER(device));
  if (!clock) {
    clock = g_new0(Clock, 1);
    open_bracket(clock);
    g_hash_table_insert(joiner->clocks, GUINT_TO_POINTER(device), clock);
  }
  return clock;
}

static void narrow_bracket(Clock *clock, const TraceRecord *call, gint64 queued_stamp) {
  clock->least = MAX(clock->least, call->begin - queued_stamp);
  clock->most = MIN(clock->most, call->end - queued_stamp);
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

static void time_by_stamps(TraceRecord *command, const Clock *clock) {
  const guint64 *stamps = command->stamps;
  command->queued = (gint64)stamps[STAMP_QUEUED] + clock->offset;
  command->submitted = (gint64)stamps[stamps[STAMP_SUBMIT] ? STAMP_SUBMIT : STAMP_START] + clock->offset;
  command->begin = (gint64)stamps[STAMP_START] + clock->offset;
  command->end = (gint64)MAX(stamps[STAMP_START], stamps[STAMP_END]) + clock->offset;
}

static void open_call(Joiner *joiner, const TraceRecord *record) {
  OpenCall *call = g_new(OpenCall, 1);
  *call = (OpenCall){.record = *record, .events_before = joiner->events};
  g_hash_table_replace(joiner->open_calls, &call->record.id, call);
}

static TraceRecord command_of(const Joiner *joiner, const OpenCall *call, const TraceRecord *outcome) {
  TraceRecord command = call->record;
  command.kind = RECORD_COMMAND;
  command.enqueued = FALSE;
  command.status = outcome->status;
  command.content = outcome->content ? outcome->content : call->record.content;
  memcpy(command.stamps, outcome->stamps, sizeof command.stamps);
  command.called = call->record.begin;
  command.call_distance = joiner->events - call->events_before;
  gboolean has_times = outcome->kind == RECORD_COMMAND;
  command.queued = has_times ? outcome->queued : call->record.end;
  command.submitted = has_times ? outcome->submitted : call->record.end;
  command.begin = has_times ? outcome->begin : call->record.end;
  command.end = has_times ? outcome->end : call->record.end;
  return command;
}

/* Adds the record to `untimed` if its times must still be worked out from its stamps. */
static void close_call(Joiner *joiner, TraceRecord *record, GPtrArray *untimed) {
  g_autofree OpenCall *call = NULL;
  g_hash_table_steal_extended(joiner->open_calls, &record->id, NULL, (gpointer *)&call);
  gboolean is_completion = record->kind == RECORD_COMPLETION;
  gboolean tells_nothing = is_completion && record->status >= 0 && !record->stamps[STAMP_END];
  if (!call || tells_nothing) {
    record->kind = RECORD_COMPLETION;
    return;
  }
  *record = command_of(joiner, call, record);
  if (is_completion && command_is_timed(record)) {
    narrow_bracket(clock_of(joiner, record->device), &call->record, (gint64)record->stamps[STAMP_QUEUED]);
    g_ptr_array_add(untimed, record);
  }
}

void joiner_join(Joiner *joiner, TraceRecord *records, gsize count) {
  /* Each captured process has devices of its own. A clock that is forgotten is set again by its next command. */
  if (g_hash_table_size(joiner->clocks) > MAX_CLOCKS)
    g_hash_table_remove_all(joiner->clocks);
  g_autoptr(GPtrArray) untimed = g_ptr_array_new();
  for (TraceRecord *record = records; record < records + count; record++) {
    if (record->kind == RECORD_CALL && record->enqueued)
      open_call(joiner, record);
    else if (record->kind == RECORD_COMPLETION || record->kind == RECORD_COMMAND)
      close_call(joiner, record, untimed);
    joiner->events += record_is_event(record);
  }
  g_hash_table_foreach(joiner->clocks, settle_clock, NULL);
  for (guint i = 0; i < untimed->len; i++) {
    TraceRecord *command = untimed->pdata[i];
    time_by_stamps(command, clock_of(joiner, command->device));
  }
}

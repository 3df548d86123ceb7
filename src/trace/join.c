#include "trace/join.h"

#include <string.h>

#define MAX_CLOCKS 4096
/* In nanoseconds. Drift never puts a command's end this far past the moment when the host saw it. */
#define SHORTEST_SUSPEND ((gint64)100000000)
/* In nanoseconds. The two clocks are tied together no better than this. */
#define CLOCK_TOLERANCE ((gint64)1000000)

/* Host time = device stamp + offset. Each enqueue brackets the offset, since QUEUED falls inside the call. */
typedef struct {
  gboolean known;
  gint64 offset;
  gint64 least, most; /* the intersection of this batch's brackets */
  /* ROCm takes START and END from a clock that runs on during a suspend, and the others from one that stops. This is by
   * how much the first is ahead, or 0. */
  gint64 lead;
} Clock;

typedef struct {
  TraceRecord *command;
  gint64 seen_ended; /* on the host's clock; not above 0 where the recorder does not say */
  gboolean is_ahead; /* by its stamps, it ended long after that */
} Untimed;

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

/* A command starts after it is submitted, and ends before the host sees that it has. The first bound is the tight one,
 * since some command soon finds its device idle. Where no lead fits both, the stamps stay as they are, and a diagnosis
 * says that they contradict the host. */
static void bound_lead(Clock *clock, Untimed *untimed) {
  const TraceRecord *command = untimed->command;
  gint64 least = command->end - untimed->seen_ended - CLOCK_TOLERANCE;
  gint64 most = command->begin - (command->stamps[STAMP_SUBMIT] ? command->submitted : command->queued);
  untimed->is_ahead = untimed->seen_ended > 0 && least > SHORTEST_SUSPEND && least <= most;
  if (untimed->is_ahead)
    clock->lead = clock->lead < least ? most : MIN(clock->lead, most);
}

/* The clock's lead may be that of a later suspend in the same batch, so each command keeps to its own bounds. */
static void take_lead(const Untimed *untimed, const Clock *clock) {
  TraceRecord *command = untimed->command;
  gint64 earliest = command->stamps[STAMP_SUBMIT] ? command->submitted : command->queued;
  gint64 lead = MIN(MAX(clock->lead, command->end - untimed->seen_ended), command->begin - earliest);
  command->begin -= lead;
  command->end -= lead;
  command->submitted = MIN(command->submitted, command->begin);
}

static void time_commands(Joiner *joiner, Untimed *all, guint count) {
  for (guint i = 0; i < count; i++) {
    Clock *clock = clock_of(joiner, all[i].command->device);
    time_by_stamps(all[i].command, clock);
    bound_lead(clock, &all[i]);
  }
  for (guint i = 0; i < count; i++) {
    if (all[i].is_ahead)
      take_lead(&all[i], clock_of(joiner, all[i].command->device));
  }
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
static void close_call(Joiner *joiner, TraceRecord *record, GArray *untimed) {
  g_autofree OpenCall *call = NULL;
  g_hash_table_steal_extended(joiner->open_calls, &record->id, NULL, (gpointer *)&call);
  gboolean is_completion = record->kind == RECORD_COMPLETION;
  gboolean tells_nothing = is_completion && record->status >= 0 && !record->stamps[STAMP_END];
  if (!call || tells_nothing) {
    record->kind = RECORD_COMPLETION;
    return;
  }
  Untimed entry = {.command = record, .seen_ended = record->end};
  *record = command_of(joiner, call, record);
  if (is_completion && command_is_timed(record)) {
    narrow_bracket(clock_of(joiner, record->device), &call->record, (gint64)record->stamps[STAMP_QUEUED]);
    g_array_append_val(untimed, entry);
  }
}

void joiner_join(Joiner *joiner, TraceRecord *records, gsize count) {
  /* Each captured process has devices of its own. A clock that is forgotten is set again by its next command. */
  if (g_hash_table_size(joiner->clocks) > MAX_CLOCKS)
    g_hash_table_remove_all(joiner->clocks);
  g_autoptr(GArray) untimed = g_array_new(FALSE, FALSE, sizeof(Untimed));
  for (TraceRecord *record = records; record < records + count; record++) {
    if (record->kind == RECORD_CALL && record->enqueued)
      open_call(joiner, record);
    else if (record->kind == RECORD_COMPLETION || record->kind == RECORD_COMMAND)
      close_call(joiner, record, untimed);
    joiner->events += record_is_event(record);
  }
  g_hash_table_foreach(joiner->clocks, settle_clock, NULL);
  time_commands(joiner, (Untimed *)untimed->data, untimed->len);
}

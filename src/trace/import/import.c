#include "trace/import/import-private.h"

#include "trace/import/event-file.h"

/* Keeps made-up stamps above 0, which would mean that there are none. */
#define STAMP_ORIGIN ((guint64)1 << 61)

void sink_record(const EventSink *sink, const TraceRecord *record) {
  sink->func(&(TraceEvent){.record = record, .begin = record->begin, .end = record->end}, sink->data);
}

void sink_command(const EventSink *sink, TraceEvent command, gint32 status, const guint64 stamps[STAMP_COUNT]) {
  const TraceRecord *call = command.record;
  const gint64 times[STAMP_COUNT] = {command.queued, command.submitted, command.begin, command.end};
  TraceRecord completion = {.kind = RECORD_COMPLETION,
                            .status = status,
                            .process = call->process,
                            .thread = call->thread,
                            .device = call->device,
                            .id = call->id};
  for (gsize i = 0; i < STAMP_COUNT && status >= 0; i++)
    completion.stamps[i] = stamps[STAMP_END] ? stamps[i] : STAMP_ORIGIN + times[i];
  command.completion = &completion;
  sink->func(&command, sink->data);
}

static gboolean check_event(const EventFile *file, const StoredEvent *event, GError **error) {
  if (event->type == STORED_BROKEN_SLICE)
    return event_file_refuse(file, error,
                             "the trace is damaged: a slice needs a time in \"ts\" and a length in \"dur\"");
  if (event->format > TRACE_FORMAT && g_str_equal(event->record.name, "riffle_trace"))
    return event_file_refuse(file, error,
                             "the trace has format %" G_GUINT64_FORMAT ", and this Riffle reads up to %d; upgrade it",
                             event->format, TRACE_FORMAT);
  return TRUE;
}

gboolean trace_import(const char *path, TraceEventFunc func, gpointer data, TraceFacts *facts, Progress *progress,
                      GCancellable *cancellable, GError **error) {
  *facts = (TraceFacts){0};
  EventSink sink = {func, data, facts};
  g_autoptr(EventFile) file = event_file_open(path, progress, error);
  if (!file)
    return FALSE;
  g_autoptr(RiffleImport) riffle = riffle_import_new(&sink);
  g_autoptr(CliloaderImport) cliloader = cliloader_import_new(&sink);
  ForeignTrace foreign = {0};
  gboolean is_own = FALSE;
  for (;;) {
    const StoredEvent *event = NULL;
    if (g_cancellable_set_error_if_cancelled(cancellable, error) || !event_file_next(file, &event, error))
      return FALSE;
    if (!event)
      break;
    is_own = riffle_import_event(riffle, event);
    if (!is_own)
      cliloader_import_event(cliloader, event);
    if (!is_own && !cliloader_import_is_sure(cliloader))
      foreign_note_event(&foreign, event);
    else if (!check_event(file, event, error))
      return FALSE;
  }
  if (!is_own && !cliloader_import_is_sure(cliloader))
    return foreign_refuse(&foreign, path, error);
  cliloader_import_finish(cliloader);
  facts->was_cut = event_file_was_cut(file);
  return TRUE;
}

static void append_event(const TraceEvent *event, gpointer trace) {
  TraceRecord record = event->completion ? *event->completion : *event->record;
  record.begin += trace_get_origin(trace);
  record.end += trace_get_origin(trace);
  trace_append(trace, &record);
}

Trace *trace_load(const char *path, guint64 capacity, TraceFacts *facts, Progress *progress, GCancellable *cancellable,
                  GError **error) {
  g_autoptr(Trace) trace = trace_new(capacity);
  if (!trace_import(path, append_event, trace, facts, progress, cancellable, error))
    return NULL;
  trace_add_lost(trace, facts->lost_records);
  trace_add_replaced(trace, facts->dropped_records - facts->lost_records);
  trace_set_end(trace, facts->end);
  if (facts->program)
    trace_set_program(trace, facts->program);
  return g_steal_pointer(&trace);
}

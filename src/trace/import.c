#include "trace/import-private.h"

#include "trace/event-file.h"

#include <math.h>

/* Room for a clock that counts from 1970, and for sums of two times. */
#define LARGEST_MICROSECONDS 2e15
/* Keeps made-up stamps above 0, which would mean that there are none. */
#define STAMP_ORIGIN ((guint64)1 << 61)

const char *member_text(json_object *object, const char *key) {
  json_object *member = json_object_object_get(object, key);
  return json_object_is_type(member, json_type_string) ? json_object_get_string(member) : "";
}

guint64 member_count(json_object *object, const char *key) {
  return json_object_get_uint64(json_object_object_get(object, key));
}

gboolean member_time(json_object *object, const char *key, gint64 *nanoseconds) {
  json_object *member = json_object_object_get(object, key);
  gboolean is_number = json_object_is_type(member, json_type_double) || json_object_is_type(member, json_type_int);
  if (!is_number || !(fabs(json_object_get_double(member)) <= LARGEST_MICROSECONDS))
    return FALSE;
  *nanoseconds = llround(json_object_get_double(member) * 1000);
  return TRUE;
}

const char *intern_text(const char *text) {
  g_autofree char *mended = g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
  return g_intern_string(mended ? mended : text);
}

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

typedef struct {
  EventFile *file;
  RiffleImport *riffle;
  CliloaderImport *cliloader;
} Import;

static gboolean import_metadata(const Import *import, const StoredEvent *event, GError **error) {
  guint64 format = g_str_equal(event->name, "riffle_trace") ? member_count(event->arguments, "format") : 0;
  if (format > TRACE_FORMAT)
    return event_file_refuse(import->file, error,
                             "the trace has format %" G_GUINT64_FORMAT ", and this Riffle reads up to %d; upgrade it",
                             format, TRACE_FORMAT);
  if (!riffle_import_metadata(import->riffle, event))
    cliloader_import_metadata(import->cliloader, event);
  return TRUE;
}

static gboolean import_event(const Import *import, json_object *object, GError **error) {
  const char *type = member_text(object, "ph");
  gboolean is_slice = g_str_equal(type, "X");
  /* Flows and counters follow from the slices. */
  if (!is_slice && !g_str_equal(type, "M"))
    return TRUE;
  StoredEvent event = {member_text(object, "name"), member_text(object, "cat"), (guint32)member_count(object, "pid"),
                       json_object_object_get(object, "tid"), json_object_object_get(object, "args")};
  if (!is_slice)
    return import_metadata(import, &event, error);
  gint64 duration = 0;
  if (!member_time(object, "ts", &event.begin) || !member_time(object, "dur", &duration) || duration < 0)
    return event_file_refuse(import->file, error,
                             "the trace is damaged: a slice needs a time in \"ts\" and a length in \"dur\"");
  event.end = event.begin + duration;
  if (!riffle_import_slice(import->riffle, &event))
    cliloader_import_slice(import->cliloader, &event);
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
  Import import = {file, riffle, cliloader};
  for (;;) {
    json_object *event = NULL;
    if (g_cancellable_set_error_if_cancelled(cancellable, error) || !event_file_next(file, &event, error))
      return FALSE;
    if (!event)
      break;
    if (!import_event(&import, event, error))
      return FALSE;
  }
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
  trace_add_lost(trace, facts->dropped_records);
  if (facts->program)
    trace_set_program(trace, facts->program);
  return g_steal_pointer(&trace);
}

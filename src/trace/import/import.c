#include "trace/import/import-private.h"

#include "trace/import/event-file.h"
#include "trace/import/members.h"

static const Importer *const importers[] = {&riffle_importer, &cliloader_importer};

typedef struct {
  gpointer states[G_N_ELEMENTS(importers)];
  const Importer *chosen; /* NULL until one has claimed the file */
  gpointer chosen_state;
  ForeignTrace foreign;
} Import;

static void import_clear(Import *import) {
  for (gsize i = 0; i < G_N_ELEMENTS(importers); i++)
    importers[i]->free(import->states[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Import, import_clear)

static void sink_pass_on(ImportSink *sink) {
  if (sink->reader)
    trace_reader_catch_up(sink->reader, sink->func, sink->data);
  sink->unread = 0;
}

void sink_append(ImportSink *sink, const TraceRecord *record) {
  trace_append_imported(sink->trace, record);
  if (++sink->unread == TRACE_BATCH_RECORDS)
    sink_pass_on(sink);
}

static void take_event(Import *import, const StoredEvent *event) {
  if (import->chosen) {
    import->chosen->take(import->chosen_state, event);
    return;
  }
  foreign_note_event(&import->foreign, event);
  for (gsize i = 0; i < G_N_ELEMENTS(importers) && !import->chosen; i++) {
    if (importers[i]->take(import->states[i], event)) {
      import->chosen = importers[i];
      import->chosen_state = import->states[i];
    }
  }
}

static gboolean check_event(const EventFile *file, const StoredEvent *event, GError **error) {
  if (event->type == STORED_BROKEN_SLICE)
    return event_file_refuse(file, error,
                             "the trace is damaged: a slice needs a time in \"ts\" and a length in \"dur\"");
  gboolean is_header = event->type == STORED_METADATA && g_str_equal(event->record.name, "riffle_trace");
  guint64 format = is_header ? member_count(event->arguments, "format") : 0;
  if (format > TRACE_FORMAT)
    return event_file_refuse(file, error,
                             "the trace has format %" G_GUINT64_FORMAT ", and this Riffle reads up to %d; upgrade it",
                             format, TRACE_FORMAT);
  return TRUE;
}

static gboolean read_file(const char *path, ImportSink *sink, Progress *progress, GCancellable *cancellable,
                          GError **error) {
  *sink->facts = (TraceFacts){0};
  g_autoptr(EventFile) file = event_file_open(path, progress, error);
  if (!file)
    return FALSE;
  g_auto(Import) import = {0};
  for (gsize i = 0; i < G_N_ELEMENTS(importers); i++)
    import.states[i] = importers[i]->start(sink);
  for (;;) {
    const StoredEvent *event = NULL;
    if (g_cancellable_set_error_if_cancelled(cancellable, error) || !event_file_next(file, &event, error))
      return FALSE;
    if (!event)
      break;
    take_event(&import, event);
    if (import.chosen && !check_event(file, event, error))
      return FALSE;
  }
  if (!import.chosen)
    return foreign_refuse(&import.foreign, path, error);
  if (import.chosen->finish)
    import.chosen->finish(import.chosen_state);
  sink_pass_on(sink);
  sink->facts->lacks |= import.chosen->lacks;
  if (import.chosen->timing_advice)
    sink->facts->timing_advice = import.chosen->timing_advice;
  sink->facts->was_cut |= event_file_was_cut(file);
  return TRUE;
}

gboolean trace_import(const char *path, TraceRecordFunc func, gpointer data, TraceFacts *facts, SideTables *tables,
                      Progress *progress, GCancellable *cancellable, GError **error) {
  g_autoptr(Trace) trace = trace_new_with_tables(TRACE_BATCH_RECORDS, tables);
  g_autoptr(TraceReader) reader = trace_reader_new(trace);
  ImportSink sink = {.trace = trace, .facts = facts, .reader = reader, .func = func, .data = data};
  return read_file(path, &sink, progress, cancellable, error);
}

Trace *trace_load(const char *path, guint64 capacity, Progress *progress, GCancellable *cancellable, GError **error) {
  g_autoptr(Trace) trace = trace_new(capacity);
  TraceFacts facts;
  if (!read_file(path, &(ImportSink){.trace = trace, .facts = &facts}, progress, cancellable, error))
    return NULL;
  trace_set_facts(trace, &facts);
  return g_steal_pointer(&trace);
}

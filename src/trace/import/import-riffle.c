/* Turns what chrome.c writes back into records. */
#include "trace/import/import-private.h"

#include <string.h>

struct RiffleImport {
  const EventSink *sink;
  gboolean saw_header;
  GHashTable *open_calls;    /* id -> TraceRecord, until its command comes */
  GHashTable *queue_devices; /* queue -> device */
};

RiffleImport *riffle_import_new(const EventSink *sink) {
  RiffleImport *import = g_new(RiffleImport, 1);
  *import = (RiffleImport){sink, FALSE, g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free),
                           g_hash_table_new(NULL, NULL)};
  return import;
}

void riffle_import_free(RiffleImport *import) {
  g_hash_table_unref(import->open_calls);
  g_hash_table_unref(import->queue_devices);
  g_free(import);
}

static void import_object(RiffleImport *import, const StoredEvent *event, RecordKind kind) {
  TraceRecord record = event->record;
  record.kind = kind;
  record.name = event->given_name;
  record.thread = 0;
  if (kind == RECORD_QUEUE)
    g_hash_table_insert(import->queue_devices, GUINT_TO_POINTER(record.queue), GUINT_TO_POINTER(record.device));
  sink_record(import->sink, &record);
}

/* Older traces have the whole command line, whose arguments must go no further. */
static const char *program_name_of(const StoredEvent *header) {
  if (!header->program || header->program_is_name)
    return header->program;
  g_autofree char *first_word = g_strndup(header->program, strcspn(header->program, " "));
  g_autofree char *name = g_path_get_basename(first_word);
  return g_intern_string(name);
}

static void import_metadata(RiffleImport *import, const StoredEvent *event) {
  TraceFacts *facts = import->sink->facts;
  const char *name = event->record.name;
  if (g_str_equal(name, "riffle_trace")) {
    facts->dropped_records = event->dropped_records;
    facts->lost_records = 0;
    facts->program = program_name_of(event);
  } else if (g_str_equal(name, "riffle_end")) {
    facts->lost_records = event->dropped_records - MIN(facts->dropped_records, event->dropped_records);
    facts->dropped_records = event->dropped_records;
    facts->end = event->record.end;
  } else if (g_str_equal(name, "riffle_device")) {
    import_object(import, event, RECORD_DEVICE);
  } else if (g_str_equal(name, "thread_name") && event->record.queue) {
    import_object(import, event, RECORD_QUEUE);
  } else if (g_str_equal(name, "process_name") && facts->program) {
    import_object(import, event, RECORD_PROCESS);
  }
}

static void import_call(RiffleImport *import, TraceRecord call) {
  if (!call.device)
    call.device = GPOINTER_TO_UINT(g_hash_table_lookup(import->queue_devices, GUINT_TO_POINTER(call.queue)));
  sink_record(import->sink, &call);
  if (call.enqueued) {
    TraceRecord *copy = g_memdup2(&call, sizeof call);
    g_hash_table_replace(import->open_calls, &copy->id, copy);
  }
}

static void import_command(RiffleImport *import, const StoredEvent *event) {
  const TraceRecord *command = &event->record, *call = g_hash_table_lookup(import->open_calls, &command->id);
  if (!call)
    return;
  sink_command(import->sink, (TraceEvent){call, NULL, event->queued, event->submitted, command->begin, command->end},
               command->status, command->stamps);
  g_hash_table_remove(import->open_calls, &command->id);
}

gboolean riffle_import_event(RiffleImport *import, const StoredEvent *event) {
  if (event->type == STORED_METADATA && g_str_equal(event->record.name, "riffle_trace"))
    import->saw_header = TRUE;
  if (!import->saw_header)
    return FALSE;
  if (event->type == STORED_METADATA)
    import_metadata(import, event);
  if (event->type != STORED_SLICE && event->type != STORED_CORE_WAIT)
    return TRUE;
  if (event->record.kind == RECORD_CALL)
    import_call(import, event->record);
  else if (event->record.kind == RECORD_COMPLETION)
    import_command(import, event);
  else
    sink_record(import->sink, &event->record);
  return TRUE;
}

/* Turns what chrome.c writes back into records. */
#include "trace/import/import-private.h"

#include <string.h>

typedef struct {
  ImportSink *sink;
  gboolean saw_header;
  GHashTable *queue_devices; /* queue -> device */
} RiffleImport;

static gpointer import_start(ImportSink *sink) {
  RiffleImport *import = g_new(RiffleImport, 1);
  *import = (RiffleImport){.sink = sink, .queue_devices = g_hash_table_new(NULL, NULL)};
  return import;
}

static void import_free(gpointer state) {
  RiffleImport *import = state;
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
  sink_append(import->sink, &record);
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

static void import_record(RiffleImport *import, TraceRecord record) {
  if (record.kind == RECORD_CALL && !record.device)
    record.device = GPOINTER_TO_UINT(g_hash_table_lookup(import->queue_devices, GUINT_TO_POINTER(record.queue)));
  sink_append(import->sink, &record);
}

static gboolean import_take(gpointer state, const StoredEvent *event) {
  RiffleImport *import = state;
  if (event->type == STORED_METADATA && g_str_equal(event->record.name, "riffle_trace"))
    import->saw_header = TRUE;
  if (!import->saw_header)
    return FALSE;
  if (event->type == STORED_METADATA)
    import_metadata(import, event);
  else if (event->type == STORED_RECORD)
    import_record(import, event->record);
  return TRUE;
}

const Importer riffle_importer = {.start = import_start, .take = import_take, .free = import_free};

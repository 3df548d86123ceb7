/* Turns what chrome.c writes back into records. */
#include "trace/import/import-private.h"

#include "trace/import/members.h"
#include "trace/import/stored-entry.h"

#include <signal.h>
#include <string.h>

typedef struct {
  ImportSink *sink;
  gboolean saw_header;
  GHashTable *queue_devices; /* queue -> device */
  StoredEntries *entries;
} RiffleImport;

static gpointer import_start(ImportSink *sink) {
  RiffleImport *import = g_new(RiffleImport, 1);
  *import = (RiffleImport){.sink = sink,
                           .queue_devices = g_hash_table_new(NULL, NULL),
                           .entries = stored_entries_new(trace_get_side_tables(sink->trace))};
  return import;
}

static void import_free(gpointer state) {
  RiffleImport *import = state;
  g_hash_table_unref(import->queue_devices);
  stored_entries_free(import->entries);
  g_free(import);
}

/* A record counts nodes from 1, so that 0 is unknown. */
static guint16 read_node(const JsonValue *arguments, const char *key) {
  guint64 node = 0;
  return value_find_count(member_find(arguments, key), &node) && node < G_MAXUINT16 ? (guint16)(node + 1) : 0;
}

static DeviceLink read_link(const JsonValue *arguments) {
  DeviceLink link = {.upload = (double)member_count(arguments, "upload_rate"),
                     .download = (double)member_count(arguments, "download_rate"),
                     .generation = (guint8)member_count_up_to(arguments, "generation", G_MAXUINT8),
                     .lanes = (guint8)member_count_up_to(arguments, "lanes", G_MAXUINT8),
                     .card_generation = (guint8)member_count_up_to(arguments, "card_generation", G_MAXUINT8),
                     .card_lanes = (guint8)member_count_up_to(arguments, "card_lanes", G_MAXUINT8),
                     .card_node = read_node(arguments, "card_node"),
                     .memory_node = read_node(arguments, "memory_node"),
                     .facts = memory_facts_parse(member_text(arguments, "memory_facts"))};
  const char *address = member_text(arguments, "address");
  if (strlen(address) < sizeof link.address && !address[strspn(address, "0123456789abcdefABCDEF:.")])
    g_strlcpy(link.address, address, sizeof link.address);
  return link;
}

static void import_object(RiffleImport *import, const StoredEvent *event, RecordKind kind) {
  const JsonValue *arguments = event->arguments;
  TraceRecord record = {.kind = kind,
                        .name = event->given_name,
                        .process = event->record.process,
                        .device = (guint32)member_count(arguments, "device"),
                        .queue = (guint32)member_count(arguments, "queue"),
                        .flags = member_count(arguments, "flags")};
  if (kind == RECORD_DEVICE) {
    record.flags = member_is_true(arguments, "shares_host_memory");
    record.link = read_link(arguments);
  }
  if (kind == RECORD_QUEUE)
    g_hash_table_insert(import->queue_devices, GUINT_TO_POINTER(record.queue), GUINT_TO_POINTER(record.device));
  sink_append(import->sink, &record);
}

/* Older traces have the whole command line, whose arguments must go no further. */
static const char *read_program_name(const JsonValue *header) {
  const char *program = member_known_name(header, "program");
  if (!program || member_is_true(header, "program_is_name"))
    return program;
  g_autofree char *first_word = g_strndup(program, strcspn(program, " "));
  g_autofree char *name = g_path_get_basename(first_word);
  return g_intern_string(name);
}

static void read_what_was_recorded(TraceFacts *facts, const JsonValue *arguments) {
  facts->has_details |= member_is_true(arguments, "has_details");
  facts->has_contents |= member_is_true(arguments, "has_contents");
}

static void read_first_facts(TraceFacts *facts, const JsonValue *arguments) {
  facts->dropped_records = member_count(arguments, "dropped_records");
  facts->lost_records = 0;
  facts->lacks_end = TRUE;
  facts->program = read_program_name(arguments);
  facts->lacks = (TraceLacks)member_count_up_to(arguments, "lacks", G_MAXINT);
  facts->timing_advice = member_known_name(arguments, "timing_advice");
  read_what_was_recorded(facts, arguments);
}

static void read_last_facts(TraceFacts *facts, const JsonValue *arguments) {
  guint64 dropped = member_count(arguments, "dropped_records");
  facts->lost_records = dropped - MIN(facts->dropped_records, dropped);
  facts->dropped_records = dropped;
  member_time(arguments, "program_ended", &facts->end);
  facts->signal = (int)member_count_up_to(arguments, "signal", NSIG - 1);
  facts->lacks_end = FALSE;
  facts->exit_code = (int)member_count_up_to(arguments, "exit_code", G_MAXUINT8);
  facts->was_stopped = member_is_true(arguments, "was_stopped");
  facts->was_cut = member_is_true(arguments, "was_cut");
  read_what_was_recorded(facts, arguments);
}

static void import_metadata(RiffleImport *import, const StoredEvent *event) {
  TraceFacts *facts = import->sink->facts;
  const char *name = event->record.name;
  if (g_str_equal(name, "riffle_trace"))
    read_first_facts(facts, event->arguments);
  else if (g_str_equal(name, "riffle_end"))
    read_last_facts(facts, event->arguments);
  else if (g_str_equal(name, "riffle_device"))
    import_object(import, event, RECORD_DEVICE);
  else if (g_str_equal(name, "thread_name") && (guint32)member_count(event->arguments, "queue"))
    import_object(import, event, RECORD_QUEUE);
  else if (g_str_equal(name, "process_name") && facts->program)
    import_object(import, event, RECORD_PROCESS);
  else
    stored_entries_take(import->entries, event);
}

static void import_record(RiffleImport *import, TraceRecord record) {
  if (record.kind == RECORD_CALL && !record.device)
    record.device = GPOINTER_TO_UINT(g_hash_table_lookup(import->queue_devices, GUINT_TO_POINTER(record.queue)));
  if (record.kind == RECORD_CALL)
    stored_entries_translate(import->entries, &record);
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

/* Turns what chrome.c writes back into records. */
#include "trace/import-private.h"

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

/* A name from a later release reads as the first of its kind, which means "unknown". */
static guint find_name(const char *name, const char *(*name_of)(guint), guint count) {
  for (guint i = 1; i < count && *name; i++) {
    if (g_str_equal(name, name_of(i)))
      return i;
  }
  return 0;
}

static gboolean member_is_true(json_object *object, const char *key) {
  return json_object_get_boolean(json_object_object_get(object, key));
}

static gint32 status_of(json_object *arguments) {
  return json_object_get_int(json_object_object_get(arguments, "status"));
}

static json_object *member_element(json_object *object, const char *key, gsize index) {
  json_object *array = json_object_object_get(object, key);
  return json_object_is_type(array, json_type_array) ? json_object_array_get_idx(array, index) : NULL;
}

static void import_object(RiffleImport *import, const StoredEvent *event, RecordKind kind, guint64 flags) {
  TraceRecord record = {.kind = kind,
                        .process = event->process,
                        .device = (guint32)member_count(event->arguments, "device"),
                        .queue = (guint32)member_count(event->arguments, "queue"),
                        .name = intern_text(member_text(event->arguments, "name")),
                        .flags = flags};
  if (kind == RECORD_QUEUE)
    g_hash_table_insert(import->queue_devices, GUINT_TO_POINTER(record.queue), GUINT_TO_POINTER(record.device));
  sink_record(import->sink, &record);
}

gboolean riffle_import_metadata(RiffleImport *import, const StoredEvent *event) {
  TraceFacts *facts = import->sink->facts;
  json_object *arguments = event->arguments;
  if (g_str_equal(event->name, "riffle_trace") || g_str_equal(event->name, "riffle_end")) {
    import->saw_header = TRUE;
    facts->dropped_records = member_count(arguments, "dropped_records");
    if (*member_text(arguments, "program"))
      facts->program = intern_text(member_text(arguments, "program"));
  } else if (g_str_equal(event->name, "riffle_device")) {
    import_object(import, event, RECORD_DEVICE, member_is_true(arguments, "shares_host_memory"));
  } else if (g_str_equal(event->name, "thread_name") && member_count(arguments, "queue")) {
    import_object(import, event, RECORD_QUEUE, member_count(arguments, "flags"));
  } else if (g_str_equal(event->name, "process_name") && import->saw_header && facts->program) {
    import_object(import, event, RECORD_PROCESS, 0);
  }
  return import->saw_header;
}

static TraceRecord record_of(const StoredEvent *event, RecordKind kind) {
  json_object *arguments = event->arguments;
  const char *label = member_text(arguments, "label");
  return (TraceRecord){.kind = kind,
                       .activity = find_name(member_text(arguments, "activity"), activity_name, ACTIVITY_COUNT),
                       .memory = find_name(member_text(arguments, "memory"), memory_name, MEMORY_COUNT),
                       .traffic = find_name(member_text(arguments, "traffic"), traffic_name, TRAFFIC_COUNT),
                       .process = event->process,
                       .thread = (guint32)json_object_get_uint64(event->track),
                       .id = member_count(arguments, "id"),
                       .name = intern_text(event->name),
                       .label = *label ? intern_text(label) : NULL,
                       .bytes = member_count(arguments, "bytes"),
                       .begin = event->begin,
                       .end = event->end};
}

static void import_call(RiffleImport *import, const StoredEvent *event) {
  json_object *arguments = event->arguments;
  TraceRecord call = record_of(event, RECORD_CALL);
  call.status = status_of(arguments);
  call.blocking = member_is_true(arguments, "blocking");
  call.enqueued = member_is_true(arguments, "enqueued") || (!call.status && g_str_has_prefix(call.name, "clEnqueue"));
  call.queue = (guint32)member_count(arguments, "queue");
  call.device = (guint32)member_count(arguments, "device");
  if (!call.device)
    call.device = GPOINTER_TO_UINT(g_hash_table_lookup(import->queue_devices, GUINT_TO_POINTER(call.queue)));
  call.flags = member_count(arguments, "flags");
  call.buffer = member_count(arguments, "buffer");
  call.other_buffer = member_count(arguments, "other_buffer");
  call.host_address = member_count(arguments, "host_address");
  call.wait_count = MIN(member_count(arguments, "wait_count"), TRACE_LONGEST_WAIT_LIST);
  for (gsize i = 0; i < TRACE_MOST_WAITS && (i == 0 || call.waits[i - 1]); i++)
    call.waits[i] = json_object_get_uint64(member_element(arguments, "waits", i));
  sink_record(import->sink, &call);
  if (call.enqueued) {
    TraceRecord *copy = g_memdup2(&call, sizeof call);
    g_hash_table_replace(import->open_calls, &copy->id, copy);
  }
}

static void import_command(RiffleImport *import, const StoredEvent *event) {
  json_object *arguments = event->arguments;
  guint64 id = member_count(arguments, "id");
  const TraceRecord *call = g_hash_table_lookup(import->open_calls, &id);
  if (!call)
    return;
  guint64 stamps[STAMP_COUNT];
  for (gsize i = 0; i < STAMP_COUNT; i++) {
    const char *stamp = json_object_get_string(member_element(arguments, "stamps", i));
    stamps[i] = stamp ? g_ascii_strtoull(stamp, NULL, 10) : 0;
  }
  TraceEvent command = {call, NULL, event->begin, event->begin, event->begin, event->end};
  member_time(arguments, "queued", &command.queued);
  member_time(arguments, "submitted", &command.submitted);
  sink_command(import->sink, command, status_of(arguments), stamps);
  g_hash_table_remove(import->open_calls, &id);
}

gboolean riffle_import_slice(RiffleImport *import, const StoredEvent *event) {
  if (!*member_text(event->arguments, "activity"))
    return import->saw_header;
  if (g_str_equal(event->category, "call")) {
    import_call(import, event);
  } else if (g_str_equal(event->category, "command")) {
    import_command(import, event);
  } else {
    TraceRecord record = record_of(event, g_str_equal(event->category, "phase") ? RECORD_PHASE : RECORD_WORK);
    sink_record(import->sink, &record);
  }
  return TRUE;
}

#include "trace/import/stored-event.h"

#include "trace/import/members.h"

/* A name from a later release reads as the first of its kind, which means "unknown". */
static guint find_name(const char *name, const char *(*name_of)(guint), guint count) {
  for (guint i = 1; i < count && *name; i++) {
    const char *known = name_of(i);
    if (*name == *known && g_str_equal(name, known))
      return i;
  }
  return 0;
}

static void read_command(TraceRecord *command, const JsonValue *arguments) {
  command->queued = command->submitted = command->begin;
  member_time(arguments, "queued", &command->queued);
  member_time(arguments, "submitted", &command->submitted);
  value_counts(member_find(arguments, "stamps"), command->stamps, STAMP_COUNT);
}

static void read_chunk(TraceRecord *record, const JsonValue *arguments) {
  guint32 load = (guint32)member_count_up_to(arguments, "load", G_MAXUINT32);
  guint64 records = load ? member_count_up_to(arguments, "records", CHUNK_TAG_MAX_RECORDS) : 0;
  if (records == 0)
    return;
  record->chunk = (ChunkTag){.first_record = member_count_up_to(arguments, "first_record", G_MAXINT64),
                             .records = records,
                             .buffer = member_count_up_to(arguments, "chunk_buffer", G_MAXUINT16),
                             .number = (guint32)member_count_up_to(arguments, "chunk", G_MAXUINT32),
                             .load = load};
  record->device = (guint32)member_count(arguments, "device");
}

static void read_work(TraceRecord *record, const JsonValue *arguments) {
  record->activity = find_name(member_text(arguments, "activity"), activity_name, ACTIVITY_COUNT);
  record->label = member_known_name(arguments, "label");
  record->bytes = member_count(arguments, "bytes");
  read_chunk(record, arguments);
}

/* OpenCL 1.1's two barriers give no event, and so no command. A command buffer's is not recorded. */
static gboolean makes_command(const char *name) {
  return g_str_has_prefix(name, "clEnqueue") && !g_str_equal(name, "clEnqueueBarrier") &&
         !g_str_equal(name, "clEnqueueWaitForEvents") && !g_str_equal(name, "clEnqueueCommandBufferKHR");
}

static void read_call(TraceRecord *call, const JsonValue *arguments) {
  call->memory = find_name(member_text(arguments, "memory"), memory_name, MEMORY_COUNT);
  call->traffic = find_name(member_text(arguments, "traffic"), traffic_name, TRAFFIC_COUNT);
  call->blocking = member_is_true(arguments, "blocking");
  call->unreturned = member_is_true(arguments, "unreturned");
  gboolean has_succeeded = !call->status && !call->unreturned;
  call->enqueued = member_is_true(arguments, "enqueued") || (has_succeeded && makes_command(call->name));
  call->queue = (guint32)member_count(arguments, "queue");
  call->device = (guint32)member_count(arguments, "device");
  call->flags = member_count(arguments, "flags");
  call->buffer = member_count(arguments, "buffer");
  call->other_buffer = call->activity == ACTIVITY_COPY ? member_count(arguments, "other_buffer") : 0;
  call->host_address = member_count(arguments, "host_address");
  member_time(arguments, "processor_time", &call->processor_time);
  member_time(arguments, "pause_processor_time", &call->pause_processor_time);
  guint64 wait_count = member_count(arguments, "wait_count");
  call->wait_count = MIN(wait_count, TRACE_LONGEST_WAIT_LIST);
  value_counts(member_find(arguments, "waits"), call->waits, TRACE_MAX_WAITS);
  call->offset = member_count(arguments, "offset");
  call->stack = (guint32)member_count_up_to(arguments, "stack", G_MAXUINT32);
  if (call->activity == ACTIVITY_KERNEL)
    call->launch = (guint32)member_count_up_to(arguments, "launch", G_MAXUINT32);
  else if (call->activity == ACTIVITY_BUILD)
    call->log = (guint32)member_count_up_to(arguments, "log", G_MAXUINT32);
  else
    call->row_bytes = (guint32)member_count_up_to(arguments, "row_bytes", G_MAXUINT32);
}

static gboolean find_kind(const char *category, RecordKind *kind) {
  static const struct {
    const char *category;
    RecordKind kind;
  } kinds[] = {{.category = "call", .kind = RECORD_CALL},
               {.category = "command", .kind = RECORD_COMMAND},
               {.category = "work", .kind = RECORD_WORK},
               {.category = "phase", .kind = RECORD_PHASE}};
  for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
    if (g_str_equal(category, kinds[i].category)) {
      *kind = kinds[i].kind;
      return TRUE;
    }
  }
  return FALSE;
}

static StoredType read_slice(StoredEvent *event, const JsonValue *object, const JsonValue *arguments) {
  TraceRecord *record = &event->record;
  gint64 duration = 0;
  if (!member_time(object, "ts", &record->begin) || !member_time(object, "dur", &duration) || duration < 0)
    return STORED_BROKEN_SLICE;
  record->end = record->begin + duration;
  const JsonValue *id = member_find(arguments, "id");
  event->has_id = id && id->type != JSON_NULL;
  record->id = value_count(id);

  RecordKind kind = RECORD_CALL;
  if (!find_kind(member_text(object, "cat"), &kind))
    return STORED_OTHER_SLICE;
  record->kind = kind;
  record->status = value_integer(member_find(arguments, "status"));
  record->content = member_count(arguments, "content");
  if (kind == RECORD_COMMAND)
    read_command(record, arguments);
  else
    read_work(record, arguments);
  if (kind == RECORD_CALL)
    read_call(record, arguments);
  return STORED_RECORD;
}

static StoredEvent read_core_wait(const JsonValue *object) {
  TraceRecord sample = {
      .kind = RECORD_CORE_WAIT, .name = CORE_WAIT_NAME, .process = (guint32)member_count(object, "pid")};
  gboolean is_sound = member_time(object, "ts", &sample.begin) &&
                      member_time(member_find(object, "args"), "microseconds", &sample.core_wait);
  sample.end = sample.begin;
  return (StoredEvent){.type = is_sound ? STORED_RECORD : STORED_IGNORED, .record = sample};
}

StoredEvent stored_event_from_json(const JsonValue *object) {
  StoredEvent event = {.type = STORED_IGNORED};
  const JsonValue *phase = member_find(object, "ph");
  int type = phase && phase->type == JSON_STRING && phase->length == 1 ? (guchar)*phase->text : 0;
  if (type == 'C' && g_str_equal(member_text(object, "name"), CORE_WAIT_NAME))
    return read_core_wait(object);
  gboolean is_slice = type == 'X';
  if (!is_slice && type != 'M')
    return event;
  const JsonValue *track = member_find(object, "tid"), *arguments = member_find(object, "args");
  event.record.name = member_name(object, "name");
  event.record.process = (guint32)member_count(object, "pid");
  guint64 thread = 0;
  if (value_find_count(track, &thread))
    event.record.thread = (guint32)thread;
  else
    event.odd_track = value_name(track);
  event.type = is_slice ? read_slice(&event, object, arguments) : STORED_METADATA;
  if (!is_slice) {
    event.given_name = member_name(arguments, "name");
    event.arguments = arguments;
  }
  return event;
}

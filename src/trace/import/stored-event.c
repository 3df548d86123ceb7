#include "trace/import/stored-event.h"

#include <math.h>

/* Room for a clock that counts from 1970, and for sums of two times. */
#define LARGEST_MICROSECONDS 2e15

static const char *member_text(json_object *object, const char *key) {
  json_object *member = json_object_object_get(object, key);
  return json_object_is_type(member, json_type_string) ? json_object_get_string(member) : "";
}

static guint64 member_count(json_object *object, const char *key) {
  return json_object_get_uint64(json_object_object_get(object, key));
}

static gboolean member_is_true(json_object *object, const char *key) {
  return json_object_get_boolean(json_object_object_get(object, key));
}

/* From microseconds. FALSE where the member is no number, or is out of any clock's range. */
static gboolean member_time(json_object *object, const char *key, gint64 *nanoseconds) {
  json_object *member = json_object_object_get(object, key);
  gboolean is_number = json_object_is_type(member, json_type_double) || json_object_is_type(member, json_type_int);
  if (!is_number || !(fabs(json_object_get_double(member)) <= LARGEST_MICROSECONDS))
    return FALSE;
  *nanoseconds = llround(json_object_get_double(member) * 1000);
  return TRUE;
}

static json_object *element(json_object *array, gsize index) {
  return json_object_is_type(array, json_type_array) ? json_object_array_get_idx(array, index) : NULL;
}

static const char *intern(const char *text) {
  g_autofree char *mended = g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
  return g_intern_string(mended ? mended : text);
}

static const char *intern_unless_empty(const char *text) {
  return *text ? intern(text) : NULL;
}

/* A name from a later release reads as the first of its kind, which means "unknown". */
static guint find_name(const char *name, const char *(*name_of)(guint), guint count) {
  for (guint i = 1; i < count && *name; i++) {
    if (g_str_equal(name, name_of(i)))
      return i;
  }
  return 0;
}

static void read_metadata(StoredEvent *event, json_object *arguments) {
  event->given_name = intern(member_text(arguments, "name"));
  event->program = intern_unless_empty(member_text(arguments, "program"));
  event->program_is_name = member_is_true(arguments, "program_is_name");
  member_time(arguments, "program_ended", &event->record.end);
  event->format = member_count(arguments, "format");
  event->dropped_records = member_count(arguments, "dropped_records");
  event->record.device = (guint32)member_count(arguments, "device");
  event->record.queue = (guint32)member_count(arguments, "queue");
  event->record.flags = member_count(arguments, "flags") | (guint64)member_is_true(arguments, "shares_host_memory");
}

static void read_command(TraceRecord *command, json_object *arguments) {
  command->queued = command->submitted = command->begin;
  member_time(arguments, "queued", &command->queued);
  member_time(arguments, "submitted", &command->submitted);
  json_object *stamps = json_object_object_get(arguments, "stamps");
  for (gsize i = 0; i < STAMP_COUNT; i++)
    command->stamps[i] = json_object_get_uint64(element(stamps, i));
}

static void read_work(TraceRecord *record, json_object *arguments) {
  record->activity = find_name(member_text(arguments, "activity"), activity_name, ACTIVITY_COUNT);
  record->label = intern_unless_empty(member_text(arguments, "label"));
  record->bytes = member_count(arguments, "bytes");
}

/* OpenCL 1.1's two barriers give no event, and so no command. A command buffer's is not recorded. */
static gboolean makes_command(const char *name) {
  return g_str_has_prefix(name, "clEnqueue") && !g_str_equal(name, "clEnqueueBarrier") &&
         !g_str_equal(name, "clEnqueueWaitForEvents") && !g_str_equal(name, "clEnqueueCommandBufferKHR");
}

static void read_call(TraceRecord *call, json_object *arguments) {
  call->memory = find_name(member_text(arguments, "memory"), memory_name, MEMORY_COUNT);
  call->traffic = find_name(member_text(arguments, "traffic"), traffic_name, TRAFFIC_COUNT);
  call->blocking = member_is_true(arguments, "blocking");
  call->enqueued = (!call->status && makes_command(call->name)) || member_is_true(arguments, "enqueued");
  call->queue = (guint32)member_count(arguments, "queue");
  call->device = (guint32)member_count(arguments, "device");
  call->flags = member_count(arguments, "flags");
  call->buffer = member_count(arguments, "buffer");
  call->other_buffer = call->activity == ACTIVITY_COPY ? member_count(arguments, "other_buffer") : 0;
  call->host_address = member_count(arguments, "host_address");
  member_time(arguments, "processor_time", &call->processor_time);
  guint64 wait_count = member_count(arguments, "wait_count");
  call->wait_count = MIN(wait_count, TRACE_LONGEST_WAIT_LIST);
  json_object *waits = json_object_object_get(arguments, "waits");
  for (gsize i = 0; waits && i < TRACE_MAX_WAITS; i++)
    call->waits[i] = json_object_get_uint64(element(waits, i));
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

static StoredType read_slice(StoredEvent *event, json_object *object, json_object *arguments) {
  TraceRecord *record = &event->record;
  gint64 duration = 0;
  if (!member_time(object, "ts", &record->begin) || !member_time(object, "dur", &duration) || duration < 0)
    return STORED_BROKEN_SLICE;
  record->end = record->begin + duration;
  json_object *id = json_object_object_get(arguments, "id");
  event->has_id = id != NULL;
  record->id = json_object_get_uint64(id);

  RecordKind kind = RECORD_CALL;
  if (!find_kind(member_text(object, "cat"), &kind))
    return STORED_OTHER_SLICE;
  record->kind = kind;
  record->status = json_object_get_int(json_object_object_get(arguments, "status"));
  if (kind == RECORD_COMMAND)
    read_command(record, arguments);
  else
    read_work(record, arguments);
  if (kind == RECORD_CALL)
    read_call(record, arguments);
  return STORED_RECORD;
}

static StoredEvent read_core_wait(json_object *object) {
  TraceRecord sample = {
      .kind = RECORD_CORE_WAIT, .name = CORE_WAIT_NAME, .process = (guint32)member_count(object, "pid")};
  gboolean is_sound = member_time(object, "ts", &sample.begin) &&
                      member_time(json_object_object_get(object, "args"), "microseconds", &sample.core_wait);
  sample.end = sample.begin;
  return (StoredEvent){.type = is_sound ? STORED_RECORD : STORED_IGNORED, .record = sample};
}

StoredEvent stored_event_from_json(json_object *object) {
  StoredEvent event = {.type = STORED_IGNORED};
  const char *type = member_text(object, "ph");
  if (g_str_equal(type, "C") && g_str_equal(member_text(object, "name"), CORE_WAIT_NAME))
    return read_core_wait(object);
  gboolean is_slice = g_str_equal(type, "X");
  if (!is_slice && !g_str_equal(type, "M"))
    return event;
  json_object *track = json_object_object_get(object, "tid"), *arguments = json_object_object_get(object, "args");
  event.record.name = intern(member_text(object, "name"));
  event.record.process = (guint32)member_count(object, "pid");
  if (track && (!json_object_is_type(track, json_type_int) || json_object_get_int(track) < 0))
    event.odd_track = intern(json_object_get_string(track));
  else
    event.record.thread = (guint32)json_object_get_uint64(track);
  event.type = is_slice ? read_slice(&event, object, arguments) : STORED_METADATA;
  if (!is_slice)
    read_metadata(&event, arguments);
  return event;
}

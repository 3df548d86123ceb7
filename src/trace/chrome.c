#include "trace/chrome.h"

#include "support/json.h"
#include "trace/reader.h"

/* Tracks that are no thread take ids above Linux's highest thread id. */
#define PHASE_TRACK (1U << 23)

typedef struct {
  gint64 end;
} Track;

typedef struct {
  FILE *stream;
  gint64 origin;
  GHashTable *tracks; /* tid -> Track */
} Writer;

static guint32 queue_track(guint32 queue) {
  return PHASE_TRACK + queue;
}

static void set_microseconds(json_object *object, const char *key, gint64 nanoseconds) {
  char text[32];
  gint64 magnitude = ABS(nanoseconds);
  g_snprintf(text, sizeof text, "%s%" G_GINT64_FORMAT ".%03d", nanoseconds < 0 ? "-" : "", magnitude / 1000,
             (int)(magnitude % 1000));
  json_set(object, key, json_object_new_double_s((double)nanoseconds / 1000, text));
}

static json_object *event_new(const char *type, const char *name, guint32 process, guint32 track) {
  json_object *event = json_object_new_object();
  json_set_text(event, "ph", type);
  json_set_text(event, "name", name);
  json_set_count(event, "pid", process);
  json_set_count(event, "tid", track);
  return event;
}

static void write_event(Writer *writer, json_object *event) {
  fputs(",\n", writer->stream);
  json_print_compact(event, writer->stream);
}

/* Names a track the first time that it is seen. */
static Track *open_track(Writer *writer, const TraceRecord *record, guint32 id, const char *name) {
  Track *track = g_hash_table_lookup(writer->tracks, GUINT_TO_POINTER(id));
  if (track)
    return track;
  track = g_new0(Track, 1);
  g_hash_table_insert(writer->tracks, GUINT_TO_POINTER(id), track);
  g_autoptr(json_object) event = event_new("M", "thread_name", record->process, id);
  json_object *arguments = json_add_object(event, "args");
  json_set_text(arguments, "name", name);
  if (record->kind == RECORD_QUEUE) {
    json_set_count(arguments, "queue", record->queue);
    json_set_count(arguments, "device", record->device);
  }
  write_event(writer, event);
  return track;
}

static void write_device(Writer *writer, const TraceRecord *record) {
  g_autoptr(json_object) process = event_new("M", "process_name", record->process, 0);
  json_set_text(json_add_object(process, "args"), "name", "riffle");
  write_event(writer, process);
  g_autoptr(json_object) event = event_new("M", "riffle_device", record->process, 0);
  json_object *arguments = json_add_object(event, "args");
  json_set_count(arguments, "device", record->device);
  json_set_text(arguments, "name", record->name);
  json_set_boolean(arguments, "shares_host_memory", record->flags != 0);
  write_event(writer, event);
}

static void set_if_known(json_object *arguments, const char *key, guint64 value) {
  if (value)
    json_set_count(arguments, key, value);
}

static void describe_call(json_object *arguments, const TraceRecord *call) {
  set_if_known(arguments, "queue", call->queue);
  set_if_known(arguments, "flags", call->flags);
  set_if_known(arguments, "buffer", call->buffer);
  set_if_known(arguments, "host_address", call->host_address);
  json_set_boolean(arguments, "blocking", call->blocking);
  json_object *waits = call->waits[0] ? json_add_array(arguments, "waits") : NULL;
  for (gsize i = 0; i < TRACE_MOST_WAITS && call->waits[i]; i++)
    json_object_array_add(waits, json_object_new_uint64(call->waits[i]));
}

static void describe_command(json_object *arguments, const TraceEvent *event) {
  set_microseconds(arguments, "queued", event->queued);
  set_microseconds(arguments, "submitted", event->submitted);
  /* As text: JavaScript's numbers cannot hold nanoseconds since 1970. */
  json_object *stamps = json_add_array(arguments, "stamps");
  for (gsize i = 0; i < STAMP_COUNT; i++) {
    g_autofree char *stamp = g_strdup_printf("%" G_GUINT64_FORMAT, event->completion->stamps[i]);
    json_object_array_add(stamps, json_new_text(stamp));
  }
}

static void describe(json_object *arguments, const TraceEvent *event) {
  const TraceRecord *record = event->record;
  set_if_known(arguments, "id", record->id);
  json_set_text(arguments, "activity", activity_name(record->activity));
  if (record->label)
    json_set_text(arguments, "label", record->label);
  set_if_known(arguments, "bytes", record->bytes);
  if (record->memory)
    json_set_text(arguments, "memory", memory_name(record->memory));
  if (record->traffic)
    json_set_text(arguments, "traffic", traffic_name(record->traffic));
  if (record->kind == RECORD_CALL)
    json_set_integer(arguments, "status", (event->completion ? event->completion : record)->status);
  if (event->completion)
    describe_command(arguments, event);
  else if (record->kind == RECORD_CALL)
    describe_call(arguments, record);
}

/* Returns where the slice begins: never inside its predecessor, since slices on one track must nest. */
static gint64 write_slice(Writer *writer, const TraceEvent *event, const char *category, guint32 id, const char *name) {
  Track *track = open_track(writer, event->record, id, name);
  gint64 begin = MAX(event->begin, track->end);
  track->end = MAX(event->end, begin);
  g_autoptr(json_object) slice = event_new("X", event->record->name, event->record->process, id);
  json_set_text(slice, "cat", category);
  set_microseconds(slice, "ts", begin);
  set_microseconds(slice, "dur", track->end - begin);
  describe(json_add_object(slice, "args"), event);
  write_event(writer, slice);
  return begin;
}

static void write_flow_end(Writer *writer, const TraceRecord *call, gboolean arrives, guint32 track, gint64 time) {
  g_autoptr(json_object) flow = event_new(arrives ? "f" : "s", "enqueue", call->process, track);
  json_set_text(flow, "cat", "flow");
  json_set_count(flow, "id", call->id);
  set_microseconds(flow, "ts", time);
  if (arrives)
    json_set_text(flow, "bp", "e");
  write_event(writer, flow);
}

static void write_command(Writer *writer, const TraceEvent *event) {
  const TraceRecord *call = event->record;
  gint64 begin = write_slice(writer, event, "command", queue_track(call->queue), "Queue");
  write_flow_end(writer, call, FALSE, call->thread, call->begin - writer->origin);
  write_flow_end(writer, call, TRUE, queue_track(call->queue), begin);
}

static void on_event(const TraceEvent *event, gpointer data) {
  Writer *writer = data;
  const TraceRecord *record = event->record;
  if (event->completion)
    write_command(writer, event);
  else if (record->kind == RECORD_DEVICE)
    write_device(writer, record);
  else if (record->kind == RECORD_QUEUE)
    open_track(writer, record, queue_track(record->queue), record->name);
  else if (record->kind == RECORD_PHASE)
    write_slice(writer, event, "phase", PHASE_TRACK, "Phases");
  else
    write_slice(writer, event, record->kind == RECORD_CALL ? "call" : "work", record->thread, "Host");
}

void trace_write_chrome(Trace *trace, FILE *stream) {
  g_autoptr(json_object) header = event_new("M", "riffle_trace", 0, 0);
  json_object *arguments = json_add_object(header, "args");
  json_set_integer(arguments, "format", TRACE_FORMAT);
  json_set_count(arguments, "dropped_records", trace_get_dropped(trace));
  fputs("[\n", stream);
  json_print_compact(header, stream);

  g_autoptr(GHashTable) tracks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(TraceReader) reader = trace_reader_new(trace);
  Writer writer = {stream, trace_get_origin(trace), tracks};
  gboolean more = TRUE;
  while (more && !ferror(stream))
    more = trace_reader_step(reader, on_event, &writer);
  fputs("\n]\n", stream);
}

#include "trace/chrome.h"

#include "support/json.h"
#include "trace/held-memory.h"
#include "trace/reader.h"

/* Tracks that are not threads take ids above Linux's highest thread id. */
#define PHASE_TRACK (1U << 23)
/* The further tracks of an out-of-order queue are this far apart. */
#define ROW_TRACKS (1U << 24)
#define MAX_ROWS 64
#define TRACKS_BETWEEN_SWEEPS 16384

typedef struct {
  guint32 id;
  const char *name;
  gboolean out_of_order;
  gint64 end;
  gboolean is_idle; /* since the last sweep */
} Track;

typedef struct {
  GHashTable *tracks; /* tid -> Track */
  HeldMemory *held;
} Process;

struct ChromeWriter {
  Trace *trace; /* kept alive by the reader */
  TraceReader *reader;
  FILE *stream;
  guint new_tracks;      /* since the last sweep */
  GHashTable *processes; /* pid -> Process */
};

static Process *process_of(ChromeWriter *writer, guint32 id) {
  Process *process = g_hash_table_lookup(writer->processes, GUINT_TO_POINTER(id));
  if (!process) {
    process = g_new0(Process, 1);
    process->tracks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    process->held = held_memory_new();
    g_hash_table_insert(writer->processes, GUINT_TO_POINTER(id), process);
  }
  return process;
}

static void process_free(gpointer data) {
  Process *process = data;
  g_hash_table_unref(process->tracks);
  held_memory_free(process->held);
  g_free(process);
}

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

static void set_if_known(json_object *arguments, const char *key, guint64 value) {
  if (value)
    json_set_count(arguments, key, value);
}

static json_object *event_new(const char *type, const char *name, guint32 process, guint32 track) {
  json_object *event = json_object_new_object();
  json_set_text(event, "ph", type);
  json_set_text(event, "name", name);
  json_set_count(event, "pid", process);
  json_set_count(event, "tid", track);
  return event;
}

static void write_event(ChromeWriter *writer, json_object *event) {
  fputs(",\n", writer->stream);
  json_print_compact(event, writer->stream);
}

/* Names a track the first time that it is seen. */
static Track *open_track(ChromeWriter *writer, const TraceRecord *record, guint32 id, const char *name) {
  GHashTable *tracks = process_of(writer, record->process)->tracks;
  Track *track = g_hash_table_lookup(tracks, GUINT_TO_POINTER(id));
  if (track) {
    track->is_idle = FALSE;
    return track;
  }
  writer->new_tracks++;
  track = g_new(Track, 1);
  *track = (Track){.id = id,
                   .name = name,
                   .out_of_order = record->kind == RECORD_QUEUE && (record->flags & TRACE_QUEUE_OUT_OF_ORDER)};
  g_hash_table_insert(tracks, GUINT_TO_POINTER(id), track);
  g_autoptr(json_object) event = event_new("M", "thread_name", record->process, id);
  json_object *arguments = json_add_object(event, "args");
  json_set_text(arguments, "name", name);
  if (record->kind == RECORD_QUEUE) {
    json_set_count(arguments, "queue", record->queue);
    json_set_count(arguments, "device", record->device);
    set_if_known(arguments, "flags", record->flags);
  }
  write_event(writer, event);
  return track;
}

static void name_process(ChromeWriter *writer, guint32 process, const char *name) {
  g_autoptr(json_object) event = event_new("M", "process_name", process, 0);
  json_set_text(json_add_object(event, "args"), "name", name);
  write_event(writer, event);
}

static void write_device(ChromeWriter *writer, const TraceRecord *record) {
  if (!trace_get_program(writer->trace))
    name_process(writer, record->process, "riffle");
  g_autoptr(json_object) event = event_new("M", "riffle_device", record->process, 0);
  json_object *arguments = json_add_object(event, "args");
  json_set_count(arguments, "device", record->device);
  json_set_text(arguments, "name", record->name);
  json_set_boolean(arguments, "shares_host_memory", record->flags != 0);
  write_event(writer, event);
}

static void describe_call(json_object *arguments, const TraceRecord *call) {
  set_if_known(arguments, "device", call->device);
  set_if_known(arguments, "queue", call->queue);
  set_if_known(arguments, "flags", call->flags);
  set_if_known(arguments, "buffer", call->buffer);
  set_if_known(arguments, "other_buffer", call->other_buffer);
  set_if_known(arguments, "host_address", call->host_address);
  PointerClass class = record_get_pointer_class(call);
  if (class)
    json_set_text(arguments, "host_pointer", pointer_class_name(class));
  json_set_boolean(arguments, "blocking", call->blocking != 0);
  if (call->enqueued)
    json_set_boolean(arguments, "enqueued", TRUE);
  if (call->processor_time)
    set_microseconds(arguments, "processor_time", call->processor_time);
  set_if_known(arguments, "wait_count", call->wait_count);
  json_object *waits = call->waits[0] ? json_add_array(arguments, "waits") : NULL;
  for (gsize i = 0; i < TRACE_MAX_WAITS && call->waits[i]; i++)
    json_object_array_add(waits, json_object_new_uint64(call->waits[i]));
}

static void describe_command(json_object *arguments, const TraceRecord *command) {
  set_microseconds(arguments, "queued", command->queued);
  set_microseconds(arguments, "submitted", command->submitted);
  /* As text: JavaScript's numbers cannot hold nanoseconds since 1970. */
  json_object *stamps = json_add_array(arguments, "stamps");
  for (gsize i = 0; i < STAMP_COUNT; i++) {
    g_autofree char *stamp = g_strdup_printf("%" G_GUINT64_FORMAT, command->stamps[i]);
    json_object_array_add(stamps, json_new_text(stamp));
  }
}

static void describe(json_object *arguments, const TraceRecord *record) {
  set_if_known(arguments, "id", record->id);
  json_set_text(arguments, "activity", activity_name(record->activity));
  if (record->label)
    json_set_text(arguments, "label", record->label);
  set_if_known(arguments, "bytes", record->bytes);
  if (record->memory)
    json_set_text(arguments, "memory", memory_name(record->memory));
  if (record->traffic)
    json_set_text(arguments, "traffic", traffic_name(record->traffic));
  if (record->kind == RECORD_CALL || record->kind == RECORD_COMMAND)
    json_set_integer(arguments, "status", record->status);
  if (record->kind == RECORD_COMMAND)
    describe_command(arguments, record);
  else if (record->kind == RECORD_CALL)
    describe_call(arguments, record);
}

/* Returns where the slice begins: never inside its predecessor, since slices on one track must nest. */
static gint64 write_slice(ChromeWriter *writer, const TraceRecord *event, const char *category, Track *track) {
  gint64 begin = MAX(event->begin, track->end);
  track->end = MAX(event->end, begin);
  g_autoptr(json_object) slice = event_new("X", event->name, event->process, track->id);
  json_set_text(slice, "cat", category);
  set_microseconds(slice, "ts", begin);
  set_microseconds(slice, "dur", track->end - begin);
  describe(json_add_object(slice, "args"), event);
  write_event(writer, slice);
  return begin;
}

static void write_flow_end(ChromeWriter *writer, const TraceRecord *command, gboolean arrives, guint32 track,
                           gint64 time) {
  g_autoptr(json_object) flow = event_new(arrives ? "f" : "s", "enqueue", command->process, track);
  json_set_text(flow, "cat", "flow");
  json_set_count(flow, "id", command->id);
  set_microseconds(flow, "ts", time);
  if (arrives)
    json_set_text(flow, "bp", "e");
  write_event(writer, flow);
}

/* Commands of an out-of-order queue run side by side, so it takes as many tracks as it needs. */
static Track *command_track(ChromeWriter *writer, const TraceRecord *command) {
  const Track *first = open_track(writer, command, queue_track(command->queue), "Queue");
  for (guint32 row = 0;; row++) {
    Track *track = open_track(writer, command, first->id + row * ROW_TRACKS, first->name);
    if (!first->out_of_order || track->end <= command->begin || row == MAX_ROWS - 1)
      return track;
  }
}

static void write_command(ChromeWriter *writer, const TraceRecord *command) {
  /* A file describes a command only by its call, so one whose call was dropped is left out. */
  if (!command->call_distance)
    return;
  Track *track = command_track(writer, command);
  gint64 begin = write_slice(writer, command, "command", track);
  write_flow_end(writer, command, FALSE, command->thread, command->called);
  write_flow_end(writer, command, TRUE, track->id, begin);
}

/* Follows an allocation or a release with the bytes that its process now holds. */
static void write_counter(ChromeWriter *writer, const TraceRecord *call) {
  HeldMemory *held = process_of(writer, call->process)->held;
  Pool pool = POOL_DEVICE;
  if (!held_memory_count(held, call, &pool))
    return;
  const char *name = pool == POOL_PINNED ? "Pinned memory" : "Device memory";
  g_autoptr(json_object) counter = event_new("C", name, call->process, 0);
  set_microseconds(counter, "ts", call->end);
  json_set_count(json_add_object(counter, "args"), "bytes", held->bytes[pool]);
  write_event(writer, counter);
}

static void write_core_wait(ChromeWriter *writer, const TraceRecord *sample) {
  g_autoptr(json_object) counter = event_new("C", CORE_WAIT_NAME, sample->process, 0);
  set_microseconds(counter, "ts", sample->begin);
  set_microseconds(json_add_object(counter, "args"), "microseconds", sample->core_wait);
  write_event(writer, counter);
}

static void write_host_event(ChromeWriter *writer, const TraceRecord *record) {
  gboolean is_call = record->kind == RECORD_CALL;
  write_slice(writer, record, is_call ? "call" : "work", open_track(writer, record, record->thread, "Host"));
  if (is_call)
    write_counter(writer, record);
}

static gboolean sweep_track(gpointer id, gpointer value, gpointer unused) {
  Track *track = value;
  gboolean was_idle = track->is_idle;
  track->is_idle = TRUE;
  return was_idle;
}

/* A captured program may start threads, queues and processes without end, so those long idle are forgotten. */
static gboolean sweep_process(gpointer id, gpointer value, gpointer unused) {
  const Process *process = value;
  g_hash_table_foreach_remove(process->tracks, sweep_track, NULL);
  return g_hash_table_size(process->tracks) == 0;
}

static void write_record(const TraceRecord *record, gpointer data) {
  ChromeWriter *writer = data;
  if (writer->new_tracks >= TRACKS_BETWEEN_SWEEPS) {
    g_hash_table_foreach_remove(writer->processes, sweep_process, NULL);
    writer->new_tracks = 0;
  }
  if (record->kind == RECORD_COMMAND)
    write_command(writer, record);
  else if (record->kind == RECORD_PROCESS)
    name_process(writer, record->process, record->name);
  else if (record->kind == RECORD_DEVICE)
    write_device(writer, record);
  else if (record->kind == RECORD_QUEUE)
    open_track(writer, record, queue_track(record->queue), record->name);
  else if (record->kind == RECORD_CORE_WAIT)
    write_core_wait(writer, record);
  else if (record->kind == RECORD_PHASE)
    write_slice(writer, record, "phase", open_track(writer, record, PHASE_TRACK, "Phases"));
  else
    write_host_event(writer, record);
}

ChromeWriter *chrome_writer_new(Trace *trace, FILE *stream) {
  ChromeWriter *writer = g_new(ChromeWriter, 1);
  *writer = (ChromeWriter){.trace = trace,
                           .reader = trace_reader_new(trace),
                           .stream = stream,
                           .processes = g_hash_table_new_full(NULL, NULL, NULL, process_free)};
  TraceFacts facts = trace_get_facts(trace);
  g_autoptr(json_object) header = event_new("M", "riffle_trace", 0, 0);
  json_object *arguments = json_add_object(header, "args");
  json_set_integer(arguments, "format", TRACE_FORMAT);
  /* Readers take the difference between this count and that of the last event for records lost within the run. */
  json_set_count(arguments, "dropped_records", facts.dropped_records - facts.lost_records);
  json_set_text(arguments, "producer", facts.program ? "layer" : "engine");
  if (facts.program) {
    json_set_text(arguments, "program", facts.program);
    json_set_boolean(arguments, "program_is_name", TRUE);
  }
  fputs("[\n", stream);
  json_print_compact(header, stream);
  return writer;
}

gboolean chrome_writer_step(ChromeWriter *writer) {
  if (ferror(writer->stream))
    return FALSE;
  return trace_reader_step(writer->reader, write_record, writer);
}

void chrome_writer_finish(ChromeWriter *writer) {
  if (!ferror(writer->stream))
    trace_reader_catch_up(writer->reader, write_record, writer);
  guint64 dropped = trace_reader_get_missed(writer->reader) + trace_get_dropped_elsewhere(writer->trace);
  gint64 program_ended = trace_get_facts(writer->trace).end;
  g_autoptr(json_object) end = event_new("M", "riffle_end", 0, 0);
  json_object *arguments = json_add_object(end, "args");
  json_set_count(arguments, "dropped_records", dropped);
  if (program_ended)
    set_microseconds(arguments, "program_ended", program_ended);
  write_event(writer, end);
  fputs("\n]\n", writer->stream);
  g_hash_table_unref(writer->processes);
  trace_reader_free(writer->reader);
  g_free(writer);
}

void trace_write_chrome(Trace *trace, FILE *stream) {
  chrome_writer_finish(chrome_writer_new(trace, stream));
}

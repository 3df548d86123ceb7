#include "trace/chrome.h"

#include "io/gzip-stream.h"
#include "io/output.h"
#include "support/units.h"
#include "trace/chrome-arguments.h"
#include "trace/held-memory.h"
#include "trace/json-text.h"
#include "trace/reader.h"

#include <string.h>

/* Tracks that are not threads take ids above Linux's highest thread id. */
#define PHASE_TRACK (1U << 23)
/* The further tracks of an out-of-order queue are this far apart. */
#define ROW_TRACKS (1U << 24)
#define MAX_ROWS 64
#define TRACKS_BETWEEN_SWEEPS 16384
/* Text goes to the stream in pieces of about this size, each of which ends with an event. */
#define PIECE_BYTES (256 * KIB)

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
  GzipStream *gzip; /* NULL where the text is written as it is */
  GString *json;    /* the events that have not yet gone to the stream */
  /* The entries of the side tables that have been written, by index. A stack has the text of its site, or NULL. */
  GHashTable *stacks, *launches, *logs;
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

static void pass_on_text(ChromeWriter *writer) {
  if (writer->gzip)
    gzip_stream_write(writer->gzip, writer->json->str, (guint)writer->json->len);
  else
    fwrite(writer->json->str, 1, writer->json->len, writer->stream);
  g_string_truncate(writer->json, 0);
}

static void add_heading(GString *json, const char *type, const char *name, guint32 process, guint32 track) {
  json_text_open(json, NULL, '{');
  json_text_add_string(json, "ph", type);
  json_text_add_string(json, "name", name);
  json_text_add_count(json, "pid", process);
  json_text_add_count(json, "tid", track);
}

/* Returns the text to which the event's other members are added. */
static GString *open_event(ChromeWriter *writer, const char *type, const char *name, guint32 process, guint32 track) {
  if (writer->json->len >= PIECE_BYTES)
    pass_on_text(writer);
  g_string_append_c(writer->json, ',');
  g_string_append_c(writer->json, '\n');
  add_heading(writer->json, type, name, process, track);
  return writer->json;
}

/* Returns the text to which its arguments are added. */
static GString *open_metadata(ChromeWriter *writer, const char *name, guint32 process, guint32 track) {
  GString *json = open_event(writer, "M", name, process, track);
  json_text_open(json, "args", '{');
  return json;
}

static void close_arguments_and_event(GString *json) {
  json_text_close(json, '}');
  json_text_close(json, '}');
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
  GString *json = open_metadata(writer, "thread_name", record->process, id);
  json_text_add_string(json, "name", name);
  if (record->kind == RECORD_QUEUE) {
    json_text_add_count(json, "queue", record->queue);
    json_text_add_count(json, "device", record->device);
    json_text_add_known_count(json, "flags", record->flags);
  }
  close_arguments_and_event(json);
  return track;
}

static void name_process(ChromeWriter *writer, guint32 process, const char *name) {
  GString *json = open_metadata(writer, "process_name", process, 0);
  json_text_add_string(json, "name", name);
  close_arguments_and_event(json);
}

static void write_device(ChromeWriter *writer, const TraceRecord *record) {
  if (!trace_get_program(writer->trace))
    name_process(writer, record->process, "riffle");
  GString *json = open_metadata(writer, "riffle_device", record->process, 0);
  arguments_add_device(json, record);
  close_arguments_and_event(json);
}

/* For viewers that know nothing of the side tables. Returns NULL where the stack has no site. */
static char *dup_site_text(const Stack *stack) {
  const StackFrame *site = stack_get_site(stack);
  if (!site)
    return NULL;
  if (site->file && site->line) {
    const char *slash = strrchr(site->file, '/');
    return g_strdup_printf("%s:%" G_GUINT64_FORMAT, slash ? slash + 1 : site->file, site->line);
  }
  if (site->function || !site->module)
    return g_strdup(site->function);
  return g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", site->module, site->offset);
}

static gboolean is_unwritten(GHashTable *written, guint32 index) {
  return index && !g_hash_table_contains(written, GUINT_TO_POINTER(index));
}

static GString *open_entry(ChromeWriter *writer, const char *name, guint32 index) {
  GString *json = open_metadata(writer, name, 0, 0);
  json_text_add_count(json, "index", index);
  return json;
}

/* Writes the entries of the side tables that this call is the first to use. */
static void write_entries(ChromeWriter *writer, const TraceRecord *call) {
  SideTables *tables = trace_get_side_tables(writer->trace);
  const Stack *stack = is_unwritten(writer->stacks, call->stack) ? side_tables_get_stack(tables, call->stack) : NULL;
  if (stack) {
    arguments_add_stack(open_entry(writer, "riffle_stack", call->stack), stack);
    close_arguments_and_event(writer->json);
    g_hash_table_insert(writer->stacks, GUINT_TO_POINTER(call->stack), dup_site_text(stack));
  }
  gboolean has_new_launch = call->activity == ACTIVITY_KERNEL && is_unwritten(writer->launches, call->launch);
  const KernelLaunch *launch = has_new_launch ? side_tables_get_launch(tables, call->launch) : NULL;
  if (launch) {
    arguments_add_launch(open_entry(writer, "riffle_launch", call->launch), launch);
    close_arguments_and_event(writer->json);
    g_hash_table_add(writer->launches, GUINT_TO_POINTER(call->launch));
  }
  gboolean has_new_log = call->activity == ACTIVITY_BUILD && is_unwritten(writer->logs, call->log);
  const char *log = has_new_log ? side_tables_get_log(tables, call->log) : NULL;
  if (log) {
    arguments_add_log(open_entry(writer, "riffle_log", call->log), log);
    close_arguments_and_event(writer->json);
    g_hash_table_add(writer->logs, GUINT_TO_POINTER(call->log));
  }
}

static void add_indices(ChromeWriter *writer, const TraceRecord *call) {
  GString *json = writer->json;
  json_text_add_known_string(json, "site", g_hash_table_lookup(writer->stacks, GUINT_TO_POINTER(call->stack)));
  json_text_add_known_count(json, "stack", call->stack);
  if (call->activity == ACTIVITY_KERNEL)
    json_text_add_known_count(json, "launch", call->launch);
  else if (call->activity == ACTIVITY_BUILD)
    json_text_add_known_count(json, "log", call->log);
}

/* Returns where the slice begins: never inside its predecessor, since slices on one track must nest. */
static gint64 write_slice(ChromeWriter *writer, const TraceRecord *event, const char *category, Track *track) {
  gint64 begin = MAX(event->begin, track->end);
  track->end = MAX(event->end, begin);
  GString *json = open_event(writer, "X", event->name, event->process, track->id);
  json_text_add_string(json, "cat", category);
  json_text_add_microseconds(json, "ts", begin);
  json_text_add_microseconds(json, "dur", track->end - begin);
  json_text_open(json, "args", '{');
  arguments_add_event(json, event);
  if (event->kind == RECORD_CALL)
    add_indices(writer, event);
  close_arguments_and_event(json);
  return begin;
}

static void write_flow_end(ChromeWriter *writer, const TraceRecord *command, gboolean arrives, guint32 track,
                           gint64 time) {
  GString *json = open_event(writer, arrives ? "f" : "s", "enqueue", command->process, track);
  json_text_add_string(json, "cat", "flow");
  json_text_add_count(json, "id", command->id);
  json_text_add_microseconds(json, "ts", time);
  if (arrives)
    json_text_add_string(json, "bp", "e");
  json_text_close(json, '}');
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

static GString *open_counter(ChromeWriter *writer, const char *name, guint32 process, gint64 time) {
  GString *json = open_event(writer, "C", name, process, 0);
  json_text_add_microseconds(json, "ts", time);
  json_text_open(json, "args", '{');
  return json;
}

/* Follows an allocation or a release with the bytes that its process now holds. */
static void write_counter(ChromeWriter *writer, const TraceRecord *call) {
  HeldMemory *held = process_of(writer, call->process)->held;
  Pool pool = POOL_DEVICE;
  if (!held_memory_count(held, call, &pool))
    return;
  const char *name = pool == POOL_PINNED ? "Pinned memory" : "Device memory";
  GString *json = open_counter(writer, name, call->process, call->end);
  json_text_add_count(json, "bytes", held->bytes[pool]);
  close_arguments_and_event(json);
}

static void write_core_wait(ChromeWriter *writer, const TraceRecord *sample) {
  GString *json = open_counter(writer, CORE_WAIT_NAME, sample->process, sample->begin);
  json_text_add_microseconds(json, "microseconds", sample->core_wait);
  close_arguments_and_event(json);
}

static void write_call(ChromeWriter *writer, const TraceRecord *call) {
  write_entries(writer, call);
  write_slice(writer, call, "call", open_track(writer, call, call->thread, "Host"));
  write_counter(writer, call);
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
  else if (record->kind == RECORD_CALL)
    write_call(writer, record);
  else
    write_slice(writer, record, "work", open_track(writer, record, record->thread, "Host"));
}

ChromeWriter *chrome_writer_new(Trace *trace, FILE *stream, const char *name) {
  gboolean is_compressed = name && g_str_has_suffix(name, ".gz");
  ChromeWriter *writer = g_new(ChromeWriter, 1);
  *writer = (ChromeWriter){.trace = trace,
                           .reader = trace_reader_new(trace),
                           .stream = stream,
                           .gzip = is_compressed ? gzip_stream_new(stream) : NULL,
                           .json = g_string_new("[\n"),
                           .stacks = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                           .launches = g_hash_table_new(NULL, NULL),
                           .logs = g_hash_table_new(NULL, NULL),
                           .processes = g_hash_table_new_full(NULL, NULL, NULL, process_free)};
  TraceFacts facts = trace_get_facts(trace);
  add_heading(writer->json, "M", "riffle_trace", 0, 0);
  json_text_open(writer->json, "args", '{');
  arguments_add_first_facts(writer->json, &facts);
  close_arguments_and_event(writer->json);
  pass_on_text(writer);
  return writer;
}

gboolean chrome_writer_step(ChromeWriter *writer) {
  if (ferror(writer->stream))
    return FALSE;
  gboolean has_more = trace_reader_step(writer->reader, write_record, writer);
  pass_on_text(writer);
  return has_more;
}

void chrome_writer_finish(ChromeWriter *writer) {
  if (!ferror(writer->stream))
    trace_reader_catch_up(writer->reader, write_record, writer);
  TraceFacts facts = trace_get_facts(writer->trace);
  facts.dropped_records = trace_reader_get_missed(writer->reader) + trace_get_dropped_elsewhere(writer->trace);
  arguments_add_last_facts(open_metadata(writer, "riffle_end", 0, 0), &facts);
  close_arguments_and_event(writer->json);
  g_string_append(writer->json, "\n]\n");
  pass_on_text(writer);
  g_clear_pointer(&writer->gzip, gzip_stream_finish);

  g_string_free(writer->json, TRUE);
  g_hash_table_unref(writer->stacks);
  g_hash_table_unref(writer->launches);
  g_hash_table_unref(writer->logs);
  g_hash_table_unref(writer->processes);
  trace_reader_free(writer->reader);
  g_free(writer);
}

void trace_write_chrome(Trace *trace, FILE *stream) {
  chrome_writer_finish(chrome_writer_new(trace, stream, NULL));
}

gboolean trace_save(Trace *trace, const char *path, GError **error) {
  g_autoptr(Output) output = output_open(path, error);
  if (!output)
    return FALSE;
  chrome_writer_finish(chrome_writer_new(trace, output_get_stream(output), path));
  return output_commit(output, error);
}

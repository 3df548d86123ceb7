/* The trace of `cliloader -ccl -cdt -dv`, where a call and its command share an id, and details stand in the names:
 * "clEnqueueUnmapMemObject( RW; 4096 bytes )". */
#include "trace/import/import-private.h"

#include <string.h>

#define CALLS_BETWEEN_SHRINKS 65536

/* What a slice's name says. Most names come again and again, so each is read once. */
typedef struct {
  const char *name, *label;
  guint64 bytes;
  Activity activity;
  guint flags;
  gboolean blocking, is_call_name;
} Meaning;

typedef struct {
  const Meaning *meaning;
  guint64 id; /* from 1 here, and 0 where there is none */
  gint64 begin, end;
  guint32 process;
  guint32 track : 31, is_command : 1;
} Entry;

/* A call, with what its command, or the unmap of a map, adds to it. */
typedef struct {
  Entry entry;
  guint64 bytes;
  gint64 command_begin, command_end;
  guint32 queue;
  gboolean has_command;
} JoinedCall;

typedef struct {
  ImportSink *sink;
  GArray *entries;
  GHashTable *meanings;  /* interned name -> Meaning */
  GHashTable *queues;    /* "pid/tid" -> queue */
  GArray *queue_devices; /* by queue - 1 */
  GPtrArray *devices;    /* names */
  gboolean is_sure;
} CliloaderImport;

static gpointer import_start(ImportSink *sink) {
  CliloaderImport *import = g_new(CliloaderImport, 1);
  *import = (CliloaderImport){.sink = sink,
                              .entries = g_array_new(FALSE, FALSE, sizeof(Entry)),
                              .meanings = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                              .queues = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                              .queue_devices = g_array_new(FALSE, TRUE, sizeof(guint32)),
                              .devices = g_ptr_array_new()};
  return import;
}

static void import_free(gpointer state) {
  CliloaderImport *import = state;
  g_array_unref(import->entries);
  g_hash_table_unref(import->meanings);
  g_hash_table_unref(import->queues);
  g_array_unref(import->queue_devices);
  g_ptr_array_unref(import->devices);
  g_free(import);
}

static guint32 queue_of(CliloaderImport *import, const StoredEvent *event) {
  char key[64];
  g_snprintf(key, sizeof key, "%u/%s", event->record.process, event->odd_track);
  guint32 queue = GPOINTER_TO_UINT(g_hash_table_lookup(import->queues, key));
  if (!queue) {
    queue = g_hash_table_size(import->queues) + 1;
    g_hash_table_insert(import->queues, g_strdup(key), GUINT_TO_POINTER(queue));
    g_array_set_size(import->queue_devices, queue);
  }
  return queue;
}

/* A queue's name is like "IOQ 0x5603b4741220.0.0 NVIDIA H200 (CL_DEVICE_TYPE_GPU)". */
static void import_queue(CliloaderImport *import, const StoredEvent *event, const char *description) {
  g_auto(GStrv) parts = g_regex_split_simple("^(\\S+) \\S+ (.*) \\((CL_DEVICE_TYPE_.*)\\)$", description, 0, 0);
  if (g_strv_length(parts) < 4)
    return;
  import->is_sure = TRUE;
  TraceRecord device = {.kind = RECORD_DEVICE,
                        .process = event->record.process,
                        .name = g_intern_string(parts[2]),
                        .flags = strstr(parts[3], "CPU") != NULL};
  if (!g_ptr_array_find(import->devices, device.name, &device.device)) {
    device.device = import->devices->len;
    g_ptr_array_add(import->devices, (gpointer)device.name);
    sink_append(import->sink, &device);
  }
  guint32 queue = queue_of(import, event);
  g_array_index(import->queue_devices, guint32, queue - 1) = device.device;
  g_autofree char *name = g_strdup_printf("Queue %u", queue);
  sink_append(import->sink, &(TraceRecord){.kind = RECORD_QUEUE,
                                           .process = event->record.process,
                                           .device = device.device,
                                           .queue = queue,
                                           .name = g_intern_string(name),
                                           .flags = g_str_equal(parts[1], "OOQ") ? TRACE_QUEUE_OUT_OF_ORDER : 0});
}

static void import_metadata(CliloaderImport *import, const StoredEvent *event) {
  if (g_str_equal(event->record.name, "clintercept_start_time")) {
    import->is_sure = TRUE;
  } else if (g_str_equal(event->record.name, "process_name")) {
    import->sink->facts->program = event->given_name;
    sink_append(import->sink,
                &(TraceRecord){.kind = RECORD_PROCESS, .process = event->record.process, .name = event->given_name});
  } else if (g_str_equal(event->record.name, "thread_name") && event->odd_track) {
    import_queue(import, event, event->given_name);
  }
}

/* FALSE for cliloader's own overheads, and for calls that only ask or set something. */
static gboolean classify(const char *name, Activity *activity) {
  static const struct {
    const char *prefix;
    Activity activity;
  } calls[] = {
      {.prefix = "clEnqueueWrite", .activity = ACTIVITY_WRITE},
      {.prefix = "clEnqueueRead", .activity = ACTIVITY_READ},
      {.prefix = "clEnqueueCopy", .activity = ACTIVITY_COPY},
      {.prefix = "clEnqueueSVMMemcpy", .activity = ACTIVITY_COPY},
      {.prefix = "clEnqueueMap", .activity = ACTIVITY_MAP},
      {.prefix = "clEnqueueSVMMap", .activity = ACTIVITY_MAP},
      {.prefix = "clEnqueueUnmap", .activity = ACTIVITY_UNMAP},
      {.prefix = "clEnqueueSVMUnmap", .activity = ACTIVITY_UNMAP},
      {.prefix = "clEnqueueNDRange", .activity = ACTIVITY_KERNEL},
      {.prefix = "clEnqueueTask", .activity = ACTIVITY_KERNEL},
      {.prefix = "clEnqueueMemcpy", .activity = ACTIVITY_COPY},
      {.prefix = "clEnqueue", .activity = ACTIVITY_OTHER},
      {.prefix = "clCreateBuffer", .activity = ACTIVITY_ALLOCATE},
      {.prefix = "clCreateImage", .activity = ACTIVITY_ALLOCATE},
      {.prefix = "clSVMAlloc", .activity = ACTIVITY_ALLOCATE},
      {.prefix = "clReleaseMem", .activity = ACTIVITY_RELEASE},
      {.prefix = "clSVMFree", .activity = ACTIVITY_RELEASE},
      {.prefix = "clBuildProgram", .activity = ACTIVITY_BUILD},
      {.prefix = "clCompileProgram", .activity = ACTIVITY_BUILD},
      {.prefix = "clLinkProgram", .activity = ACTIVITY_BUILD},
      {.prefix = "clFlush", .activity = ACTIVITY_FLUSH},
      {.prefix = "clFinish", .activity = ACTIVITY_WAIT},
      {.prefix = "clWaitForEvents", .activity = ACTIVITY_WAIT},
      {.prefix = "clCreateContext", .activity = ACTIVITY_OTHER},
      {.prefix = "clCreateCommandQueue", .activity = ACTIVITY_OTHER},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(calls); i++) {
    if (g_str_has_prefix(name, calls[i].prefix)) {
      *activity = calls[i].activity;
      return TRUE;
    }
  }
  return FALSE;
}

static void read_detail(Meaning *meaning, const char *detail) {
  if (g_str_has_suffix(detail, " bytes"))
    meaning->bytes = g_ascii_strtoull(detail, NULL, 10);
  else if (meaning->activity == ACTIVITY_KERNEL)
    meaning->label = meaning->label ? meaning->label : g_intern_string(detail);
  else if (g_str_equal(detail, "blocking"))
    meaning->blocking = TRUE;
  else if (g_str_equal(detail, "WI"))
    meaning->flags = TRACE_MAP_INVALIDATE;
  else if (g_str_equal(detail, "RW") || g_str_equal(detail, "W"))
    meaning->flags = TRACE_MAP_WRITE;
  else if (g_str_equal(detail, "R"))
    meaning->flags = TRACE_MAP_READ;
}

static const Meaning *meaning_of(CliloaderImport *import, const char *text) {
  Meaning *meaning = g_hash_table_lookup(import->meanings, text);
  if (meaning)
    return meaning;
  meaning = g_new0(Meaning, 1);
  g_hash_table_insert(import->meanings, (gpointer)text, meaning);
  /* A kernel's command goes by the kernel's name. */
  meaning->activity = ACTIVITY_KERNEL;
  meaning->is_call_name = classify(text, &meaning->activity);
  g_auto(GStrv) parts = g_strsplit_set(text, meaning->is_call_name ? "(;)" : " ", -1);
  meaning->name = meaning->is_call_name ? g_intern_string(parts[0]) : "clEnqueueNDRangeKernel";
  for (gsize i = meaning->is_call_name; parts[i]; i++)
    read_detail(meaning, g_strstrip(parts[i]));
  return meaning;
}

static void import_slice(CliloaderImport *import, const StoredEvent *event) {
  const TraceRecord *slice = &event->record;
  /* Commands lie on the tracks of queues, whose ids are like 1.1, or strings, or below 0. */
  Entry entry = {.meaning = meaning_of(import, slice->name),
                 .id = event->has_id ? slice->id + 1 : 0,
                 .begin = slice->begin,
                 .end = slice->end,
                 .process = slice->process,
                 .track = event->odd_track ? queue_of(import, event) : slice->thread,
                 .is_command = event->odd_track != NULL};
  if (entry.meaning->is_call_name || entry.is_command)
    g_array_append_val(import->entries, entry);
}

static gboolean import_take(gpointer state, const StoredEvent *event) {
  CliloaderImport *import = state;
  if (event->type == STORED_METADATA)
    import_metadata(import, event);
  else if (event->type == STORED_OTHER_SLICE)
    import_slice(import, event);
  return import->is_sure;
}

static int compare_begins(gconstpointer first, gconstpointer second) {
  const Entry *a = first, *b = second;
  return (a->begin > b->begin) - (a->begin < b->begin);
}

static guint hash_id(gconstpointer entry) {
  return g_int64_hash(&((const Entry *)entry)->id);
}

/* The activities must agree too, since a call that makes no command, such as clEnqueueBarrier, may carry the id of
 * another call's command. */
static gboolean equal_ids(gconstpointer first, gconstpointer second) {
  const Entry *a = first, *b = second;
  return a->id == b->id && a->process == b->process && a->meaning->activity == b->meaning->activity;
}

/* A blocking map may have no command, and so no size, but its unmap has both. Maps are closed oldest first. */
static GHashTable *dup_unmaps(GArray *entries, GHashTable *commands) {
  GHashTable *unmaps = g_hash_table_new(NULL, NULL); /* a map's call -> its unmap's command */
  GQueue open[TRACE_MAP_INVALIDATE + 1] = {0};
  for (guint i = 0; i < entries->len; i++) {
    Entry *call = &g_array_index(entries, Entry, i);
    GQueue *maps = &open[call->meaning->flags];
    if (!call->is_command && call->meaning->activity == ACTIVITY_MAP)
      g_queue_push_tail(maps, call);
    else if (!call->is_command && call->meaning->activity == ACTIVITY_UNMAP && maps->length > 0)
      g_hash_table_insert(unmaps, g_queue_pop_head(maps), g_hash_table_lookup(commands, call));
  }
  for (gsize i = 0; i < G_N_ELEMENTS(open); i++)
    g_queue_clear(&open[i]);
  return unmaps;
}

static JoinedCall join_call(const Entry *entry, const Entry *command, const Entry *unmap) {
  const Entry *sized = unmap ? unmap : entry;
  if (command && command->meaning->bytes)
    sized = command;
  const Entry *on_queue = command ? command : unmap;
  return (JoinedCall){.entry = *entry,
                      .bytes = sized->meaning->bytes,
                      .command_begin = command ? command->begin : 0,
                      .command_end = command ? command->end : 0,
                      .queue = on_queue ? on_queue->track : 0,
                      .has_command = command != NULL};
}

static void emit(const CliloaderImport *import, const JoinedCall *joined, guint64 id) {
  const Entry *entry = &joined->entry;
  const Meaning *meaning = entry->meaning;
  guint32 queue = joined->queue;
  TraceRecord call = {.kind = RECORD_CALL,
                      .activity = meaning->activity,
                      .traffic = activity_get_traffic(meaning->activity),
                      .blocking = meaning->blocking || meaning->activity == ACTIVITY_WAIT,
                      .enqueued = joined->has_command != 0,
                      .process = entry->process,
                      .thread = entry->is_command ? entry->process : entry->track,
                      .device = queue ? g_array_index(import->queue_devices, guint32, queue - 1) : 0,
                      .queue = queue,
                      .id = id,
                      .name = meaning->name,
                      .label = meaning->label,
                      .flags = meaning->flags,
                      .bytes = joined->bytes,
                      .begin = entry->begin,
                      .end = entry->is_command ? entry->begin : entry->end};
  sink_append(import->sink, &call);
  if (joined->has_command)
    sink_append(import->sink, &(TraceRecord){.kind = RECORD_COMMAND,
                                             .id = id,
                                             .queued = call.begin,
                                             .submitted = call.begin,
                                             .begin = joined->command_begin,
                                             .end = joined->command_end});
}

/* Returns the calls, the latest first. */
static JoinedCall *dup_joined_calls(GArray *entries, gsize *count) {
  g_array_sort(entries, compare_begins);
  g_autoptr(GHashTable) commands = g_hash_table_new(hash_id, equal_ids);
  gboolean has_calls = FALSE;
  for (guint i = 0; i < entries->len; i++) {
    Entry *entry = &g_array_index(entries, Entry, i);
    has_calls |= !entry->is_command;
    if (entry->is_command && entry->id)
      g_hash_table_add(commands, entry);
  }
  g_autoptr(GHashTable) unmaps = dup_unmaps(entries, commands);
  GArray *calls = g_array_new(FALSE, FALSE, sizeof(JoinedCall));
  for (guint i = entries->len; i-- > 0;) {
    const Entry *entry = &g_array_index(entries, Entry, i);
    /* Without -ccl there are no calls, and each command stands for its own. */
    if (entry->is_command && has_calls && entry->id)
      continue;
    JoinedCall call = entry->is_command
                          ? join_call(entry, entry, NULL)
                          : join_call(entry, g_hash_table_lookup(commands, entry), g_hash_table_lookup(unmaps, entry));
    g_array_append_val(calls, call);
  }
  *count = calls->len;
  return (JoinedCall *)g_array_free(calls, FALSE);
}

/* The file's events come in any order, so they are passed on only now. Their memory is given back as they go, since
 * whoever takes them needs as much again. */
static void import_finish(gpointer state) {
  CliloaderImport *import = state;
  gsize count = 0;
  g_autofree JoinedCall *calls = dup_joined_calls(import->entries, &count);
  g_free(g_array_steal(import->entries, NULL));
  for (guint64 id = 1; count > 0; id++) {
    emit(import, &calls[--count], id);
    if (count % CALLS_BETWEEN_SHRINKS == 0)
      calls = g_renew(JoinedCall, calls, count);
  }
}

const Importer cliloader_importer = {
    .lacks = TRACE_LACKS_IDS | TRACE_LACKS_HOST_POINTERS | TRACE_LACKS_BUFFERS | TRACE_LACKS_MEMORY_KINDS |
             TRACE_LACKS_WAIT_LISTS | TRACE_LACKS_STATUSES,
    .timing_advice = "which cliloader records with -cdt",
    .start = import_start,
    .take = import_take,
    .finish = import_finish,
    .free = import_free,
};

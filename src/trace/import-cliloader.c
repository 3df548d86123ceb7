/* The trace of `cliloader -ccl -cdt -dv`, where a call and its command share an id, and details stand in the names:
 * "clEnqueueUnmapMemObject( RW; 4096 bytes )". */
#include "trace/import-private.h"

#include <string.h>

typedef struct {
  const char *name, *label;
  guint64 id, bytes; /* the id counts from 1 here, and is 0 where there is none */
  gint64 begin, end;
  guint32 process, track;
  Activity activity : 8;
  guint flags : 8, blocking : 1, is_command : 1;
} Entry;

struct CliloaderImport {
  const EventSink *sink;
  GArray *entries;
  GHashTable *queues;    /* "pid/tid" -> queue */
  GArray *queue_devices; /* by queue - 1 */
  GPtrArray *devices;    /* names */
};

CliloaderImport *cliloader_import_new(const EventSink *sink) {
  CliloaderImport *import = g_new(CliloaderImport, 1);
  *import = (CliloaderImport){sink, g_array_new(FALSE, FALSE, sizeof(Entry)),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                              g_array_new(FALSE, TRUE, sizeof(guint32)), g_ptr_array_new()};
  return import;
}

void cliloader_import_free(CliloaderImport *import) {
  g_array_unref(import->entries);
  g_hash_table_unref(import->queues);
  g_array_unref(import->queue_devices);
  g_ptr_array_unref(import->devices);
  g_free(import);
}

static guint32 queue_of(CliloaderImport *import, const StoredEvent *event) {
  g_autofree char *key = g_strdup_printf("%u/%s", event->process, json_object_get_string(event->track));
  guint32 queue = GPOINTER_TO_UINT(g_hash_table_lookup(import->queues, key));
  if (!queue) {
    queue = g_hash_table_size(import->queues) + 1;
    g_hash_table_insert(import->queues, g_steal_pointer(&key), GUINT_TO_POINTER(queue));
    g_array_set_size(import->queue_devices, queue);
  }
  return queue;
}

/* A queue's name is like "IOQ 0x5603b4741220.0.0 NVIDIA H200 (CL_DEVICE_TYPE_GPU)". */
static void import_queue(CliloaderImport *import, const StoredEvent *event, const char *description) {
  g_auto(GStrv) parts = g_regex_split_simple("^(\\S+) \\S+ (.*) \\((CL_DEVICE_TYPE_.*)\\)$", description, 0, 0);
  if (g_strv_length(parts) < 4)
    return;
  TraceRecord device = {.kind = RECORD_DEVICE,
                        .process = event->process,
                        .name = g_intern_string(parts[2]),
                        .flags = strstr(parts[3], "CPU") != NULL};
  if (!g_ptr_array_find(import->devices, device.name, &device.device)) {
    device.device = import->devices->len;
    g_ptr_array_add(import->devices, (gpointer)device.name);
    sink_record(import->sink, &device);
  }
  guint32 queue = queue_of(import, event);
  g_array_index(import->queue_devices, guint32, queue - 1) = device.device;
  g_autofree char *name = g_strdup_printf("Queue %u", queue);
  sink_record(import->sink, &(TraceRecord){.kind = RECORD_QUEUE,
                                           .process = event->process,
                                           .device = device.device,
                                           .queue = queue,
                                           .name = g_intern_string(name),
                                           .flags = g_str_equal(parts[1], "OOQ") ? TRACE_QUEUE_OUT_OF_ORDER : 0});
}

void cliloader_import_metadata(CliloaderImport *import, const StoredEvent *event) {
  const char *name = intern_text(member_text(event->arguments, "name"));
  if (g_str_equal(event->name, "process_name")) {
    import->sink->facts->program = name;
    sink_record(import->sink, &(TraceRecord){.kind = RECORD_PROCESS, .process = event->process, .name = name});
  } else if (g_str_equal(event->name, "thread_name") && event->track) {
    import_queue(import, event, name);
  }
}

/* FALSE for cliloader's own overheads, and for calls that only ask or set something. */
static gboolean classify(const char *name, Activity *activity) {
  static const struct {
    const char *prefix;
    Activity activity;
  } calls[] = {
      {"clEnqueueWrite", ACTIVITY_WRITE},    {"clEnqueueRead", ACTIVITY_READ},
      {"clEnqueueCopy", ACTIVITY_COPY},      {"clEnqueueSVMMemcpy", ACTIVITY_COPY},
      {"clEnqueueMap", ACTIVITY_MAP},        {"clEnqueueSVMMap", ACTIVITY_MAP},
      {"clEnqueueUnmap", ACTIVITY_UNMAP},    {"clEnqueueSVMUnmap", ACTIVITY_UNMAP},
      {"clEnqueueNDRange", ACTIVITY_KERNEL}, {"clEnqueueTask", ACTIVITY_KERNEL},
      {"clEnqueue", ACTIVITY_OTHER},         {"clCreateBuffer", ACTIVITY_ALLOCATE},
      {"clCreateImage", ACTIVITY_ALLOCATE},  {"clSVMAlloc", ACTIVITY_ALLOCATE},
      {"clReleaseMem", ACTIVITY_RELEASE},    {"clSVMFree", ACTIVITY_RELEASE},
      {"clBuildProgram", ACTIVITY_BUILD},    {"clCompileProgram", ACTIVITY_BUILD},
      {"clLinkProgram", ACTIVITY_BUILD},     {"clFlush", ACTIVITY_FLUSH},
      {"clFinish", ACTIVITY_WAIT},           {"clWaitForEvents", ACTIVITY_WAIT},
      {"clCreateContext", ACTIVITY_OTHER},   {"clCreateCommandQueue", ACTIVITY_OTHER},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(calls); i++) {
    if (g_str_has_prefix(name, calls[i].prefix)) {
      *activity = calls[i].activity;
      return TRUE;
    }
  }
  return FALSE;
}

static void read_detail(Entry *entry, const char *detail) {
  if (g_str_has_suffix(detail, " bytes"))
    entry->bytes = g_ascii_strtoull(detail, NULL, 10);
  else if (entry->activity == ACTIVITY_KERNEL)
    entry->label = entry->label ? entry->label : intern_text(detail);
  else if (g_str_equal(detail, "blocking"))
    entry->blocking = TRUE;
  else if (g_str_equal(detail, "WI"))
    entry->flags = TRACE_MAP_INVALIDATE;
  else if (g_str_equal(detail, "RW") || g_str_equal(detail, "W"))
    entry->flags = TRACE_MAP_WRITE;
  else if (g_str_equal(detail, "R"))
    entry->flags = TRACE_MAP_READ;
}

void cliloader_import_slice(CliloaderImport *import, const StoredEvent *event) {
  Entry entry = {.begin = event->begin, .end = event->end, .process = event->process};
  /* A queue's track is 1.1, a string, or below 0. */
  entry.is_command =
      event->track && (!json_object_is_type(event->track, json_type_int) || json_object_get_int(event->track) < 0);
  Activity activity = ACTIVITY_OTHER;
  gboolean is_call_name = classify(event->name, &activity);
  if (!is_call_name && !entry.is_command)
    return;
  /* A kernel's command goes by the kernel's name. */
  entry.activity = is_call_name ? activity : ACTIVITY_KERNEL;
  g_auto(GStrv) parts = g_strsplit_set(event->name, is_call_name ? "(;)" : " ", -1);
  entry.name = is_call_name ? intern_text(parts[0]) : "clEnqueueNDRangeKernel";
  for (gsize i = is_call_name; parts[i]; i++)
    read_detail(&entry, g_strstrip(parts[i]));
  entry.track = entry.is_command ? queue_of(import, event) : (guint32)json_object_get_uint64(event->track);
  if (json_object_object_get(event->arguments, "id"))
    entry.id = member_count(event->arguments, "id") + 1;
  g_array_append_val(import->entries, entry);
}

static int compare_begins(gconstpointer first, gconstpointer second) {
  const Entry *a = first, *b = second;
  return (a->begin > b->begin) - (a->begin < b->begin);
}

static guint hash_id(gconstpointer entry) {
  return g_int64_hash(&((const Entry *)entry)->id);
}

static gboolean equal_ids(gconstpointer first, gconstpointer second) {
  const Entry *a = first, *b = second;
  return a->id == b->id && a->process == b->process;
}

/* A blocking map may have no command, and so no size, but its unmap has both. Maps are closed oldest first. */
static void size_maps(GArray *entries, GHashTable *commands) {
  GQueue open[TRACE_MAP_INVALIDATE + 1] = {0};
  for (guint i = 0; i < entries->len; i++) {
    Entry *call = &g_array_index(entries, Entry, i);
    const Entry *command = call->is_command ? NULL : g_hash_table_lookup(commands, call);
    if (command && command->bytes)
      call->bytes = command->bytes;
    if (!call->is_command && call->activity == ACTIVITY_MAP)
      g_queue_push_tail(&open[call->flags], call);
    Entry *map = !call->is_command && call->activity == ACTIVITY_UNMAP ? g_queue_pop_head(&open[call->flags]) : NULL;
    if (map && !map->bytes)
      map->bytes = call->bytes;
  }
  for (gsize i = 0; i < G_N_ELEMENTS(open); i++)
    g_queue_clear(&open[i]);
}

static Traffic traffic_of(Activity activity) {
  return activity == ACTIVITY_WRITE    ? TRAFFIC_UPLOAD
         : activity == ACTIVITY_READ   ? TRAFFIC_DOWNLOAD
         : activity == ACTIVITY_KERNEL ? TRAFFIC_SCAN
                                       : TRAFFIC_NONE;
}

static void emit(const CliloaderImport *import, const Entry *entry, const Entry *command, guint64 id) {
  TraceRecord call = {.kind = RECORD_CALL,
                      .activity = entry->activity,
                      .traffic = traffic_of(entry->activity),
                      .blocking = entry->blocking || entry->activity == ACTIVITY_WAIT,
                      .enqueued = command != NULL,
                      .process = entry->process,
                      .thread = entry->is_command ? entry->process : entry->track,
                      .device = command ? g_array_index(import->queue_devices, guint32, command->track - 1) : 0,
                      .queue = command ? command->track : 0,
                      .id = id,
                      .name = entry->name,
                      .label = entry->label,
                      .flags = entry->flags,
                      .bytes = entry->bytes,
                      .begin = entry->begin,
                      .end = entry->is_command ? entry->begin : entry->end};
  sink_record(import->sink, &call);
  if (command)
    sink_command(import->sink, (TraceEvent){&call, NULL, call.begin, call.begin, command->begin, command->end}, 0,
                 (guint64[STAMP_COUNT]){0});
}

void cliloader_import_finish(CliloaderImport *import) {
  GArray *entries = import->entries;
  import->sink->facts->from_cliloader = entries->len > 0;
  g_array_sort(entries, compare_begins);
  g_autoptr(GHashTable) commands = g_hash_table_new(hash_id, equal_ids);
  gboolean has_calls = FALSE;
  for (guint i = 0; i < entries->len; i++) {
    Entry *entry = &g_array_index(entries, Entry, i);
    has_calls |= !entry->is_command;
    if (entry->is_command && entry->id)
      g_hash_table_add(commands, entry);
  }
  size_maps(entries, commands);
  guint64 id = 0;
  for (guint i = 0; i < entries->len; i++) {
    const Entry *entry = &g_array_index(entries, Entry, i);
    /* Without -ccl there are no calls, and each command stands for its own. */
    if (!entry->is_command)
      emit(import, entry, g_hash_table_lookup(commands, entry), ++id);
    else if (!has_calls || !entry->id)
      emit(import, entry, entry, ++id);
  }
}

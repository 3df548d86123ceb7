#include "capture/tail.h"

#include "capture/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

/* Each process counts its calls from 1, in this many bits of an id. The bits above them number the process. For the
 * first 131,072 processes, the id fits the 53 bits of a JSON number. */
#define CALL_ID_BITS 36

typedef struct {
  char *path;
  pid_t process;
  int descriptor;
  WireHeader *header; /* NULL until the file is whole */
  guint64 position, limit, lost;
  gboolean damaged;
  guint64 first_id;
  GHashTable *devices, *queues; /* their numbers in the trace, by those in the process */
} Source;

struct Tail {
  char *folder;
  Trace *trace;
  GHashTable *known; /* paths, borrowed from the sources */
  GQueue sources;    /* in the order of their turns */
  gboolean closed;
  guint32 device_count, queue_count;
  TailTotals totals;
  guint8 *segment;
};

Tail *tail_new(const char *folder, Trace *trace) {
  Tail *tail = g_new0(Tail, 1);
  tail->folder = g_strdup(folder);
  tail->trace = trace_ref(trace);
  tail->known = g_hash_table_new(g_str_hash, g_str_equal);
  tail->segment = g_malloc(WIRE_SEGMENT_BYTES);
  return tail;
}

static void source_free(gpointer data) {
  Source *source = data;
  if (source->header) {
    munmap(source->header, sizeof *source->header);
    close(source->descriptor);
  }
  g_hash_table_unref(source->devices);
  g_hash_table_unref(source->queues);
  g_free(source->path);
  g_free(source);
}

void tail_free(Tail *tail) {
  g_queue_clear_full(&tail->sources, source_free);
  g_hash_table_unref(tail->known);
  trace_unref(tail->trace);
  g_free(tail->segment);
  g_free(tail->folder);
  g_free(tail);
}

static void find_sources(Tail *tail) {
  g_autoptr(GDir) folder = g_dir_open(tail->folder, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *path = g_build_filename(tail->folder, name, NULL);
    if (!g_ascii_isdigit(*name) || g_hash_table_contains(tail->known, path))
      continue;
    Source *source = g_new(Source, 1);
    *source = (Source){.path = g_steal_pointer(&path),
                       .process = (pid_t)g_ascii_strtoll(name, NULL, 10),
                       .limit = G_MAXUINT64,
                       .first_id = (guint64)tail->totals.processes++ << CALL_ID_BITS,
                       .devices = g_hash_table_new(NULL, NULL),
                       .queues = g_hash_table_new(NULL, NULL)};
    g_hash_table_add(tail->known, source->path);
    g_queue_push_tail(&tail->sources, source);
  }
}

static gboolean source_open(Source *source) {
  if (source->header)
    return TRUE;
  source->descriptor = open(source->path, O_RDWR | O_CLOEXEC);
  if (source->descriptor < 0)
    return FALSE;
  guint32 magic = 0;
  gboolean whole = pread(source->descriptor, &magic, sizeof magic, 0) == sizeof magic && magic == WIRE_MAGIC;
  void *header = whole ? mmap(NULL, sizeof(WireHeader), PROT_READ, MAP_SHARED, source->descriptor, 0) : MAP_FAILED;
  if (header == MAP_FAILED)
    close(source->descriptor);
  else
    source->header = header;
  return source->header != NULL;
}

/* These are two signs that a process is still running, and neither is sure alone. A process id may be a zombie's or
 * from another namespace, and a lock may outlast its process. */
static gboolean source_has_process(const Source *source) {
  return kill(source->process, 0) == 0 || errno != ESRCH;
}

static gboolean source_is_locked(const Source *source) {
  return flock(source->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

/* Both numbers count from 1. */
static guint32 number_in_trace(GHashTable *numbers, guint32 in_process, guint32 *count) {
  guint32 number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, GUINT_TO_POINTER(in_process)));
  if (!number) {
    number = ++*count;
    g_hash_table_insert(numbers, GUINT_TO_POINTER(in_process), GUINT_TO_POINTER(number));
  }
  return number;
}

static void renumber(Tail *tail, Source *source, TraceRecord *record) {
  /* A call that comes before its process has any device must not use up a number. */
  if (record->kind == RECORD_DEVICE || g_hash_table_size(source->devices) > 0)
    record->device = number_in_trace(source->devices, record->device + 1, &tail->device_count) - 1;
  if (record->queue)
    record->queue = number_in_trace(source->queues, record->queue, &tail->queue_count);
  guint64 *ids[] = {&record->id, &record->buffer, &record->other_buffer};
  for (gsize i = 0; i < G_N_ELEMENTS(ids); i++)
    *ids[i] += *ids[i] ? source->first_id : 0;
  for (gsize i = 0; record->kind == RECORD_CALL && i < TRACE_MAX_WAITS && record->waits[i]; i++)
    record->waits[i] += source->first_id;
}

static void take_entry(Tail *tail, Source *source, const WireEntry *entry) {
  TraceRecord record = entry->record;
  record.name = entry->name_bytes ? g_intern_string(entry->text) : "";
  record.label = entry->label_bytes ? g_intern_string(entry->text + entry->name_bytes) : NULL;
  renumber(tail, source, &record);
  if (record.kind == RECORD_QUEUE) {
    g_autofree char *name = g_strdup_printf("Queue %u", record.queue);
    /* An interned name is never freed, and a program may make queues without end. */
    record.name = record.queue <= TRACE_MAX_OBJECTS ? g_intern_string(name) : "Queue";
  }
  tail->totals.calls += record.kind == RECORD_CALL;
  tail->totals.commands += record.kind == RECORD_COMPLETION;
  trace_append(tail->trace, &record);
}

/* The file is mapped in a program that may write where it should not. */
static gboolean entry_is_sound(const WireEntry *entry, gsize room) {
  if (room < sizeof *entry || entry->bytes > room || entry->bytes % 8 != 0 ||
      entry->bytes < sizeof *entry + entry->name_bytes + entry->label_bytes)
    return FALSE;
  gsize text_bytes = entry->name_bytes + entry->label_bytes;
  const TraceRecord *record = &entry->record;
  return (text_bytes == 0 || entry->text[text_bytes - 1] == '\0') && record->kind <= RECORD_CORE_WAIT &&
         record->activity < ACTIVITY_COUNT && record->memory < MEMORY_COUNT && record->traffic < TRAFFIC_COUNT;
}

/* Reads on to the end of what is written or of the present segment. */
static gboolean source_step(Tail *tail, Source *source) {
  guint64 lost = source->header->lost;
  if (lost > source->lost) {
    trace_add_lost(tail->trace, lost - source->lost);
    tail->totals.lost += lost - source->lost;
    tail->totals.failure = source->header->failure;
    source->lost = lost;
  }
  guint64 written = source->header->written;
  guint64 segment = source->position - source->position % WIRE_SEGMENT_BYTES;
  guint64 end = MIN(MIN(written, source->limit), segment + WIRE_SEGMENT_BYTES);
  if (source->damaged || end <= source->position)
    return FALSE;
  gsize length = end - source->position;
  source->damaged =
      pread(source->descriptor, tail->segment, length, (off_t)(WIRE_HEADER_BYTES + source->position)) != (gssize)length;
  for (gsize at = 0; at < length && !source->damaged;) {
    const WireEntry *entry = (const WireEntry *)(tail->segment + at);
    if (entry->bytes == 0)
      break;
    source->damaged = !entry_is_sound(entry, length - at);
    if (!source->damaged)
      take_entry(tail, source, entry);
    at += entry->bytes;
  }
  tail->totals.unreadable += source->damaged;
  source->position = end;
  /* A long run then takes only as much disk as the launcher is behind. */
  if (end == segment + WIRE_SEGMENT_BYTES)
    fallocate(source->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)(WIRE_HEADER_BYTES + segment),
              WIRE_SEGMENT_BYTES);
  return TRUE;
}

static gboolean source_has_ended(const Tail *tail, const Source *source) {
  return tail->closed || (!source_has_process(source) && !source_is_locked(source));
}

gboolean tail_step(Tail *tail) {
  if (!tail->closed)
    find_sources(tail);
  for (guint turns = tail->sources.length; turns > 0; turns--) {
    Source *source = g_queue_pop_head(&tail->sources);
    gboolean readable = source_open(source);
    /* Asked first, so that nothing can be written between the last step and the end. */
    gboolean ended = readable && source_has_ended(tail, source);
    gboolean took = readable && source_step(tail, source);
    if (ended && !took) {
      g_hash_table_remove(tail->known, source->path);
      g_unlink(source->path);
      source_free(source);
      continue;
    }
    g_queue_push_tail(&tail->sources, source);
    if (took)
      return TRUE;
  }
  return FALSE;
}

void tail_close(Tail *tail) {
  find_sources(tail);
  tail->closed = TRUE;
  for (const GList *link = tail->sources.head; link; link = link->next) {
    Source *source = link->data;
    if (source_open(source)) {
      tail->totals.running += source_has_process(source) && source_is_locked(source);
      source->limit = source->header->written;
    }
  }
}

gboolean tail_has_processes(const Tail *tail) {
  return tail->totals.processes > 0;
}

TailTotals tail_get_totals(const Tail *tail) {
  TailTotals totals = tail->totals;
  for (const GList *link = tail->sources.head; link; link = link->next)
    totals.unreadable += ((const Source *)link->data)->header == NULL;
  return totals;
}

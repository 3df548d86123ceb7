#include "capture/layer/log.h"

#include "capture/layer/intern.h"
#include "capture/layer/layer.h"
#include "trace/core-wait.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* After a failure, this many records are lost between one try and the next. */
#define RECORDS_BETWEEN_TRIES 1024
#define PAGE_BYTES 4096
#define CACHE_LINE_BYTES 64
#define STAT_BLOCK_BYTES 512

static char folder[PATH_MAX - 32];
static guint64 room = G_MAXUINT64;
static _Thread_local guint32 thread;
/* A callback may make calls inside a call, so a thread's open calls form a chain. */
static _Thread_local WireOpenCall *innermost_call;
static WireOpenCall *outer_calls[WIRE_OPEN_CALLS];
static _Thread_local WireOpenCall *draft;

/* No descriptor stays open, since programs close those that they do not know. */
static struct {
  gboolean tried;
  guint32 process;
  char path[PATH_MAX];
  WireHeader *header;
  guint8 *segment, *spare, *spent; /* being filled; next; still to be unmapped */
  guint64 segments, used;
  gboolean has_news; /* since the last sample of waits for a core */
  guint until_next_try;
} file;

/* Takes the space first: a store to a page that the disk cannot hold would kill the program, as would passing its
 * limit on the size of files. Sets errno on failure. */
static void *map_new_range(int descriptor, guint64 offset, guint64 bytes) {
  struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  do
    errno = offset + bytes > limit.rlim_cur ? EFBIG : posix_fallocate(descriptor, (off_t)offset, (off_t)bytes);
  while (errno == EINTR);
  void *range = errno ? MAP_FAILED : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, (off_t)offset);
  if (range == MAP_FAILED)
    return NULL;
  madvise(range, bytes, MADV_DONTFORK);
  return range;
}

void log_count_lost(int cause) {
  if (!file.header)
    return;
  file.header->failure = cause;
  file.header->lost++;
}

/* The launcher frees what it has read, but it may be slower than the program, or dead. Sets errno. */
static gboolean has_room(int descriptor) {
  struct stat status = {0};
  fstat(descriptor, &status);
  errno = WIRE_BEHIND;
  return (guint64)status.st_blocks * STAT_BLOCK_BYTES + WIRE_SEGMENT_BYTES <= room;
}

static guint8 *map_segment(guint64 index) {
  DEFER_CANCELLATION();
  int descriptor = open(file.path, O_RDWR | O_CLOEXEC);
  if (descriptor < 0)
    return NULL;
  guint64 offset = WIRE_HEADER_BYTES + index * WIRE_SEGMENT_BYTES;
  guint8 *segment = has_room(descriptor) ? map_new_range(descriptor, offset, WIRE_SEGMENT_BYTES) : NULL;
  close(descriptor);
  return segment;
}

static void unmap_segment(guint8 *segment) {
  if (segment)
    munmap(segment, WIRE_SEGMENT_BYTES);
}

static gboolean add_segment(void) {
  guint8 *segment = file.spare ? file.spare : map_segment(file.segments);
  if (!segment)
    return FALSE;
  unmap_segment(file.spent);
  file.spent = file.segment;
  file.segment = segment;
  file.spare = NULL;
  file.segments++;
  file.used = 0;
  return TRUE;
}

void log_prepare(void) {
  layer_lock();
  guint8 *spent = g_steal_pointer(&file.spent);
  guint64 index = file.segments;
  gboolean wanted = !file.spare && (index > 1 || file.used > WIRE_SEGMENT_BYTES / 8);
  layer_unlock();
  unmap_segment(spent);
  guint8 *spare = wanted ? map_segment(index) : NULL;
  /* A write that changes nothing, since the program may have got there first. */
  for (guint64 at = 0; spare && at < WIRE_SEGMENT_BYTES; at += PAGE_BYTES)
    atomic_compare_exchange_strong((_Atomic guint8 *)(spare + at), &(guint8){0}, 0);
  layer_lock();
  if (spare && file.segments == index)
    file.spare = g_steal_pointer(&spare);
  layer_unlock();
  unmap_segment(spare);
}

/* Sets errno on failure. */
static gboolean make_room(guint64 bytes) {
  if (file.segment && file.used + bytes <= WIRE_SEGMENT_BYTES)
    return TRUE;
  if (file.until_next_try > 0) {
    errno = file.header->failure;
    return FALSE;
  }
  if (add_segment())
    return TRUE;
  file.header->failure = errno;
  file.until_next_try = RECORDS_BETWEEN_TRIES;
  return FALSE;
}

static gboolean write_entry(WireKind kind, guint32 number, const void *payload, gsize payload_bytes) {
  guint32 bytes = (sizeof(WireEntry) + payload_bytes + 7) & ~7U;
  if (!file.header || !make_room(bytes))
    return FALSE;
  WireEntry *entry = (WireEntry *)(file.segment + file.used);
  *entry = (WireEntry){.bytes = bytes, .kind = kind, .number = number, .payload_bytes = payload_bytes};
  memcpy(entry->payload, payload, payload_bytes);
  file.used += bytes;
  /* The next entry's memory is in no cache of this core yet, and releasing the lock would wait for it. */
  for (guint64 ahead = 0; ahead <= sizeof(WireRecord); ahead += CACHE_LINE_BYTES)
    __builtin_prefetch(file.segment + file.used + CACHE_LINE_BYTES + ahead, TRUE);
  atomic_store_explicit(&file.header->written, (file.segments - 1) * WIRE_SEGMENT_BYTES + file.used,
                        memory_order_release);
  return TRUE;
}

static void encode_record(const TraceRecord *record, WireRecord *sent) {
  if (!thread)
    thread = (guint32)gettid();
  sent->name = intern_text(record->name);
  sent->label = intern_text(record->label);
  sent->record = *record;
  sent->record.process = file.process;
  sent->record.thread = thread;
}

static void write_record(const TraceRecord *record) {
  WireRecord sent;
  encode_record(record, &sent);
  if (write_entry(WIRE_RECORD, 0, &sent, sizeof sent))
    return;
  log_count_lost(errno);
  if (file.until_next_try > 0)
    file.until_next_try--;
}

/* The name comes from the executable, since some programs write their whole command line over argv[0]. */
static void name_process(void) {
  char path[PATH_MAX] = "";
  gboolean is_known = readlink("/proc/self/exe", path, sizeof path - 1) > 0;
  write_record(&(TraceRecord){.kind = RECORD_PROCESS, .name = is_known ? basename(path) : "Process"});
}

static void create_file(void) {
  DEFER_CANCELLATION();
  file.tried = TRUE;
  file.process = (guint32)getpid();
  snprintf(file.path, sizeof file.path, "%s/%u-XXXXXX", folder, file.process);
  int descriptor = mkostemp(file.path, O_CLOEXEC);
  if (descriptor < 0)
    return;
  /* The header's mapping keeps the lock until the process ends. */
  flock(descriptor, LOCK_SH);
  file.header = map_new_range(descriptor, 0, WIRE_HEADER_BYTES);
  close(descriptor);
  if (file.header)
    file.header->magic = WIRE_MAGIC;
  name_process();
}

void log_start(const char *folder_path) {
  snprintf(folder, sizeof folder, "%s", folder_path);
  const char *room_text = getenv(WIRE_ROOM_VARIABLE);
  if (room_text)
    room = strtoull(room_text, NULL, 10);
  create_file();
}

void log_append(const TraceRecord *record) {
  if (!file.tried)
    create_file();
  write_record(record);
  file.has_news = TRUE;
}

gboolean log_define(WireKind kind, guint32 number, const void *payload, gsize bytes) {
  if (!file.tried)
    create_file();
  return write_entry(kind, number, payload, bytes);
}

/* NULL if none is free. */
static WireOpenCall *fill_slot(const TraceRecord *call) {
  if (!file.tried)
    create_file();
  for (guint i = 0; file.header && i < WIRE_OPEN_CALLS; i++) {
    WireOpenCall *slot = &file.header->open_calls[(thread + i) % WIRE_OPEN_CALLS];
    if (slot->id)
      continue;
    encode_record(call, &slot->call);
    atomic_store_explicit(&slot->id, call->id, memory_order_release);
    return slot;
  }
  return NULL;
}

void log_open_call(const TraceRecord *call) {
  WireOpenCall *slot = fill_slot(call);
  if (!slot)
    return;
  outer_calls[slot - file.header->open_calls] = innermost_call;
  innermost_call = slot;
}

void log_drop_draft(void) {
  if (draft)
    atomic_store_explicit(&draft->id, 0, memory_order_release);
  draft = NULL;
}

void log_keep_draft(const TraceRecord *call) {
  if (draft && draft->id == call->id) {
    TraceRecord *kept = &draft->call.record;
    kept->end = call->end;
    kept->processor_time = call->processor_time;
    kept->device = call->device;
    kept->queue = call->queue;
    kept->waits[0] = call->waits[0];
    return;
  }
  log_drop_draft();
  layer_lock();
  draft = fill_slot(call);
  layer_unlock();
}

void log_amend_call(const TraceRecord *call) {
  if (!innermost_call || innermost_call->id != call->id)
    return;
  TraceRecord *open_call = &innermost_call->call.record;
  open_call->device = call->device;
  open_call->queue = call->queue;
  open_call->blocking = call->blocking;
  open_call->wait_count = call->wait_count;
  memcpy(open_call->waits, call->waits, sizeof call->waits);
}

void log_close_call(const TraceRecord *call) {
  /* An exception or a longjmp may have left inner ones open. */
  while (innermost_call && innermost_call->id >= call->id) {
    WireOpenCall *slot = innermost_call;
    innermost_call = outer_calls[slot - file.header->open_calls];
    atomic_store_explicit(&slot->id, 0, memory_order_release);
  }
}

void log_sample_core_wait(void) {
  DEFER_CANCELLATION();
  layer_lock();
  gboolean has_news = file.has_news;
  file.has_news = FALSE;
  layer_unlock();
  TraceRecord sample;
  if (!has_news || !core_wait_sample(&sample))
    return;
  layer_lock();
  /* The next sample makes up for one that is left out, so none takes a new segment or counts as lost. */
  if (file.segment && file.used + sizeof(WireRecord) + WIRE_LONGEST_TEXT <= WIRE_SEGMENT_BYTES)
    write_record(&sample);
  layer_unlock();
}

void log_forget(void) {
  memset(&file, 0, sizeof file);
  thread = 0;
  innermost_call = draft = NULL;
  intern_forget();
}

#include "capture/tail.h"

#include "capture/decoder.h"
#include "support/units.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

/* Looking for new files and for a few more records costs more than reading them, and slows the program that writes. */
#define SECONDS_BETWEEN_LOOKS 0.01

typedef struct {
  char *path;
  pid_t process;
  int descriptor;
  WireHeader *header; /* NULL until the file is whole */
  guint64 position, limit, lost;
  gboolean damaged;
  gboolean runs_on; /* after the tail was closed */
  gint64 ended_at;  /* when that was noticed, or 0 */
  gint64 caught_up_at;
  Decoder *decoder;
} Source;

struct Tail {
  char *folder;
  GHashTable *known; /* paths, borrowed from the sources */
  GQueue sources;    /* in the order of their turns */
  gboolean closed;
  gint64 searched_at;
  DecoderShared shared;
  TailTotals totals;
  guint8 *segment;
};

Tail *tail_new(const char *folder, Trace *trace) {
  Tail *tail = g_new0(Tail, 1);
  tail->folder = g_strdup(folder);
  decoder_shared_init(&tail->shared, trace);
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
  decoder_free(source->decoder);
  g_free(source->path);
  g_free(source);
}

void tail_free(Tail *tail) {
  g_queue_clear_full(&tail->sources, source_free);
  g_hash_table_unref(tail->known);
  decoder_shared_clear(&tail->shared);
  g_free(tail->segment);
  g_free(tail->folder);
  g_free(tail);
}

static void find_sources(Tail *tail) {
  tail->searched_at = clock_now();
  g_autoptr(GDir) folder = g_dir_open(tail->folder, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *path = g_build_filename(tail->folder, name, NULL);
    if (!g_ascii_isdigit(*name) || g_hash_table_contains(tail->known, path))
      continue;
    Source *source = g_new(Source, 1);
    *source = (Source){.path = g_steal_pointer(&path),
                       .process = (pid_t)g_ascii_strtoll(name, NULL, 10),
                       .limit = G_MAXUINT64,
                       .decoder = decoder_new(&tail->shared, tail->totals.processes++)};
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

/* The file is mapped in a program that may write where it should not. */
static gboolean entry_is_sound(const WireEntry *entry, gsize room) {
  return room >= sizeof *entry && entry->bytes <= room && entry->bytes % 8 == 0 &&
         entry->bytes >= sizeof *entry + entry->payload_bytes;
}

/* Reads on to the end of what is written or of the present segment. */
static gboolean source_step(Tail *tail, Source *source) {
  guint64 lost = source->header->lost;
  if (lost > source->lost) {
    trace_add_lost(tail->shared.trace, lost - source->lost);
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
    source->damaged = !entry_is_sound(entry, length - at) || !decoder_take(source->decoder, entry);
    at += entry->bytes;
  }
  tail->totals.unreadable += source->damaged;
  source->position = end;
  if (end == written)
    source->caught_up_at = clock_now();
  /* A long run then takes only as much disk as the launcher is behind. */
  if (end == segment + WIRE_SEGMENT_BYTES)
    fallocate(source->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)(WIRE_HEADER_BYTES + segment),
              WIRE_SEGMENT_BYTES);
  return TRUE;
}

static gboolean source_has_ended(Source *source) {
  if (!source->ended_at && !source_has_process(source) && !source_is_locked(source))
    source->ended_at = clock_now();
  return source->ended_at != 0;
}

/* Returns whether there were any. */
static gboolean take_unreturned_calls(const Source *source) {
  gboolean took = FALSE;
  for (guint i = 0; i < WIRE_OPEN_CALLS && !source->runs_on && !source->damaged; i++) {
    const WireOpenCall *slot = &source->header->open_calls[i];
    if (!slot->id)
      continue;
    decoder_take_unreturned(source->decoder, &slot->call, source->ended_at);
    took = TRUE;
  }
  return took;
}

gboolean tail_step(Tail *tail) {
  if (!tail->closed && seconds_since(tail->searched_at) > SECONDS_BETWEEN_LOOKS)
    find_sources(tail);
  for (guint turns = tail->sources.length; turns > 0; turns--) {
    Source *source = g_queue_pop_head(&tail->sources);
    gboolean readable = source_open(source);
    /* Asked first, so that nothing can be written between the last step and the end. */
    gboolean ended = readable && (tail->closed || source_has_ended(source));
    gboolean is_due = ended || seconds_since(source->caught_up_at) > SECONDS_BETWEEN_LOOKS;
    gboolean took = readable && is_due && source_step(tail, source);
    if (ended && !took) {
      took = take_unreturned_calls(source);
      g_hash_table_remove(tail->known, source->path);
      g_unlink(source->path);
      source_free(source);
    } else {
      g_queue_push_tail(&tail->sources, source);
    }
    if (took)
      return TRUE;
  }
  return FALSE;
}

void tail_close(Tail *tail, gint64 end) {
  find_sources(tail);
  tail->closed = TRUE;
  for (const GList *link = tail->sources.head; link; link = link->next) {
    Source *source = link->data;
    if (!source->ended_at)
      source->ended_at = end;
    if (source_open(source)) {
      source->runs_on = source_has_process(source) && source_is_locked(source);
      tail->totals.running += source->runs_on;
      source->limit = source->header->written;
    }
  }
}

gboolean tail_has_processes(const Tail *tail) {
  return tail->totals.processes > 0;
}

TailTotals tail_get_totals(const Tail *tail) {
  TailTotals totals = tail->totals;
  totals.calls = tail->shared.calls;
  totals.failed_calls = tail->shared.failed_calls;
  totals.searches = tail->shared.searches;
  totals.commands = tail->shared.commands;
  for (const GList *link = tail->sources.head; link; link = link->next)
    totals.unreadable += ((const Source *)link->data)->header == NULL;
  return totals;
}

#include "engine/select/spill.h"

#include "support/error.h"
#include "support/units.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MIN_RUN 1024
#define MAX_RUN (1 << 30)
#define MIN_WINDOW 16
#define MAX_WINDOW 65536
#define STRETCH_MATCHES 512

/* A match as the file holds it. */
typedef struct {
  Match match;
  guint64 probe;
} FiledMatch;

/* A sorted part of the file. */
typedef struct {
  guint64 next, end; /* in the file */
  FiledMatch *window;
  gsize at, filled;
} Run;

struct Spill {
  Buckets *buckets;
  guint64 capacity;
  FILE *file;
  guint64 written;
  GArray *runs;
};

Spill *spill_new(guint32 probes, guint64 memory_bytes) {
  Spill *spill = g_new0(Spill, 1);
  spill->capacity = CLAMP(memory_bytes / BUCKETS_BYTES_EACH, MIN_RUN, MAX_RUN);
  spill->buckets = buckets_new(probes, spill->capacity);
  spill->runs = g_array_new(FALSE, FALSE, sizeof(Run));
  return spill;
}

void spill_free(Spill *spill) {
  buckets_free(spill->buckets);
  g_array_unref(spill->runs);
  if (spill->file)
    fclose(spill->file);
  g_free(spill);
}

static gboolean fail_on_file(GError **error) {
  const char *cause = g_strerror(errno);
  return fail(error, RIFFLE_ERROR_OUTPUT,
              "the matches outgrew memory, and cannot be kept in %s: %s; set TMPDIR to a folder with room",
              g_get_tmp_dir(), cause);
}

static FILE *open_nameless_file(void) {
  g_autofree char *path = g_build_filename(g_get_tmp_dir(), "riffle-matches-XXXXXX", NULL);
  int descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
  if (descriptor < 0)
    return NULL;
  g_unlink(path);
  FILE *file = fdopen(descriptor, "w+");
  if (!file)
    close(descriptor);
  return file;
}

static gboolean write_matches(guint32 probe, const Match *matches, gsize count, gpointer data, GError **error) {
  Spill *spill = data;
  for (gsize i = 0; i < count; i++) {
    FiledMatch filed = {.match = matches[i], .probe = probe};
    if (fwrite_unlocked(&filed, sizeof filed, 1, spill->file) != 1)
      return fail_on_file(error);
  }
  spill->written += count;
  return TRUE;
}

static gboolean write_run(Spill *spill, GError **error) {
  if (buckets_count(spill->buckets) == 0)
    return TRUE;
  if (!spill->file)
    spill->file = open_nameless_file();
  if (!spill->file)
    return fail_on_file(error);
  Run run = {.next = spill->written};
  if (!buckets_drain(spill->buckets, &(MatchSink){.add = write_matches, .data = spill}, error))
    return FALSE;
  if (fflush(spill->file) != 0)
    return fail_on_file(error);
  run.end = spill->written;
  g_array_append_val(spill->runs, run);
  return TRUE;
}

Buckets *spill_make_room(Spill *spill, guint64 *room, GError **error) {
  if (buckets_count(spill->buckets) == spill->capacity && !write_run(spill, error))
    return NULL;
  *room = spill->capacity - buckets_count(spill->buckets);
  return spill->buckets;
}

static gboolean refill(Spill *spill, Run *run, gsize window, GError **error) {
  run->at = 0;
  run->filled = MIN(window, run->end - run->next);
  if (fseeko(spill->file, (off_t)(run->next * sizeof(FiledMatch)), SEEK_SET) != 0 ||
      fread(run->window, sizeof(FiledMatch), run->filled, spill->file) != run->filled)
    return fail_on_file(error);
  run->next += run->filled;
  return TRUE;
}

/* A run that has ended comes after all others. */
static gboolean run_precedes(const Run *one, const Run *other) {
  if (one->filled == 0 || other->filled == 0)
    return one->filled > 0;
  const FiledMatch *a = &one->window[one->at], *b = &other->window[other->at];
  return a->probe != b->probe ? a->probe < b->probe : match_precedes(a->match, b->match);
}

/* The runs form a binary heap, whose first has the next match. */
static void sift_down(Run *runs, gsize count, gsize parent) {
  for (gsize child = 2 * parent + 1; child < count; child = 2 * parent + 1) {
    child += child + 1 < count && run_precedes(&runs[child + 1], &runs[child]);
    if (!run_precedes(&runs[child], &runs[parent]))
      return;
    Run lower = runs[parent];
    runs[parent] = runs[child];
    runs[child] = lower;
    parent = child;
  }
}

/* Passes on the next matches, as far as they are of one probe. */
static gboolean merge_stretch(Spill *spill, gsize window, const MatchSink *sink, GError **error) {
  Run *first = (Run *)spill->runs->data;
  guint64 probe = first->window[first->at].probe;
  Match stretch[STRETCH_MATCHES];
  gsize count = 0;
  while (count < STRETCH_MATCHES && first->filled > 0 && first->window[first->at].probe == probe) {
    stretch[count++] = first->window[first->at++].match;
    if (first->at == first->filled && !refill(spill, first, window, error))
      return FALSE;
    sift_down(first, spill->runs->len, 0);
  }
  return sink->add((guint32)probe, stretch, count, sink->data, error) && match_sink_release(sink, error);
}

static gboolean merge_runs(Spill *spill, const MatchSink *sink, GError **error) {
  Run *runs = (Run *)spill->runs->data;
  gsize count = spill->runs->len;
  gsize window = CLAMP(spill->capacity / 2 / count, MIN_WINDOW, MAX_WINDOW);
  g_autofree FiledMatch *windows = g_try_new(FiledMatch, count * window);
  if (!windows)
    return fail_for_match_memory(error);
  for (gsize i = count; i-- > 0;) {
    runs[i].window = windows + i * window;
    if (!refill(spill, &runs[i], window, error))
      return FALSE;
    sift_down(runs, count, i);
  }
  while (runs[0].filled > 0) {
    if (!merge_stretch(spill, window, sink, error))
      return FALSE;
  }
  return TRUE;
}

gboolean spill_drain(Spill *spill, const MatchSink *sink, GError **error) {
  if (!spill->file)
    return buckets_drain(spill->buckets, sink, error);
  return write_run(spill, error) && merge_runs(spill, sink, error);
}

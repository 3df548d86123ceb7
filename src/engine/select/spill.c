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
#define MIN_WINDOW 16

struct Spill {
  GArray *matches;
  guint run_length;
  FILE *file; /* sorted runs, all but the last of `run_length` */
  guint64 written;
};

/* A run as it is read back. */
typedef struct {
  guint64 next, end; /* in the file */
  ProbeMatch *window;
  gsize at, filled;
} Run;

static int compare_matches(const void *first, const void *second) {
  const ProbeMatch *a = first, *b = second;
  if (a->probe != b->probe)
    return a->probe < b->probe ? -1 : 1;
  if (a->key != b->key)
    return a->key < b->key ? -1 : 1;
  return (a->record > b->record) - (a->record < b->record);
}

Spill *spill_new(guint64 memory_bytes) {
  Spill *spill = g_new0(Spill, 1);
  spill->matches = g_array_new(FALSE, FALSE, sizeof(ProbeMatch));
  /* Sorting takes as much again. */
  spill->run_length = (guint)CLAMP(memory_bytes / 2 / sizeof(ProbeMatch), MIN_RUN, 1 << 22);
  return spill;
}

void spill_free(Spill *spill) {
  g_array_unref(spill->matches);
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

static gboolean write_run(Spill *spill, GError **error) {
  GArray *matches = spill->matches;
  g_array_sort(matches, compare_matches);
  if (!spill->file)
    spill->file = open_nameless_file();
  if (!spill->file || fwrite(matches->data, sizeof(ProbeMatch), matches->len, spill->file) != matches->len ||
      fflush(spill->file) != 0)
    return fail_on_file(error);
  spill->written += matches->len;
  g_array_set_size(matches, 0);
  return TRUE;
}

gboolean spill_add(Spill *spill, ProbeMatch match, GError **error) {
  g_array_append_val(spill->matches, match);
  return spill->matches->len < spill->run_length || write_run(spill, error);
}

static gboolean refill(Spill *spill, Run *run, gsize window, GError **error) {
  run->at = 0;
  run->filled = MIN(window, run->end - run->next);
  if (fseeko(spill->file, (off_t)(run->next * sizeof(ProbeMatch)), SEEK_SET) != 0 ||
      fread(run->window, sizeof(ProbeMatch), run->filled, spill->file) != run->filled)
    return fail_on_file(error);
  run->next += run->filled;
  return TRUE;
}

static int compare_runs(gconstpointer first, gconstpointer second, gpointer unused) {
  const Run *a = first, *b = second;
  return compare_matches(&a->window[a->at], &b->window[b->at]);
}

static gboolean merge_runs(Spill *spill, SpillFunc func, gpointer data, GError **error) {
  gsize count = divide_up(spill->written, spill->run_length);
  gsize window = MAX(spill->run_length / count, MIN_WINDOW);
  g_autofree Run *runs = g_new(Run, count);
  g_autofree ProbeMatch *windows = g_new(ProbeMatch, count * window);
  g_autoptr(GSequence) order = g_sequence_new(NULL);
  for (gsize i = 0; i < count; i++) {
    runs[i] = (Run){i * spill->run_length, MIN((i + 1) * spill->run_length, spill->written), windows + i * window};
    if (!refill(spill, &runs[i], window, error))
      return FALSE;
    g_sequence_insert_sorted(order, &runs[i], compare_runs, NULL);
  }
  while (!g_sequence_is_empty(order)) {
    GSequenceIter *least = g_sequence_get_begin_iter(order);
    Run *run = g_sequence_get(least);
    if (!func(&run->window[run->at++], data, error) || (run->at == run->filled && !refill(spill, run, window, error)))
      return FALSE;
    if (run->filled == 0)
      g_sequence_remove(least);
    else
      g_sequence_sort_changed(least, compare_runs, NULL);
  }
  return TRUE;
}

gboolean spill_drain(Spill *spill, SpillFunc func, gpointer data, GError **error) {
  if (spill->file)
    return (spill->matches->len == 0 || write_run(spill, error)) && merge_runs(spill, func, data, error);
  g_array_sort(spill->matches, compare_matches);
  for (guint i = 0; i < spill->matches->len; i++) {
    if (!func(&g_array_index(spill->matches, ProbeMatch, i), data, error))
      return FALSE;
  }
  return TRUE;
}

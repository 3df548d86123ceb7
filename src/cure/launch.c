#include "cure/launch.h"

#include "cure/lists.h"
#include "device/facts.h"
#include "support/error.h"
#include "support/units.h"

#include <string.h>

const LayerFile cure_layer_file = {.file = "libriffle-cure.so", .source_folder = "src/cure/layer"};

static const struct {
  const char *verb, *noun;
  const char *after_size;
  const char *idle; /* where the program made no call of its kind */
} wordings[CURE_COUNT] = {
    [CURE_STAGE] = {.verb = "staged", .noun = "transfer", .after_size = "", .idle = "found no large transfer"},
    [CURE_POOL] = {.verb = "reused",
                   .noun = "buffer",
                   .after_size = "",
                   .idle = "found no buffer to reuse that is large enough to pay"},
    [CURE_BATCH] = {.verb = "packed",
                    .noun = "write",
                    .after_size = "",
                    .idle = "found no run of small writes without events"},
    [CURE_BUILDS] = {.verb = "saved", .noun = "build", .after_size = " of source", .idle = "found no repeated build"},
};

gboolean cure_check_settings(const CureSpec *spec, GError **error) {
  const char *const *environment = spec->run.environment;
  const char *list =
      environment ? g_environ_getenv((char **)environment, CURE_SETTINGS_VARIABLE) : g_getenv(CURE_SETTINGS_VARIABLE);
  const char *word = lists_read_numbers(list, &(CureSettings){0});
  return !word || fail(error, RIFFLE_ERROR_USAGE,
                       CURE_SETTINGS_VARIABLE
                       " holds '%.*s', which is no setting or is out of range; the manual's page on cures lists them",
                       (int)strcspn(word, LIST_SEPARATORS), word);
}

gboolean cure_add_layer(LayeredRun *run, guint cures, GError **error) {
  g_autoptr(GString) names = g_string_new(NULL);
  for (CureId id = 0; id < CURE_COUNT; id++) {
    if (cures & 1U << id)
      g_string_append_printf(names, "%s%s", names->len > 0 ? "," : "", cure_choices[id].name);
  }
  environment_set(&run->environment, CURES_VARIABLE, names->str);
  g_auto(GStrv) cards = facts_dup_devices_with(FACT_PINNING_GAINS_NOTHING);
  g_autofree char *joined = g_strjoinv("\n", cards);
  g_autofree char *lines = g_strconcat("\n", joined, "\n", NULL);
  if (cards[0])
    environment_set(&run->environment, CURE_NO_PINNING_VARIABLE, lines);
  environment_set(&run->environment, CURE_FOLDER_VARIABLE, run->scratch.path);
  return environment_add_layer(&run->environment, &cure_layer_file, error);
}

static void add_tally(CureTotals *totals, const char *path) {
  g_autofree char *contents = NULL;
  gsize length = 0;
  totals->processes++;
  if (!g_file_get_contents(path, &contents, &length, NULL) || length != sizeof(CureTally))
    return;
  const CureTally *tally = (const CureTally *)contents;
  for (CureId id = 0; id < CURE_COUNT; id++) {
    totals->cures[id].count += tally->cures[id].count;
    totals->cures[id].bytes += tally->cures[id].bytes;
    for (AsideReason reason = 0; reason < ASIDE_COUNT; reason++)
      totals->cures[id].asides[reason] += tally->cures[id].asides[reason];
  }
}

CureTotals cure_read_totals(const LayeredRun *run) {
  CureTotals totals = {0};
  g_autoptr(GDir) folder = g_dir_open(run->scratch.path, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *path = g_build_filename(run->scratch.path, name, NULL);
    if (g_str_has_prefix(name, CURE_TALLY_PREFIX))
      add_tally(&totals, path);
  }
  return totals;
}

gboolean cure_run_to_end(LayeredRun *run, GCancellable *cancellable, GError **error) {
  if (!layered_run_start(run, error))
    return FALSE;
  /* Reading a process's mappings holds it up, so the looks come further and further apart. */
  double next_look = 0;
  gint64 start = clock_now();
  while (program_watch(run->program, IDLE_MILLISECONDS, cancellable)) {
    if (seconds_since(start) >= next_look) {
      layered_run_look_for_loader(run);
      next_look = 1.5 * seconds_since(start);
    }
  }
  return TRUE;
}

gboolean cure_run(const CureSpec *spec, Trace *trace, CureReport *report, GCancellable *cancellable, GError **error) {
  g_auto(LayeredRun) run = {0};
  *report = (CureReport){0};
  if (!cure_check_settings(spec, error) || !layered_run_prepare(&run, &spec->run, error))
    return FALSE;
  if (trace && !capture_add_layer(&run, error))
    return FALSE;
  if (!cure_add_layer(&run, spec->cures, error))
    return FALSE;
  gboolean has_run = trace ? capture_record(&run, trace, &report->recording, cancellable, error)
                           : cure_run_to_end(&run, cancellable, error);
  if (!has_run)
    return FALSE;
  report->exit_code = program_get_exit_code(run.program);
  report->seconds = program_get_seconds(run.program);
  report->totals = cure_read_totals(&run);
  /* A recording has explained its own silence. */
  if (report->totals.processes == 0 && !trace)
    layered_run_explain_silence(&run, "nothing was cured");
  return TRUE;
}

char *cure_totals_dup_line(const CureTotals *totals, CureId cure) {
  guint64 count = totals->cures[cure].count;
  const guint64 *asides = totals->cures[cure].asides;
  guint64 passed = 0;
  AsideReason commonest = 0;
  for (AsideReason reason = 0; reason < ASIDE_COUNT; reason++) {
    passed += asides[reason];
    if (asides[reason] > asides[commonest])
      commonest = reason;
  }
  if (count == 0 && passed == 0)
    return g_strdup(wordings[cure].idle);
  GString *line = g_string_new(NULL);
  if (count > 0)
    g_string_append_printf(line, "%s %s %s%s, %s%s%s", wordings[cure].verb, count_text(count).text, wordings[cure].noun,
                           count == 1 ? "" : "s", size_text(totals->cures[cure].bytes).text, wordings[cure].after_size,
                           passed > 0 ? "; " : "");
  if (passed > 0)
    g_string_append_printf(line, "stood aside %s time%s, %sbecause %s", count_text(passed).text, passed == 1 ? "" : "s",
                           asides[commonest] < passed ? "most often " : "", aside_reasons[commonest]);
  return g_string_free(line, FALSE);
}

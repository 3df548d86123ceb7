#include "cards.h"

#include "engine/scan/variant.h"
#include "harness.h"
#include "simcard.h"
#include "transfer/readback.h"
#include "transfer/updater.h"

void cards_init(int *argc, char ***argv, gboolean simulated) {
  harness_init(argc, argv);
  /* PoCL's own cache stays where it was, so that kernels are compiled only once. */
  const char *usual = g_getenv("XDG_CACHE_HOME");
  g_autofree char *compiled = g_build_filename(usual ? usual : g_get_tmp_dir(), "pocl", "kcache", NULL);
  g_autofree char *scratch = g_get_current_dir();
  g_setenv("POCL_CACHE_DIR", compiled, FALSE);
  g_setenv("XDG_CACHE_HOME", scratch, TRUE);
  if (simulated)
    simcard_install();
}

DeviceInfo cards_get(const char *settings) {
  if (settings)
    simcard_configure(settings);
  g_autoptr(GError) error = NULL;
  g_autoptr(GArray) devices = devices_list(&error);
  g_assert_no_error(error);
  const DeviceInfo *device = devices_select(devices, settings ? "Simulated" : "cpu", &error);
  g_assert_no_error(error);
  return *device;
}

void assert_card_is_clean(void) {
  g_autofree char *violations = simcard_dup_violations();
  g_autofree char *live = simcard_dup_live();
  g_assert_cmpstr(violations, ==, "");
  g_assert_cmpstr(live, ==, "");
}

BenchReport *cards_run(const char *settings, BenchSpec spec) {
  DeviceInfo device = cards_get(settings);
  g_autoptr(GError) error = NULL;
  BenchReport *report = bench_run(&device, &spec, NULL, NULL, &error);
  g_assert_no_error(error);
  g_assert_cmpuint(report->wrong_cases, ==, 0);
  if (settings)
    assert_card_is_clean();
  return report;
}

static void assert_result_is_sound(const BenchResult *result) {
  g_assert_cmpuint(result->runs, >, 0);
  g_assert_cmpfloat(result->best_seconds, >, 0);
  g_assert_cmpfloat(result->median_seconds, >=, result->best_seconds);
  g_assert_cmpfloat(result->spread_seconds, >=, 0);
  g_assert_cmpint(result->pairs > 0, ==, result->suite == BENCH_MATCH);
  if (result->suite != BENCH_LINK)
    return;
  g_assert_cmpint(result->path, !=, BENCH_PATH_UNJUDGED);
  g_assert_nonnull(result->stamps.command);
  g_assert_cmpfloat(result->stamps.submit, <=, result->stamps.start);
  g_assert_cmpfloat(result->stamps.start, <=, result->stamps.end);
  g_assert_cmpfloat(result->stamps.in_calls, <=, result->median_seconds);
}

void assert_report_is_whole(const BenchReport *report, const DeviceInfo *device) {
  const struct {
    BenchSuite suite;
    BenchDirection direction;
    const Choices *modes;
    const char *(*why_lacking)(const void *mode, const DeviceInfo *device);
  } tables[] = {
      {BENCH_READBACK, BENCH_DOWNLOAD, &readback_choices, readback_why_lacking},
      {BENCH_UPDATES, BENCH_UPLOAD, &update_choices, update_why_lacking},
      {BENCH_MATCH, BENCH_NO_DIRECTION, &variant_choices, variant_why_lacking},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(tables); i++) {
    for (guint j = 1; j < tables[i].modes->count; j++) {
      const Choice *mode = bench_choice(tables[i].modes, j);
      const char *why = tables[i].why_lacking(mode, device);
      g_assert_cmpint(!bench_report_find(report, tables[i].suite, mode->name, tables[i].direction, 0, 0), ==, !!why);
      if (why)
        assert_some_line_contains(report->suites[tables[i].suite].skipped, why);
    }
  }
  for (BenchDirection direction = BENCH_UPLOAD; direction <= BENCH_BOTH; direction++)
    g_assert_nonnull(bench_report_find(report, BENCH_LINK, "pinned", direction, 0, 0));
  for (guint i = 0; i < report->results->len; i++)
    assert_result_is_sound(&g_array_index(report->results, BenchResult, i));
  for (BenchQuestion question = 0; question < BENCH_QUESTION_COUNT; question++) {
    const BenchFact *fact = bench_report_find_fact(report, "alloc-host", question);
    g_assert_true(fact && *fact->answer && *fact->evidence);
  }
  for (BenchSuite suite = 0; suite < BENCH_SUITE_COUNT; suite++)
    g_assert_cmpuint(report->suites[suite].answers->len, >, 0);
  g_assert_cmpstr(report->device, ==, device->name);
}

void assert_some_line_contains(const GPtrArray *lines, const char *part) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < lines->len; i++)
    g_string_append_printf(text, "%s\n", (const char *)lines->pdata[i]);
  assert_contains(text->str, part);
}

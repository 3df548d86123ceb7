/* Stored reports, and their tables. The sample is a real run on an NVIDIA card. */
#include "bench/stored.h"

#include "bench/tables.h"
#include "harness.h"
#include "support/units.h"

#include <stdlib.h>

static BenchReport *load_sample(void) {
  g_autofree char *path = harness_dup_data("bench-1.json");
  g_autoptr(GError) error = NULL;
  BenchReport *report = bench_report_load(path, &error);
  g_assert_no_error(error);
  return report;
}

static void test_format_1_is_read_whole(void) {
  g_autoptr(BenchReport) report = load_sample();
  char *written = NULL;
  size_t length = 0;
  FILE *stream = open_memstream(&written, &length);
  bench_report_write_json(report, stream);
  fclose(stream);
  g_autofree char *path = harness_dup_data("bench-1.json");
  g_autofree char *sample = harness_dup_contents(path);
  g_assert_cmpstr(written, ==, sample);
  free(written);

  LinkRate rate = {0};
  g_assert_true(bench_load_link_rate(path, &rate, NULL));
  g_assert_cmpfloat(rate.upload, ==, report->link.upload);
  g_assert_cmpint(bench_report_find(report, BENCH_LINK, "copy-again", BENCH_UPLOAD, 16 * MIB, 1)->path, ==,
                  BENCH_PATH_NONE);
}

static void test_tables(void) {
  g_autoptr(BenchReport) report = load_sample();
  FILE *stream = fopen("tables.txt", "w");
  for (BenchSuite suite = 0; suite < BENCH_SUITE_COUNT; suite++)
    bench_report_print_suite(report, suite, stream);
  fclose(stream);
  g_autofree char *text = harness_dup_contents("tables.txt");
  assert_contains(text, "== link, on NVIDIA");
  assert_contains(text, "* Never crossed the link");
  for (guint i = 0; i < report->results->len; i++) {
    const BenchResult *result = &g_array_index(report->results, BenchResult, i);
    if (result->suite == BENCH_READBACK || result->suite == BENCH_UPDATES)
      assert_contains(text, duration_text(result->median_seconds).text);
    else if (result->suite != BENCH_MEMORY)
      assert_contains(text, rate_text(bench_result_get_rate(result), result->pairs ? "pairs/s" : "B/s").text);
  }
  for (guint i = 0; i < report->facts->len; i++)
    assert_contains(text, g_array_index(report->facts, BenchFact, i).evidence);
  for (BenchSuite suite = 0; suite < BENCH_SUITE_COUNT; suite++)
    assert_contains(text, report->suites[suite].answers->pdata[0]);
}

#define DOCUMENT(results) "{\"format\": 1, \"device\": \"A card\", \"results\": [" results "]}"
#define PINNED(direction, seconds)                                                                                     \
  "{\"suite\": \"link\", \"method\": \"pinned\", \"direction\": \"" direction "\", \"bytes\": 1000, \"count\": 1, "    \
  "\"median_seconds\": " seconds ", \"spread_seconds\": 0}"

static void test_link_rate_from_results_alone(void) {
  harness_write("bare.json", DOCUMENT(PINNED("upload", "0.5") "," PINNED("download", "0.25")), -1);
  LinkRate rate = {0};
  g_assert_true(bench_load_link_rate("bare.json", &rate, NULL));
  g_assert_cmpfloat(rate.upload, ==, 2000);
  g_assert_cmpfloat(rate.download, ==, 4000);
}

static void test_bad_files(void) {
  static const char *const cases[][2] = {
      {NULL, "cannot open bad.json"},
      {"== link, on a card", "bad.json is not JSON"},
      {"{\"format\": 1, \"device\": ", "is cut short"},
      {"[1, 2]", "\"format\" is missing or wrong"},
      {"{\"format\": 2}", "a later Riffle"},
      {"{\"format\": 1, \"traceEvents\": []}", "\"results\" is missing or wrong"},
      {DOCUMENT("7"), "\"suite\" is missing or wrong"},
      {DOCUMENT(PINNED("sideways", "1")), "\"direction\" is missing or wrong"},
      {DOCUMENT(PINNED("upload", "0")), "\"median_seconds\" is missing or wrong"},
      {DOCUMENT(""), "holds no link rate"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    if (cases[i][0])
      harness_write("bad.json", cases[i][0], -1);
    g_autoptr(GError) error = NULL;
    g_assert_false(bench_load_link_rate("bad.json", &(LinkRate){0}, &error));
    g_assert_error(error, RIFFLE_ERROR, RIFFLE_ERROR_INPUT);
    assert_contains(error->message, cases[i][1]);
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/bench/stored/format-1-is-read-whole", test_format_1_is_read_whole);
  g_test_add_func("/bench/stored/tables", test_tables);
  g_test_add_func("/bench/stored/link-rate-from-results-alone", test_link_rate_from_results_alone);
  g_test_add_func("/bench/stored/bad-files", test_bad_files);
  return harness_run();
}

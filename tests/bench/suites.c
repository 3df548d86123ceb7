/* The suites on PoCL itself, through the library and the command line. */
#include "bench/pattern.h"
#include "bench/stored.h"
#include "cards.h"
#include "harness.h"
#include "support/units.h"

typedef struct {
  guint results, facts, suites;
  GCancellable *cancel_at_once;
} Seen;

static void on_result(const BenchResult *result, gpointer data) {
  Seen *seen = data;
  seen->results++;
  g_cancellable_cancel(seen->cancel_at_once);
}

static void on_fact(const BenchFact *fact, gpointer data) {
  ((Seen *)data)->facts++;
}

static void on_suite(const BenchReport *report, BenchSuite suite, gpointer data) {
  g_assert_cmpuint(report->suites[suite].answers->len, >, 0);
  g_assert_cmpuint(((Seen *)data)->suites++, ==, suite);
}

static void test_everything(void) {
  DeviceInfo device = cards_get(NULL);
  Seen seen = {0};
  Progress progress = {0};
  BenchHooks hooks = {&progress, on_result, on_fact, on_suite, &seen};
  g_autoptr(GError) error = NULL;
  g_autoptr(BenchReport) report =
      bench_run(&device, &(BenchSpec){.host_memory = 16 * MIB, .runs = 1, .quick = TRUE}, &hooks, NULL, &error);
  g_assert_no_error(error);
  assert_report_is_whole(report, &device);
  g_assert_cmpuint(report->wrong_cases, ==, 0);
  g_assert_cmpuint(seen.results, ==, report->results->len);
  g_assert_cmpuint(seen.facts, ==, report->facts->len);
  g_assert_cmpuint(seen.suites, ==, BENCH_SUITE_COUNT);
  g_assert_null(progress.stage);

  g_assert_cmpuint(bench_report_find(report, BENCH_LINK, "pinned", BENCH_UPLOAD, 0, 0)->bytes, ==, 4 * MIB);
  g_assert_nonnull(bench_report_find(report, BENCH_LINK, "pinned", BENCH_UPLOAD, 4 * KIB, 1));
  g_assert_nonnull(bench_report_find(report, BENCH_UPDATES, "scatter", BENCH_UPLOAD, 256, 10000));
  for (guint i = 0; i < report->results->len; i++)
    g_assert_cmpint(g_array_index(report->results, BenchResult, i).path, !=, BENCH_PATH_LINK);
  g_assert_cmpint(bench_report_find_fact(report, "alloc-host", BENCH_IS_PINNED)->verdict, ==, BENCH_UNKNOWN);
}

static void test_cancel(void) {
  DeviceInfo device = cards_get(NULL);
  for (BenchSuite suite = 0; suite < BENCH_SUITE_COUNT; suite++) {
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) error = NULL;
    Seen seen = {.cancel_at_once = cancellable};
    BenchSpec spec = {.suites = 1U << suite, .host_memory = 16 * MIB, .runs = 1};
    g_assert_null(bench_run(&device, &spec, &(BenchHooks){.on_result = on_result, .data = &seen}, cancellable, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    g_assert_cmpuint(seen.results, ==, 1);
  }
}

static void assert_wrong_byte_is_found(guint64 at) {
  DeviceInfo device = cards_get(NULL);
  g_autoptr(BenchRunner) runner = runner_open(&device, &(BenchSpec){0}, NULL, NULL, NULL);
  Pattern pattern = pattern_new(runner, "test", 5003);
  g_autoptr(Buffer) buffer = memory_allocate(runner->device, MEMORY_DEVICE, pattern.bytes, NULL);
  g_assert_true(pattern_enqueue_write(runner, pattern, buffer, NULL));
  g_assert_true(pattern_check_on_device(runner, pattern, buffer, NULL));
  EnqueueInfo enqueue = {QUEUE_COMPUTE};
  g_assert_true(buffer_map(enqueue, (Region){buffer, 0}, pattern.bytes, CL_MAP_READ | CL_MAP_WRITE, NULL));
  g_assert_true(pattern_check(runner, pattern, buffer->mapped, NULL));
  g_assert_false(pattern_check(runner, pattern_new(runner, "test", pattern.bytes), buffer->mapped, NULL));

  buffer->mapped[at] ^= 1;
  g_assert_false(pattern_check(runner, pattern, buffer->mapped, NULL));
  g_assert_true(enqueue_unmap(enqueue, buffer, NULL));
  g_autoptr(GError) error = NULL;
  g_assert_false(pattern_check_on_device(runner, pattern, buffer, &error));
  assert_contains(error->message, "gave wrong data by 'test'");

  /* The case is left out, and those after it start afresh. */
  g_assert_true(runner_skip(runner, &(BenchResult){.method = "test"}, g_steal_pointer(&error), NULL));
  g_assert_cmpuint(runner->report->wrong_cases, ==, 1);
  assert_some_line_contains(runner->report->suites[runner->suite].answers, "WARNING: test gave wrong data");
  g_assert_true(pattern_enqueue_write(runner, pattern, buffer, NULL));
  g_assert_true(pattern_check_on_device(runner, pattern, buffer, NULL));
}

static void test_verification(void) {
  assert_wrong_byte_is_found(0);
  assert_wrong_byte_is_found(4999);
  assert_wrong_byte_is_found(5002);
}

static gboolean run_scripted(gpointer data, Lap *lap, GError **error) {
  const double **next = data;
  lap->seconds = *(*next)++;
  return TRUE;
}

static void test_statistics(void) {
  DeviceInfo device = cards_get(NULL);
  g_autoptr(BenchRunner) runner = runner_open(&device, &(BenchSpec){.runs = 5}, NULL, NULL, NULL);
  const double warm_up_then_runs[] = {0.5, 4, 90, 2, 7, 3}, *next = warm_up_then_runs;
  BenchResult result = {0};
  g_assert_true(runner_time(runner, run_scripted, &next, &result, NULL));
  g_assert_cmpfloat(result.best_seconds, ==, 2);
  g_assert_cmpfloat(result.median_seconds, ==, 4);
  g_assert_cmpfloat(result.spread_seconds, ==, 7 - 3);
}

#define SMALL "--device cpu --host-memory 16M --repeat 1"

static void test_command_prints(void) {
  g_autoptr(Outcome) text = harness_shell("riffle bench Updates readback --size 100 --count 7 " SMALL);
  assert_outcome(text, 0, "");
  assert_contains(text->out, "7 x 100 B");
  assert_contains(text->out, "For 7 results of 100 B, ");
  assert_contains(text->out, "For 7 updates of 100 B, ");

  g_autoptr(Outcome) json = harness_shell("riffle bench link --size 1K --json " SMALL " > link.json");
  assert_outcome(json, 0, "");
  g_autoptr(BenchReport) report = bench_report_load("link.json", NULL);
  g_assert_nonnull(bench_report_find(report, BENCH_LINK, "pageable", BENCH_DOWNLOAD, KIB, 1));
  g_assert_cmpuint(report->facts->len, ==, 0);

  g_autoptr(Outcome) full = harness_shell("riffle bench updates match --size 8 --count 1 " SMALL " > /dev/full");
  assert_outcome(full, 1, "No space left");
}

static void test_command_refuses(void) {
  static const char *const cases[][2] = {
      {"lnik", "there is no suite 'lnik'; choose from link, readback"},
      {"--size big", "--size: 'big' is not a size"},
      {"--count 0", "--count: '0' is not a whole number"},
      {"--count 2e6", "above the limit of 1,000,000"},
      {"--host-memory 1M", "give --host-memory 16M or more"},
      {"link --size 9M --host-memory 16M", "raise --host-memory"},
      {"link --size 9M --device-memory 16M", "raise --device-memory"},
      {"link --size 4T", "that one buffer on"},
      {"updates --size 1M --count 100 --host-memory 16M", "--size times --count is more"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Outcome) outcome = harness_shell("riffle bench --device cpu %s", cases[i][0]);
    assert_outcome(outcome, 2, cases[i][1]);
    g_assert_cmpstr(outcome->out, ==, "");
  }
}

int main(int argc, char **argv) {
  cards_init(&argc, &argv, FALSE);
  g_test_add_func("/bench/everything", test_everything);
  g_test_add_func("/bench/cancel", test_cancel);
  g_test_add_func("/bench/verification", test_verification);
  g_test_add_func("/bench/statistics", test_statistics);
  g_test_add_func("/bench/command-prints", test_command_prints);
  g_test_add_func("/bench/command-refuses", test_command_refuses);
  return harness_run();
}

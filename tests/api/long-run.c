/* What grows with the passes of a run has a bound, and the run says what it dropped. */
#include "engine/search-setup.h"
#include "job/job.h"
#include "support/json.h"
#include "support/units.h"
#include "trace/heap.h"

#define PASSES 12000
#define WATCH_RECORDS (1 << 18)

typedef struct {
  GString *warnings;
  guint passes;
  gsize heap_bytes[2];
} Observer;

static void on_warning(const char *text, gpointer data) {
  g_string_append(((Observer *)data)->warnings, text);
}

static void on_pass(const RifflePlacementStats *placement, const RifflePassStats *pass, gpointer data) {
  Observer *observer = data;
  if (++observer->passes == 10000 || observer->passes == PASSES)
    observer->heap_bytes[observer->passes == PASSES] = heap_bytes();
}

static void test_repeat(void) {
  g_autoptr(Outcome) made = harness_shell("riffle generate g.npy --records 9 --probes p.npy --probe-count 1");
  assert_outcome(made, 0, "");
  const JobSpec spec = {
      (GStrv)(const char *[]){"g.npy", NULL}, (GStrv)(const char *[]){"p.npy", NULL},
      search_setup_options("metric=hamming stats=stats.json trace=trace.json repeat=" G_STRINGIFY(PASSES))};
  g_autoptr(Trace) trace = trace_new(5000);
  Observer observer = {g_string_new(NULL)};
  g_autoptr(Job) job = job_new();
  g_assert_true(job_run(job, &spec, &(JobHooks){trace, .data = &observer, .on_warning = on_warning, .on_pass = on_pass},
                        NULL, NULL));
  /* The smallest block, lost in each pass, would come to 64 KB. */
  g_assert_cmpuint(observer.heap_bytes[1], <, observer.heap_bytes[0] + 60000);

  g_autoptr(json_object) stats = json_object_from_file("stats.json");
  g_assert_cmpuint(json_object_array_length(json_object_object_get(stats, "passes")), ==, 10000);
  g_assert_cmpint(json_object_get_int(json_object_object_get(stats, "dropped_passes")), ==, PASSES - 10000);
  g_autofree char *count = g_strconcat(count_text(trace_get_length(trace) - 5000).text, " ", NULL);
  assert_contains(observer.warnings->str, count);
  g_autoptr(Outcome) report = harness_shell("riffle diagnose trace.json");
  assert_contains(report->out, count);
  g_string_free(observer.warnings, TRUE);
  riffle_options_free(spec.options);
}

static void count_event(const char *lane, const char *name, const char *label, gint64 begin, gint64 end, guint64 bytes,
                        gpointer count) {
  g_assert_nonnull(lane);
  ++*(guint64 *)count;
}

static void test_watch(void) {
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), 9, 1);
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(RiffleWatch) watch = riffle_watch_new(matcher);
  guint64 prompt = 0, late = 0;
  search_setup_check(matcher, gallery, gallery, "k=1");
  g_assert_cmpuint(riffle_watch_drain(watch, count_event, &prompt), ==, 0);
  g_assert_cmpuint(prompt, >, 0);

  gsize before = heap_bytes();
  /* A search leaves ten records or more. */
  for (guint i = 0; i < WATCH_RECORDS / 10 + 1000; i++)
    g_assert_true(riffle_matcher_search(matcher, NULL, NULL, NULL, NULL, NULL));
  g_assert_cmpuint(heap_bytes(), <, before + WATCH_RECORDS * sizeof(TraceRecord) + 1000000);
  g_assert_cmpuint(riffle_watch_drain(watch, count_event, &late), >, 0);
  g_assert_cmpuint(late, >, WATCH_RECORDS / 2);
  g_assert_cmpuint(late, <=, WATCH_RECORDS);
  g_assert_cmpuint(riffle_watch_drain(watch, count_event, &late), ==, 0);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/long-run/repeat", test_repeat);
  g_test_add_func("/long-run/watch", test_watch);
  return harness_run();
}

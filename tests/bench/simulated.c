/* The suites must find what was planted in the simulated card. Its link is slow, so that a busy machine's delays are
 * small beside a transfer. */
#include "cards.h"
#include "harness.h"
#include "simcard.h"
#include "support/units.h"

#define SLOW_RATE (12.0 * MIB)

static void test_pose(gconstpointer pose) {
  g_autofree char *settings = g_strdup_printf("pose=%s,hold=100", (const char *)pose);
  BenchSpec spec = {.size = 70001, .count = 5, .runs = 1, .device_memory = 16 * MIB, .host_memory = 24 * MIB};
  g_autoptr(BenchReport) report = cards_run(settings, spec);
  g_assert_cmpuint(simcard_state().device_bytes_peak, <=, spec.device_memory);
  DeviceInfo device = cards_get(settings);
  assert_report_is_whole(report, &device);
  assert_contains(report->device, "Simulated card");
  g_assert_cmpint(bench_report_find(report, BENCH_LINK, "persistent", BENCH_UPLOAD, 70001, 5) != NULL, ==,
                  g_str_equal(pose, "amd"));
}

static void test_default_budget_is_half(void) {
  g_autoptr(BenchReport) report = cards_run("memory=32M", (BenchSpec){.suites = 1 << BENCH_MEMORY, .runs = 1});
  g_assert_cmpuint(simcard_state().device_bytes_peak, <=, 16 * MIB);
  const BenchFact *held = bench_report_find_fact(report, "alloc-host", BENCH_CAPACITY);
  g_assert_cmpint(held->verdict, ==, BENCH_UNKNOWN);
  g_assert_cmpuint(held->amount, >, 15 * MIB);
  assert_contains(held->evidence, "--device-memory allowed no more");
}

static const BenchResult *find_upload(const BenchReport *report, const char *method) {
  return bench_report_find(report, BENCH_LINK, method, BENCH_UPLOAD, 0, 0);
}

static void test_link(void) {
  link_rate_store("Simulated card (nvidia)", "stale", (LinkRate){1e12, 1e12});
  g_autoptr(BenchReport) report = cards_run("link=12M,pageable=4M,pose=nvidia,hide_copy=1",
                                            (BenchSpec){.suites = 1 << BENCH_LINK, .size = MIB, .runs = 4});
  double once = MIB / SLOW_RATE;
  const BenchResult *pinned = find_upload(report, "pinned"), *hidden = find_upload(report, "map");
  g_assert_cmpfloat(pinned->best_seconds, >=, once);
  g_assert_cmpfloat(pinned->best_seconds, <, 2 * once);
  g_assert_cmpfloat(pinned->stamps.end - pinned->stamps.start, >, 0.99 * once);
  g_assert_cmpfloat(find_upload(report, "pageable")->best_seconds, >=, 3 * once);
  g_assert_cmpfloat(find_upload(report, "copy-map-write")->best_seconds, >=, 2 * once);
  g_assert_cmpfloat(bench_report_find(report, BENCH_LINK, "pinned", BENCH_BOTH, MIB, 2)->best_seconds, <, 2 * once);

  g_assert_cmpfloat(hidden->best_seconds, >=, once);
  g_assert_cmpfloat(hidden->stamps.end - hidden->stamps.start, <, 1e-6);
  for (guint i = 0; i < report->results->len; i++) {
    const BenchResult *result = &g_array_index(report->results, BenchResult, i);
    g_assert_cmpint(result->path, ==, g_str_equal(result->method, "copy-again") ? BENCH_PATH_NONE : BENCH_PATH_LINK);
  }

  LinkRate cached = {0};
  g_assert_true(link_rate_load(report->device, report->driver, &cached));
  g_assert_cmpfloat(cached.upload, ==, report->link.upload);
  g_assert_cmpfloat(cached.upload, <, 1.01 * SLOW_RATE);
}

static void test_link_limits_few_probes(void) {
  g_autoptr(BenchReport) report =
      cards_run("link=4M,pose=nvidia", (BenchSpec){.suites = 1 << BENCH_MATCH, .size = MIB, .runs = 1, .quick = TRUE});
  assert_some_line_contains(report->suites[BENCH_MATCH].answers, "stops being the limit at about");
  g_assert_cmpfloat(bench_report_find(report, BENCH_MATCH, "portable", BENCH_UPLOAD, MIB, 1)->best_seconds, >=, 0.25);
}

static void test_refused_memory_is_skipped(void) {
  BenchSpec spec = {.suites = 1 << BENCH_LINK, .size = 2 * MIB, .runs = 1, .host_memory = 16 * MIB};
  g_autoptr(BenchReport) report = cards_run("pose=amd,persistent=1M,pinned=3M", spec);
  g_assert_null(find_upload(report, "persistent"));
  g_assert_nonnull(find_upload(report, "pinned"));
  assert_some_line_contains(report->suites[BENCH_LINK].skipped, "persistent at 2 MiB: ");
}

int main(int argc, char **argv) {
  cards_init(&argc, &argv, TRUE);
  g_test_add_data_func("/bench/pose/generic", "generic", test_pose);
  g_test_add_data_func("/bench/pose/nvidia", "nvidia", test_pose);
  g_test_add_data_func("/bench/pose/amd", "amd", test_pose);
  g_test_add_func("/bench/default-budget-is-half", test_default_budget_is_half);
  g_test_add_func("/bench/link", test_link);
  g_test_add_func("/bench/link-limits-few-probes", test_link_limits_few_probes);
  g_test_add_func("/bench/refused-memory-is-skipped", test_refused_memory_is_skipped);
  return harness_run();
}

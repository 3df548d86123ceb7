/* The suites must find what was planted in the simulated card. Its link is slow, so that a busy machine's delays are
 * small beside a transfer. */
#include "cards.h"
#include "harness.h"
#include "simcard.h"
#include "support/units.h"

#define SLOW "link=24M,pageable=8M,"
#define SLOW_RATE (24.0 * MIB)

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
  g_autoptr(BenchReport) report =
      cards_run(SLOW "pose=nvidia,hide_copy=1", (BenchSpec){.suites = 1 << BENCH_LINK, .size = MIB, .runs = 3});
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
  g_assert_cmpfloat(cached.upload, <=, SLOW_RATE);
}

static BenchReport *examine(const char *settings) {
  return cards_run(settings, (BenchSpec){.suites = 1 << BENCH_MEMORY, .size = MIB, .runs = 3, .host_memory = 16 * MIB});
}

static void assert_kind(const BenchReport *report, const char *memory, BenchVerdict shadowed, BenchVerdict zero_copy) {
  g_assert_cmpint(bench_report_find_fact(report, memory, BENCH_IS_PINNED)->verdict, ==, BENCH_YES);
  g_assert_cmpint(bench_report_find_fact(report, memory, BENCH_IS_SHADOWED)->verdict, ==, shadowed);
  g_assert_cmpint(bench_report_find_fact(report, memory, BENCH_IS_ZERO_COPY)->verdict, ==, zero_copy);
}

static void test_memory_nvidia(void) {
  g_autoptr(BenchReport) report = examine(SLOW "pose=nvidia,pinned=5632K");
  g_assert_cmpint(bench_report_find_fact(report, "heap", BENCH_IS_PINNED)->verdict, ==, BENCH_NO);
  assert_kind(report, "alloc-host", BENCH_YES, BENCH_NO);
  assert_kind(report, "use-host", BENCH_YES, BENCH_NO);
  assert_kind(report, "vendor-pinned", BENCH_NO, BENCH_YES);
  const BenchFact *held = bench_report_find_fact(report, "vendor-pinned", BENCH_CAPACITY);
  g_assert_cmpint(held->verdict, ==, BENCH_YES);
  g_assert_cmpuint(held->amount, ==, 5632 * KIB);
}

static void test_unmap_starts_to_copy(void) {
  g_autoptr(BenchReport) report = examine("link=24M,pose=amd,unmap_copy=600K,hide_copy=1,persistent=3M");
  const char *kinds[] = {"alloc-host", "use-host"};
  for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
    const BenchFact *fact = bench_report_find_fact(report, kinds[i], BENCH_IS_ZERO_COPY);
    g_assert_cmpuint(fact->amount, >=, 300 * KIB);
    g_assert_cmpuint(fact->amount, <=, 600 * KIB);
    assert_contains(fact->answer, "up to ");
  }
  g_assert_cmpuint(bench_report_find_fact(report, "persistent", BENCH_CAPACITY)->amount, ==, 3 * MIB);
  /* Heap is as fast as the link on this card. */
  g_assert_cmpint(bench_report_find_fact(report, "alloc-host", BENCH_IS_PINNED)->verdict, !=, BENCH_NO);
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
  g_test_add_func("/bench/memory-nvidia", test_memory_nvidia);
  g_test_add_func("/bench/unmap-starts-to-copy", test_unmap_starts_to_copy);
  g_test_add_func("/bench/link-limits-few-probes", test_link_limits_few_probes);
  g_test_add_func("/bench/refused-memory-is-skipped", test_refused_memory_is_skipped);
  return harness_run();
}

/* Riffle's own searches, made up: which stage of the host limits one, and that selecting on the device is no fault. */
#include "diagnose/report.h"
#include "made-up-run.h"

enum {
  UPLOAD,
  COMPUTE,
  READBACK
};

#define GALLERY_BYTES 32000000

static void scan_and_wait(MadeUpRun *made_up, gint64 time) {
  made_up_enqueue(made_up, (Step){ACTIVITY_KERNEL, .label = "scan", .queue = COMPUTE, .run = time});
  made_up_finish(made_up, COMPUTE, 0);
}

/* Each of the stages takes the microseconds given. */
static void search(MadeUpRun *made_up, const gint64 *times, gint64 scan) {
  gint64 begin = made_up->now;
  made_up_work(made_up, ACTIVITY_STAGE, "probes", times[HOST_STAGE_PROBES]);
  made_up_work(made_up, ACTIVITY_STAGE, "stage", times[HOST_STAGE_GALLERY]);
  scan_and_wait(made_up, scan);
  made_up_work(made_up, ACTIVITY_MERGE, "merge", times[HOST_STAGE_MERGE]);
  made_up_work(made_up, ACTIVITY_MERGE, "results", times[HOST_STAGE_RESULTS]);
  made_up_phase(made_up, "search", begin);
}

static void test_each_stage_is_named(void) {
  static const struct {
    const char *verdict, *advice;
  } expected[HOST_STAGE_COUNT] = {
      [HOST_STAGE_GALLERY] = {"83% of the time, reading the gallery (80%)", "page cache"},
      [HOST_STAGE_PROBES] = {"83% of the time, preparing probes (80%)", "--probes"},
      [HOST_STAGE_MERGE] = {"83% of the time, merging candidates (80%)", "Lower -k"},
      [HOST_STAGE_RESULTS] = {"83% of the time, sorting and writing results (80%)", ".npy"},
  };
  for (HostStageId stage = 0; stage < HOST_STAGE_COUNT; stage++) {
    g_auto(MadeUpRun) made_up = made_up_start(FALSE);
    gint64 times[HOST_STAGE_COUNT] = {1000, 1000, 1000, 1000};
    times[stage] = 80000;
    search(&made_up, times, 17000);
    g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
    g_autofree char *verdict = diagnosis_dup_verdict(diagnosis);
    g_assert_true(g_str_has_suffix(verdict, expected[stage].verdict));
    assert_findings(diagnosis, "host-stage");
    assert_lost(diagnosis, 0, 80000);
    const Finding *finding = diagnosis_get_finding(diagnosis, 0);
    g_autofree char *evidence = g_strconcat("spent 80 ms ", host_stages[stage].activity, NULL);
    assert_contains(finding->evidence, evidence);
    assert_contains(finding->remedy, expected[stage].advice);
    g_assert_cmpstr(finding->work, ==, host_stages[stage].name);
    g_assert_cmpint(finding->worst_end - finding->worst_begin, ==, 80000000);
    g_assert_cmpuint(finding->events->len, ==, 1);
  }
}

static void test_verdict_lists_the_long_stages(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  search(&made_up, (gint64[]){15000, 1000, 24000, 50000}, 10000);
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  g_autofree char *verdict = diagnosis_dup_verdict(diagnosis);
  assert_contains(verdict, "sorting and writing results (50%), merging candidates (24%) and reading the gallery (15%)");
}

static void test_kernel_bound_search_has_no_finding(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  search(&made_up, (gint64[]){0, 1000, 1000, 30000}, 68000);
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  assert_findings(diagnosis, "");
  g_assert_cmpfloat_with_epsilon(diagnosis->stage_seconds[HOST_STAGE_RESULTS], 0.03, 1e-9);
}

static void test_work_behind_a_kernel_is_not_lost(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .label = "scan", .run = 50000});
  made_up_work(&made_up, ACTIVITY_MERGE, "merge", 60000);
  made_up_work(&made_up, ACTIVITY_MERGE, "results", 40000);
  made_up_phase(&made_up, "search", 0);
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  assert_lost(diagnosis, 0, 40000);
  g_assert_cmpstr(diagnosis_get_finding(diagnosis, 0)->work, ==, "results");
}

static void test_repeated_reading_advises_resident(void) {
  for (int has_placed = 0; has_placed <= 1; has_placed++) {
    g_auto(MadeUpRun) made_up = made_up_start(FALSE);
    if (has_placed)
      made_up_enqueue(&made_up, (Step){ACTIVITY_WRITE, MEMORY_VENDOR_PINNED, GALLERY_BYTES, .label = "place",
                                       .blocking = TRUE, .run = 3200});
    for (int pass = 0; pass < 2; pass++) {
      made_up.now += 10;
      search(&made_up, (gint64[]){80000, 0, 0, 0}, 10000);
    }
    g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
    assert_findings(diagnosis, "host-stage");
    assert_contains(diagnosis_get_finding(diagnosis, 0)->remedy, has_placed ? "page cache" : "--transfer resident");
  }
}

/* With one buffer, more of them would hide the reading behind the uploads, and that time is not lost twice. */
static void test_staging_is_lost_once(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  for (int i = 0; i < 10; i++) {
    made_up_stage(&made_up, 900);
    made_up_enqueue(&made_up, (Step){ACTIVITY_WRITE, MEMORY_VENDOR_PINNED, 10000000, .label = "chunk", .queue = COMPUTE,
                                     .run = 1000});
    scan_and_wait(&made_up, 500);
  }
  made_up_work(&made_up, ACTIVITY_MERGE, "results", 30000);
  made_up_phase(&made_up, "search", 0);
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  assert_findings(diagnosis, "no-overlap host-stage");
  g_assert_cmpstr(diagnosis_get_finding(diagnosis, 1)->work, ==, "results");
}

static guint64 launch(MadeUpRun *made_up, const char *label, gint64 time) {
  return made_up_enqueue(made_up, (Step){ACTIVITY_KERNEL, .bytes = GALLERY_BYTES, .label = label, .queue = COMPUTE,
                                         .call = 4, .delay = 5, .run = time});
}

/* A batch of probes over a resident gallery. It waits for its results, which is the worst case for every rule. */
static void select_on_device(MadeUpRun *made_up, guint samples, gboolean is_shared) {
  Memory memory = is_shared ? MEMORY_HEAP : MEMORY_VENDOR_PINNED;
  guint64 inputs = made_up_enqueue(made_up, (Step){ACTIVITY_WRITE, memory, 1000000, .label = "bounds", .run = 100});
  made_up_call(made_up, (Step){ACTIVITY_FLUSH});
  made_up_enqueue(made_up,
                  (Step){.label = "tally", .queue = COMPUTE, .after = inputs, .call = 4, .delay = 5, .run = 2});
  if (samples > 0) {
    launch(made_up, "centre", 6);
    launch(made_up, "narrow", 12);
    launch(made_up, "pack", 4);
  }
  for (guint i = 0; i < samples; i++) {
    launch(made_up, "sample", 10);
    launch(made_up, "score", 6);
    launch(made_up, "select", 8);
  }
  guint64 scanned = launch(made_up, "scan", 300);
  made_up_call(made_up, (Step){ACTIVITY_FLUSH, .queue = COMPUTE});
  made_up_enqueue(made_up, (Step){is_shared ? ACTIVITY_MAP : ACTIVITY_READ, is_shared ? MEMORY_DEVICE : memory, 600000,
                                  .flags = is_shared ? TRACE_MAP_READ : 0, .label = "results", .queue = READBACK,
                                  .after = scanned, .delay = 5, .run = is_shared ? 1 : 60});
  made_up_finish(made_up, READBACK, 20);
  made_up_work(made_up, ACTIVITY_MERGE, "merge", 30);
}

static void test_selecting_on_the_device_is_healthy(void) {
  for (int variant = 0; variant < 4; variant++) {
    gboolean is_shared = variant & 1;
    g_auto(MadeUpRun) made_up = made_up_start(is_shared);
    made_up_work(&made_up, ACTIVITY_STAGE, "probes", 500);
    for (int batch = 0; batch < 120; batch++)
      select_on_device(&made_up, variant & 2 ? 5 : 0, is_shared);
    made_up_work(&made_up, ACTIVITY_MERGE, "results", 2000);
    made_up_phase(&made_up, "search", 0);
    g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
    assert_findings(diagnosis, "");
    g_autofree char *verdict = diagnosis_dup_verdict(diagnosis);
    g_assert_true(g_str_has_prefix(verdict, "kernel-bound"));
    assert_contains(verdict, variant & 2 ? "%), sample (" : "in scan");
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/stages/each-is-named", test_each_stage_is_named);
  g_test_add_func("/stages/verdict-lists-the-long-ones", test_verdict_lists_the_long_stages);
  g_test_add_func("/stages/kernel-bound", test_kernel_bound_search_has_no_finding);
  g_test_add_func("/stages/work-behind-a-kernel", test_work_behind_a_kernel_is_not_lost);
  g_test_add_func("/stages/repeated-reading", test_repeated_reading_advises_resident);
  g_test_add_func("/stages/staging-is-lost-once", test_staging_is_lost_once);
  g_test_add_func("/stages/selecting-on-the-device", test_selecting_on_the_device_is_healthy);
  return harness_run();
}

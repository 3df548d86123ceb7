/* Traces that support no verdict, and files that are no trace of OpenCL. */
#include "diagnose/report.h"
#include "made-up-run.h"
#include "trace/chrome.h"

#include <math.h>

#define MILLISECOND ((gint64)1000000)

static void write_and_launch(MadeUpRun *made_up, int rounds) {
  for (int i = 0; i < rounds; i++) {
    made_up_enqueue(made_up, (Step){ACTIVITY_WRITE, MEMORY_HEAP, 16 * MIB, .blocking = TRUE, .run = 9000});
    made_up_enqueue(made_up, (Step){ACTIVITY_KERNEL, .call = 5, .run = 100});
    made_up_finish(made_up, 0, 5);
  }
}

static void enqueue_without_end(MadeUpRun *made_up) {
  gint64 now = trace_get_origin(made_up->trace) + made_up->now * 1000;
  trace_append(made_up->trace, &(TraceRecord){.kind = RECORD_CALL,
                                              .activity = ACTIVITY_KERNEL,
                                              .enqueued = TRUE,
                                              .queue = 1,
                                              .id = 1000,
                                              .name = "launch",
                                              .begin = now,
                                              .end = now + 1000});
}

/* The same run, from a driver that gives other stamps. */
static MadeUpRun restamp(const MadeUpRun *made_up, void (*change)(guint64 *stamps), gboolean tells_when_seen) {
  MadeUpRun changed = made_up_start(FALSE);
  TracePosition position = {0};
  for (TraceRecord record; trace_read(made_up->trace, &position, &record, 1);) {
    if (record.kind == RECORD_COMMAND) {
      record.kind = RECORD_COMPLETION;
      record.end = tells_when_seen ? record.end + 20 * MILLISECOND : 0;
      change(record.stamps);
    }
    trace_append_imported(changed.trace, &record);
  }
  return changed;
}

/* Holds the run in memory, and its file through the command line, to the same cause. */
static void assert_no_verdict(const MadeUpRun *made_up, const char *cause) {
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(made_up, MADE_UP_LINK);
  g_assert_nonnull(diagnosis->no_verdict);
  assert_contains(diagnosis->no_verdict, cause);
  for (guint i = 0; i < diagnosis->findings->len; i++)
    g_assert_true(diagnosis_get_finding(diagnosis, i)->is_incorrect);
  g_assert_true(isnan(diagnosis->busy_seconds[VERDICT_HOST]));

  FILE *stream = fopen("t.json", "w");
  trace_write_chrome(made_up->trace, stream);
  g_assert_no_errno(fclose(stream));
  g_autoptr(Outcome) json = harness_shell("riffle diagnose --json t.json");
  assert_outcome(json, 0, "");
  assert_contains(json->out, "\"verdict\": null");
  assert_contains(json->out, cause);
  g_autoptr(Outcome) text = harness_shell("riffle diagnose t.json");
  assert_contains(text->out, "Verdict  none: ");
  g_assert_null(strstr(text->out, "-bound"));
  g_assert_null(strstr(text->out, "No findings"));
}

static void assert_link_bound(const MadeUpRun *made_up) {
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(made_up, MADE_UP_LINK);
  g_assert_cmpstr(diagnosis->no_verdict, ==, NULL);
  g_assert_cmpint(diagnosis->verdict, ==, VERDICT_LINK);
  assert_findings(diagnosis, "pageable-transfer");
}

static void test_no_command(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  made_up_call(&made_up, (Step){ACTIVITY_BUILD, .call = 9000});
  made_up_call(&made_up, (Step){ACTIVITY_ALLOCATE, MEMORY_DEVICE, MIB, .call = 10});
  assert_no_verdict(&made_up, "no command ran");
}

static void clear_stamps(guint64 *stamps) {
  memset(stamps, 0, STAMP_COUNT * sizeof *stamps);
}

/* As Mesa 22 does. */
static void count_from_zero(guint64 *stamps) {
  for (Stamp stamp = 0; stamp < STAMP_COUNT; stamp++)
    stamps[stamp] = stamp;
}

static void count_from_queued(guint64 *stamps) {
  for (Stamp stamp = 1; stamp < STAMP_COUNT; stamp++)
    stamps[stamp] = stamps[STAMP_QUEUED] + stamp;
}

/* As ROCm does after a suspend. */
static void start_a_minute_late(guint64 *stamps) {
  stamps[STAMP_START] += 60000 * MILLISECOND;
  stamps[STAMP_END] += 60000 * MILLISECOND;
}

static void test_unusable_stamps(void) {
  const struct {
    void (*change)(guint64 *stamps);
    const char *cause;
  } drivers[] = {{clear_stamps, "10 of 10 transfers and kernels have no device times"},
                 {count_from_zero, "10 of 10 transfers and kernels have no device times"},
                 {count_from_queued, "10 of 10 transfers and kernels have no device times"},
                 {start_a_minute_late, "the device's times contradict the host's clock by "}};
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  write_and_launch(&made_up, 5);
  assert_link_bound(&made_up);
  for (gsize i = 0; i < G_N_ELEMENTS(drivers); i++) {
    g_auto(MadeUpRun) changed = restamp(&made_up, drivers[i].change, FALSE);
    assert_no_verdict(&changed, drivers[i].cause);
  }
}

static void end_a_minute_late(guint64 *stamps) {
  stamps[STAMP_END] += 60000 * MILLISECOND;
}

static void test_commands_are_bound_by_what_the_host_saw(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  write_and_launch(&made_up, 5);
  g_auto(MadeUpRun) suspended = restamp(&made_up, start_a_minute_late, TRUE);
  assert_link_bound(&suspended);
  g_autoptr(Diagnosis) expected = made_up_diagnose(&made_up, MADE_UP_LINK);
  g_autoptr(Diagnosis) mended = made_up_diagnose(&suspended, MADE_UP_LINK);
  g_assert_cmpfloat_with_epsilon(mended->seconds, expected->seconds, 1e-4);
  g_assert_cmpfloat_with_epsilon(mended->busy_seconds[VERDICT_LINK], expected->busy_seconds[VERDICT_LINK], 1e-4);

  /* No shift fits commands that are longer than the host saw them take. */
  g_auto(MadeUpRun) stretched = restamp(&made_up, end_a_minute_late, TRUE);
  assert_no_verdict(&stretched, "the device's times contradict the host's clock by ");
}

static void test_unrecorded_commands_are_named(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  for (int i = 0; i < 2; i++)
    made_up_call(&made_up,
                 (Step){ACTIVITY_SETUP, .name = UNRECORDED_FETCH_NAME, .label = "clEnqueueOddEXT", .call = 1});
  write_and_launch(&made_up, 5);
  assert_link_bound(&made_up);
  made_up_save(&made_up, "t.json");
  g_autoptr(Outcome) text = harness_shell("riffle diagnose t.json");
  assert_contains(text->out, "\nNote     The program fetched clEnqueueOddEXT, which");
  g_autoptr(Outcome) json = harness_shell("riffle diagnose --json t.json");
  assert_contains(json->out, "\"unrecorded\": \"The program fetched clEnqueueOddEXT, which");
}

static void test_work_that_never_ended(void) {
  g_auto(MadeUpRun) stuck_at_once = made_up_start(FALSE);
  enqueue_without_end(&stuck_at_once);
  assert_no_verdict(&stuck_at_once, "1 of 1 transfers and kernels had not ended");

  /* A run that is interrupted has a verdict, and one that hangs has none. */
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  write_and_launch(&made_up, 5);
  enqueue_without_end(&made_up);
  trace_set_end(made_up.trace, 60 * MILLISECOND);
  assert_link_bound(&made_up);
  trace_set_end(made_up.trace, 3000 * MILLISECOND);
  assert_no_verdict(&made_up, "1 of 11 transfers and kernels had not ended when the program did, 2.95 s after");
}

static void test_work_that_failed(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  write_and_launch(&made_up, 2);
  made_up_call(&made_up, (Step){ACTIVITY_KERNEL, .status = -54});
  g_autoptr(Diagnosis) one_failure = made_up_diagnose(&made_up, MADE_UP_LINK);
  g_assert_null(one_failure->no_verdict);
  assert_findings(one_failure, "failed-call pageable-transfer");
  for (int i = 0; i < 8; i++)
    made_up_call(&made_up, (Step){ACTIVITY_KERNEL, .status = -54});
  assert_no_verdict(&made_up, "9 of 13 transfers and kernels failed");

  made_up_call(&made_up, (Step){ACTIVITY_ALLOCATE, MEMORY_DEVICE, GIB, .status = -4});
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  assert_findings(diagnosis, "device-memory-exhausted failed-call");
}

static void test_gaps(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  write_and_launch(&made_up, 5);
  trace_set_facts(made_up.trace, &(TraceFacts){.dropped_records = 5000});
  assert_link_bound(&made_up);
  trace_add_lost(made_up.trace, 700);
  assert_no_verdict(&made_up, "700 records were lost");
}

/* The host pauses for a millisecond between launches: at work, or without a core. */
static void test_busy_host(void) {
  for (gint64 waited = 0; waited <= 1000; waited += 500) {
    g_auto(MadeUpRun) made_up = made_up_start(FALSE);
    made_up_sample_core_wait(&made_up, 0);
    for (int i = 0; i < 20; i++) {
      made_up.now += 1000;
      made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .blocking = TRUE, .run = 100});
      made_up_sample_core_wait(&made_up, waited);
    }
    g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
    if (waited < 1000)
      g_assert_true(!diagnosis->no_verdict && diagnosis->verdict == VERDICT_HOST);
    else
      assert_contains(diagnosis->no_verdict, "threads waited for a core for up to 19 ms of the run's 21 ms");
  }
}

static void test_copies_of_unknown_direction(void) {
  const Memory kinds[] = {MEMORY_DEVICE, MEMORY_UNKNOWN};
  for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
    g_auto(MadeUpRun) made_up = made_up_start(FALSE);
    made_up_enqueue(&made_up, (Step){ACTIVITY_COPY, kinds[i], GIB, .run = 9000});
    made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .blocking = TRUE, .run = 1000});
    g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
    g_assert_cmpstr(diagnosis->no_verdict, ==,
                    kinds[i] == MEMORY_DEVICE
                        ? NULL
                        : "copies ran for 9 ms, and the trace does not say whether they crossed the link");
  }
}

static void test_cliloader_without_device_times(void) {
  harness_write(
      "t.json",
      "[{\"ph\":\"M\",\"name\":\"clintercept_start_time\",\"pid\":1,\"tid\":0},"
      "{\"ph\":\"X\",\"pid\":1,\"tid\":1,\"name\":\"clEnqueueNDRangeKernel( k )\",\"ts\":1,\"dur\":5},"
      "{\"ph\":\"X\",\"pid\":1,\"tid\":1,\"name\":\"clEnqueueMapBuffer( R; blocking )\",\"ts\":9,\"dur\":9e5}]",
      -1);
  g_autoptr(Outcome) outcome = harness_shell("riffle diagnose t.json");
  assert_contains(outcome->out, "Verdict  none: 1 of 1 transfers and kernels have no device times, which cliloader");
}

#define SLICE(name, rest) "{\"ph\":\"X\",\"pid\":1,\"ts\":1,\"name\":\"" name "\"," rest "}"
#define NAMED(what, name) "{\"ph\":\"M\",\"pid\":1,\"tid\":2,\"name\":\"" what "\",\"args\":{\"name\":\"" name "\"}}"

static void test_other_tools(void) {
  const char *const files[][2] = {
      {SLICE("cudaLaunchKernel", "\"tid\":1,\"dur\":2") "," SLICE("aten::mm", "\"tid\":\"stream 7\",\"dur\":2"),
       "t.json is a trace from PyTorch's profiler, not of OpenCL"},
      /* Chrome leaves out the length of a slice that has not ended. */
      {SLICE("RunTask", "\"tid\":1") "," NAMED("thread_name", "CrRendererMain"), "from the Chrome browser"},
      {NAMED("process_name", "/host:CPU"), "from TensorFlow's or JAX's profiler"},
      {SLICE("paint\\u001b", "\"tid\":\"gpu\",\"dur\":2"),
       "other than Riffle or cliloader, with events such as \"paint\\033\""},
      {SLICE("main", "\"tid\":1,\"dur\":2,\"cat\":\"call\""), "other than Riffle or cliloader"},
      {SLICE("clFinish", "\"tid\":1,\"dur\":2"), "other than Riffle or cliloader"},
      {"{\"ph\":\"B\",\"name\":\"main\",\"ts\":1}", "other than Riffle or cliloader"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(files); i++) {
    g_autofree char *text = g_strdup_printf("{\"traceEvents\": [%s]}", files[i][0]);
    harness_write("t.json", text, -1);
    g_autoptr(Outcome) outcome = harness_shell("riffle diagnose t.json");
    assert_outcome(outcome, 2, files[i][1]);
    g_assert_cmpstr(outcome->out, ==, "");
    g_assert_null(trace_load("t.json", 1024, NULL, NULL, NULL));
  }
}

static void test_pytorch_sample(void) {
  g_autofree char *path = harness_dup_sample("kineto/a100-alexnet.json.gz");
  if (!path)
    return;
  g_autoptr(GError) error = NULL;
  g_assert_null(operation_table_read(path, NULL, NULL, &error));
  assert_contains(error->message, "is a trace from PyTorch's profiler");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/no-verdict/no-command", test_no_command);
  g_test_add_func("/no-verdict/unusable-stamps", test_unusable_stamps);
  g_test_add_func("/no-verdict/bound-by-what-the-host-saw", test_commands_are_bound_by_what_the_host_saw);
  g_test_add_func("/no-verdict/unrecorded-commands", test_unrecorded_commands_are_named);
  g_test_add_func("/no-verdict/work-that-never-ended", test_work_that_never_ended);
  g_test_add_func("/no-verdict/work-that-failed", test_work_that_failed);
  g_test_add_func("/no-verdict/gaps", test_gaps);
  g_test_add_func("/no-verdict/cliloader-without-device-times", test_cliloader_without_device_times);
  g_test_add_func("/no-verdict/busy-host", test_busy_host);
  g_test_add_func("/no-verdict/copies-of-unknown-direction", test_copies_of_unknown_direction);
  g_test_add_func("/no-verdict/other-tools", test_other_tools);
  g_test_add_func("/no-verdict/pytorch-sample", test_pytorch_sample);
  return harness_run();
}

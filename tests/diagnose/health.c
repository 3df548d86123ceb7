/* The rules about failures, unfinished work, flushes and unused buffers, on made-up programs. */
#include "device/opencl.h"
#include "made-up-run.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#define ENDED (1000 * NS_PER_SECOND)
#define WORKER 1

static MadeUpRun start(TraceFacts facts) {
  MadeUpRun made_up = made_up_start(FALSE);
  facts.end = ENDED;
  made_up_set_details(&made_up, facts);
  return made_up;
}

/* `buffer` may be 0. */
static guint64 launch(MadeUpRun *made_up, guint64 buffer, guint64 access) {
  guint32 arguments = MADE_UP_LAUNCH(made_up, {buffer, 0, 64, access});
  return made_up_enqueue(made_up, (Step){ACTIVITY_KERNEL, .launch = arguments, .run = 5000});
}

static void assert_evidence(const MadeUpRun *made_up, const char *rule, const char *evidence) {
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(made_up, MADE_UP_LINK);
  assert_findings(diagnosis, rule);
  assert_contains(diagnosis_get_finding(diagnosis, 0)->evidence, evidence);
}

static void assert_healthy(const MadeUpRun *made_up) {
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(made_up, MADE_UP_LINK);
  assert_findings(diagnosis, "");
}

static void test_failed_calls(void) {
  g_auto(MadeUpRun) made_up = start((TraceFacts){0});
  launch(&made_up, 0, 0);
  for (guint i = 0; i < 3; i++) {
    made_up_call(&made_up, (Step){ACTIVITY_WRITE, .name = "clEnqueueWriteBuffer", .status = CL_INVALID_VALUE});
    made_up_call(&made_up, (Step){ACTIVITY_KERNEL, .name = "clEnqueueNDRangeKernel", .label = "blur",
                                  .status = CL_INVALID_WORK_GROUP_SIZE});
  }
  guint32 log = side_tables_add_log(trace_get_side_tables(made_up.trace), "1:1: error: 100%s\n\n1 error\xff\n");
  made_up_call(&made_up,
               (Step){ACTIVITY_BUILD, .name = "clBuildProgram", .status = CL_BUILD_PROGRAM_FAILURE, .log = log});
  assert_evidence(&made_up, "failed-call",
                  "clEnqueueWriteBuffer failed 3 times with CL_INVALID_VALUE (-30). clEnqueueNDRangeKernel for blur "
                  "failed 3 times with CL_INVALID_WORK_GROUP_SIZE (-54). clBuildProgram failed 1 time with "
                  "CL_BUILD_PROGRAM_FAILURE (-11). The build log says: \"1:1: error: 100%s | 1 error\uFFFD\"");
}

static void test_refusal_is_reported_once(void) {
  g_auto(MadeUpRun) made_up = start((TraceFacts){0});
  made_up_call(&made_up, (Step){ACTIVITY_ALLOCATE, .bytes = GIB, .status = CL_MEM_OBJECT_ALLOCATION_FAILURE});
  assert_evidence(&made_up, "device-memory-exhausted", "CL_MEM_OBJECT_ALLOCATION_FAILURE");
}

static void test_probes(void) {
  const struct {
    Step attempt, fallback;
  } probes[] = {
      {{ACTIVITY_ALLOCATE, .status = CL_IMAGE_FORMAT_NOT_SUPPORTED}, {ACTIVITY_ALLOCATE, .bytes = 64}},
      {{ACTIVITY_SETUP, .status = CL_INVALID_QUEUE_PROPERTIES}, {ACTIVITY_SETUP}},
      {{ACTIVITY_SETUP, .status = CL_INVALID_BINARY}, {ACTIVITY_BUILD}},
      {{ACTIVITY_BUILD, .status = CL_INVALID_BUILD_OPTIONS}, {ACTIVITY_BUILD}},
      {{ACTIVITY_KERNEL, .status = CL_INVALID_WORK_GROUP_SIZE, .stack = 1}, {ACTIVITY_KERNEL, .stack = 1}},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(probes); i++) {
    g_auto(MadeUpRun) made_up = start((TraceFacts){0});
    made_up_call(&made_up, (Step){ACTIVITY_SETUP, .status = CL_DEVICE_NOT_FOUND});
    made_up_call(&made_up, probes[i].attempt);
    assert_evidence(&made_up, "failed-call", opencl_status_name(probes[i].attempt.status));
    made_up_call(&made_up, probes[i].fallback);
    assert_healthy(&made_up);
  }
}

static void test_launch_that_falls_back(void) {
  for (guint64 next_buffer = 1; next_buffer <= 2; next_buffer++) {
    g_auto(MadeUpRun) made_up = start((TraceFacts){0});
    guint32 attempt = MADE_UP_LAUNCH(&made_up, {1, 0, 64, ARGUMENT_MAY_WRITE});
    made_up_call(&made_up, (Step){ACTIVITY_KERNEL, .launch = attempt, .status = CL_INVALID_WORK_GROUP_SIZE});
    launch(&made_up, next_buffer, ARGUMENT_MAY_WRITE);
    if (next_buffer == 1)
      assert_healthy(&made_up);
    else
      assert_evidence(&made_up, "failed-call", "CL_INVALID_WORK_GROUP_SIZE");
  }
}

static void test_sizes_tried_until_one_fits(void) {
  for (guint32 last_stack = 1; last_stack <= 2; last_stack++) {
    g_auto(MadeUpRun) made_up = start((TraceFacts){0});
    for (guint64 bytes = 4 * GIB; bytes > GIB; bytes /= 2)
      made_up_call(&made_up, (Step){ACTIVITY_ALLOCATE, .bytes = bytes, .status = CL_INVALID_BUFFER_SIZE, .stack = 1});
    guint64 buffer = made_up_call(&made_up, (Step){ACTIVITY_ALLOCATE, .bytes = GIB, .stack = last_stack});
    launch(&made_up, buffer, ARGUMENT_MAY_WRITE);
    if (last_stack == 1)
      assert_healthy(&made_up);
    else
      assert_evidence(&made_up, "device-memory-exhausted", "2 calls were refused");
  }
}

static MadeUpRun hang_on_user_event(TraceFacts facts) {
  MadeUpRun made_up = start(facts);
  launch(&made_up, 0, 0);
  guint64 gate = made_up_call(&made_up, (Step){ACTIVITY_USER_EVENT, .call = 1});
  made_up_enqueue(&made_up,
                  (Step){ACTIVITY_OTHER, .name = "clEnqueueMarkerWithWaitList", .after = gate, .never_runs = TRUE});
  made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .label = "blur", .never_runs = TRUE});
  made_up_call(&made_up, (Step){ACTIVITY_WAIT, .name = "clFinish", .unreturned = TRUE, .call = 2000000});
  return made_up;
}

static void test_hang(void) {
  g_auto(MadeUpRun) killed = hang_on_user_event((TraceFacts){.signal = SIGALRM});
  assert_evidence(&killed, "unfinished-work",
                  "The program died of signal 14 (SIGALRM) inside clFinish, after 2 s in that call. 1 command never "
                  "ran: the kernel blur on queue 1, which waits on a user event that nobody set.");
}

/* On a queue that runs out of order, later commands pass one that is held back. */
static void test_overtaken_commands(void) {
  g_auto(MadeUpRun) made_up = start((TraceFacts){0});
  made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .label = "unstamped", .never_runs = TRUE});
  launch(&made_up, 0, 0);
  assert_healthy(&made_up);
  guint64 gate = made_up_call(&made_up, (Step){ACTIVITY_USER_EVENT});
  made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .label = "held", .after = gate, .never_runs = TRUE});
  launch(&made_up, 0, 0);
  assert_evidence(&made_up, "unfinished-work", "The program exited. 1 command never ran: the kernel held");
}

static void test_a_hang_that_the_user_stopped(void) {
  const struct {
    gint64 microseconds, earlier;
    gboolean is_gated, is_hang;
  } waits[] = {{.microseconds = 2000000, .is_gated = TRUE, .is_hang = TRUE},
               {.microseconds = 5000, .is_gated = TRUE},
               {.microseconds = 2000000, .earlier = 1000, .is_hang = TRUE},
               {.microseconds = 2000000, .earlier = 1500000}};
  for (gsize i = 0; i < G_N_ELEMENTS(waits); i++) {
    g_auto(MadeUpRun) made_up = start((TraceFacts){.signal = SIGINT, .was_stopped = TRUE});
    made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .blocking = TRUE, .run = waits[i].earlier + 1});
    guint64 gate = waits[i].is_gated ? made_up_call(&made_up, (Step){ACTIVITY_USER_EVENT, .call = 1}) : 0;
    made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .after = gate, .never_runs = TRUE});
    made_up_call(&made_up, (Step){ACTIVITY_WAIT, .name = "clFinish", .thread = (guint32)getpid(), .unreturned = TRUE,
                                  .call = waits[i].microseconds});
    if (waits[i].is_hang)
      assert_evidence(&made_up, "unfinished-work", "The program was stopped inside clFinish, after 2 s");
    else
      assert_healthy(&made_up);
  }
}

static void test_crash_outside_opencl(void) {
  g_auto(MadeUpRun) made_up = start((TraceFacts){.signal = SIGSEGV});
  launch(&made_up, 0, 0);
  assert_evidence(&made_up, "unfinished-work", "(SIGSEGV). It was outside OpenCL");
}

static void test_untidy_exits(void) {
  g_auto(MadeUpRun) made_up = start((TraceFacts){0});
  launch(&made_up, 0, 0);
  /* Its stamps were lost, but the program saw it end. */
  guint64 polled = made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .never_runs = TRUE});
  made_up_call(&made_up, (Step){ACTIVITY_POLL, .after = polled, .flags = TRACE_POLL_SAW_END});
  made_up_enqueue(&made_up, (Step){ACTIVITY_UNMAP, .never_runs = TRUE});
  guint64 bell = made_up_call(&made_up, (Step){ACTIVITY_USER_EVENT});
  made_up_call(&made_up,
               (Step){ACTIVITY_WAIT, .name = "clWaitForEvents", .after = bell, .thread = WORKER, .unreturned = TRUE});
  assert_healthy(&made_up);
  made_up_enqueue(&made_up, (Step){ACTIVITY_READ, .never_runs = TRUE});
  assert_evidence(&made_up, "unfinished-work", "1 command never ended: the read on queue 1.");
}

static void test_exit_while_the_main_thread_waits(void) {
  g_auto(MadeUpRun) made_up = start((TraceFacts){0});
  guint64 bell = made_up_call(&made_up, (Step){ACTIVITY_USER_EVENT});
  made_up_call(&made_up, (Step){ACTIVITY_WAIT, .name = "clWaitForEvents", .after = bell, .thread = (guint32)getpid(),
                                .unreturned = TRUE});
  assert_evidence(&made_up, "unfinished-work", "clWaitForEvents waits on a user event that nobody set");
}

static MadeUpRun wait_for_callback(gboolean flushes, gboolean has_callback) {
  MadeUpRun made_up = start((TraceFacts){0});
  guint64 bell = made_up_call(&made_up, (Step){ACTIVITY_USER_EVENT, .queue = 2, .call = 1});
  guint64 kernel = launch(&made_up, 0, 0);
  if (flushes)
    made_up_call(&made_up, (Step){ACTIVITY_FLUSH, .call = 1});
  made_up_call(&made_up, (Step){ACTIVITY_WAIT, .name = "clWaitForEvents", .queue = 2, .after = bell, .call = 5000});
  made_up_call(&made_up, (Step){ACTIVITY_SET_EVENT, .queue = 2, .thread = WORKER, .after = bell,
                                .also_after = has_callback ? kernel : 0});
  return made_up;
}

static void test_unflushed_callback(void) {
  g_auto(MadeUpRun) unflushed = wait_for_callback(FALSE, TRUE);
  assert_evidence(&unflushed, "missing-flush", "a user event that the callback of the kernel on queue 1 sets");
  g_auto(MadeUpRun) flushed = wait_for_callback(TRUE, TRUE);
  assert_healthy(&flushed);
  g_auto(MadeUpRun) set_by_a_thread = wait_for_callback(FALSE, FALSE);
  assert_healthy(&set_by_a_thread);
}

static guint64 allocate(MadeUpRun *made_up, guint64 bytes) {
  return made_up_call(made_up, (Step){ACTIVITY_ALLOCATE, MEMORY_DEVICE, bytes});
}

static void test_buffers_never_used(void) {
  g_auto(MadeUpRun) made_up = start((TraceFacts){0});
  launch(&made_up, allocate(&made_up, GIB), ARGUMENT_MAY_WRITE);
  allocate(&made_up, 63 * MIB);
  assert_healthy(&made_up);
  allocate(&made_up, MIB);
  assert_evidence(&made_up, "unused-buffer",
                  "2 buffers of 64 MiB in all were never used by any command. The program held 1.06 GiB at its peak, "
                  "and 1.06 GiB were leaked");
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  g_assert_cmpuint(diagnosis_get_finding(diagnosis, 0)->bytes_wasted, ==, 64 * MIB);
  /* The trace does not say which buffers this one uses. */
  made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .run = 5000});
  assert_healthy(&made_up);
}

static void test_brief_unused_buffers(void) {
  g_auto(MadeUpRun) made_up = start((TraceFacts){0});
  for (guint i = 0; i < 10; i++)
    made_up_call(&made_up, (Step){ACTIVITY_RELEASE, .buffer = allocate(&made_up, 32 * MIB)});
  assert_healthy(&made_up);
}

static MadeUpRun make_a_buffer_each_turn(guint turns, guint64 access, gboolean comes_back, TraceFacts facts) {
  MadeUpRun made_up = start(facts);
  g_autofree guint64 *buffers = g_new0(guint64, turns);
  for (guint i = 0; i < turns; i++) {
    buffers[i] = allocate(&made_up, 32 * MIB);
    launch(&made_up, buffers[i], access);
  }
  for (guint i = 0; comes_back && i < turns; i++)
    launch(&made_up, buffers[i], ARGUMENT_MAY_READ);
  return made_up;
}

static void test_pile_of_buffers(void) {
  g_auto(MadeUpRun) leaks = make_a_buffer_each_turn(11, ARGUMENT_MAY_WRITE, FALSE, (TraceFacts){0});
  assert_evidence(&leaks, "unused-buffer", "10 buffers of 320 MiB in all were not released after their last use");
  g_auto(MadeUpRun) few = make_a_buffer_each_turn(5, ARGUMENT_MAY_WRITE, FALSE, (TraceFacts){0});
  assert_healthy(&few);
  g_auto(MadeUpRun) keeps = make_a_buffer_each_turn(11, ARGUMENT_MAY_WRITE, TRUE, (TraceFacts){0});
  assert_healthy(&keeps);
  TraceFacts stopped = {.was_stopped = TRUE};
  g_auto(MadeUpRun) may_fetch_later = make_a_buffer_each_turn(11, ARGUMENT_MAY_WRITE, FALSE, stopped);
  assert_healthy(&may_fetch_later);
  g_auto(MadeUpRun) leaking_server = make_a_buffer_each_turn(11, ARGUMENT_MAY_READ, FALSE, stopped);
  assert_evidence(&leaking_server, "unused-buffer", "not released when the trace ended");
}

static void test_program_that_gives_up(void) {
  g_auto(MadeUpRun) made_up = start((TraceFacts){.exit_code = 1});
  allocate(&made_up, GIB);
  made_up_call(&made_up, (Step){ACTIVITY_RELEASE, .buffer = allocate(&made_up, GIB)});
  assert_healthy(&made_up);
}

/* Each leaves its one buffer for its exit to free. */
static void test_one_process_after_another(void) {
  g_auto(MadeUpRun) made_up = start((TraceFacts){0});
  for (guint32 process = 1; process <= 10; process++) {
    made_up_call(&made_up, (Step){ACTIVITY_ALLOCATE, MEMORY_DEVICE, 32 * MIB, .process = process, .call = 1});
    made_up_call(&made_up, (Step){ACTIVITY_SETUP, .process = process, .call = 1});
  }
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  assert_findings(diagnosis, "");
  g_assert_cmpuint(diagnosis->profile.peak_bytes, ==, 32 * MIB);
}

static void test_trace_without_details(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  allocate(&made_up, GIB);
  launch(&made_up, 0, 0);
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  assert_findings(diagnosis, "");
  const char *rules[] = {"unfinished-work", "unused-buffer", "unused-transfer", "round-trip", "repeated-upload"};
  for (gsize i = 0; i < G_N_ELEMENTS(rules); i++)
    g_assert_nonnull(find_unchecked(diagnosis, rules[i]));
  g_assert_null(find_unchecked(diagnosis, "failed-call"));
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/diagnose/health/failed-calls", test_failed_calls);
  g_test_add_func("/diagnose/health/refusal-is-reported-once", test_refusal_is_reported_once);
  g_test_add_func("/diagnose/health/probes", test_probes);
  g_test_add_func("/diagnose/health/hang", test_hang);
  g_test_add_func("/diagnose/health/a-hang-that-the-user-stopped", test_a_hang_that_the_user_stopped);
  g_test_add_func("/diagnose/health/overtaken-commands", test_overtaken_commands);
  g_test_add_func("/diagnose/health/crash-outside-opencl", test_crash_outside_opencl);
  g_test_add_func("/diagnose/health/untidy-exits", test_untidy_exits);
  g_test_add_func("/diagnose/health/exit-while-the-main-thread-waits", test_exit_while_the_main_thread_waits);
  g_test_add_func("/diagnose/health/unflushed-callback", test_unflushed_callback);
  g_test_add_func("/diagnose/health/buffers-never-used", test_buffers_never_used);
  g_test_add_func("/diagnose/health/brief-unused-buffers", test_brief_unused_buffers);
  g_test_add_func("/diagnose/health/pile-of-buffers", test_pile_of_buffers);
  g_test_add_func("/diagnose/health/trace-without-details", test_trace_without_details);
  g_test_add_func("/diagnose/health/launch-that-falls-back", test_launch_that_falls_back);
  g_test_add_func("/diagnose/health/sizes-tried-until-one-fits", test_sizes_tried_until_one_fits);
  g_test_add_func("/diagnose/health/program-that-gives-up", test_program_that_gives_up);
  g_test_add_func("/diagnose/health/one-process-after-another", test_one_process_after_another);
  return harness_run();
}

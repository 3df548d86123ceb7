/* Leaks, and calls that are made to fail. */
#include "card-context.h"

#include <string.h>

static void assert_live(const char *expected) {
  g_autofree char *live = simcard_dup_live();
  g_assert_cmpstr(live, ==, expected);
}

static void test_live_objects(void) {
  cl_event event = NULL;
  cl_mem buffer = card_context_buffer_of(0);
  void *svm = clSVMAlloc(card.context, 0, SMALL, 0);
  assert_cl(card_context_launch(buffer, buffer, 1, &event));
  void *host = card_context_map(buffer, CL_MAP_READ, SMALL);
  assert_live(
      "contexts: 1, queues: 2, buffers: 1, SVM allocations: 1, programs: 1, kernels: 1, events: 1, mappings: 1");
  card_context_unmap(buffer, host);
  clSVMFree(card.context, svm);

  assert_cl(clRetainEvent(event));
  assert_cl(clReleaseEvent(event));
  g_assert_cmpuint(simcard_state().live[SIMCARD_EVENT], ==, 1);
  assert_cl(clReleaseEvent(event));
  g_assert_cmpint(clReleaseEvent(event), ==, CL_INVALID_EVENT);
  assert_violation("clReleaseEvent: the event was released");
}

static void test_abandoned_mapping(void) {
  cl_mem buffer = card_context_buffer_of(0);
  card_context_map(buffer, CL_MAP_READ, SMALL);
  g_ptr_array_remove(card.buffers, buffer);
  assert_live("contexts: 1, queues: 2, mappings: 1");
  simcard_configure("");
}

static Outcome *run_child(const char *settings, const char *test) {
  g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *quoted = g_shell_quote(self);
  return harness_shell("RIFFLE_SIMCARD_SETTINGS=%s %s %s", settings, quoted, test);
}

/* The child's part, which takes its settings from the environment. */
static int make_a_context(gboolean leaks) {
  cl_int status = CL_SUCCESS;
  cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU, NULL, NULL, &status);
  return context && !leaks ? -clReleaseContext(context) : -status;
}

static void test_report_at_exit(void) {
  g_autoptr(Outcome) leaky = run_child("pose=amd", "leak"), clean = run_child("pose=amd", "release");
  assert_outcome(leaky, 0, "simcard: never released: contexts: 1\n");
  g_assert_cmpint(clean->status, ==, 0);
  g_assert_null(strstr(clean->err, "simcard:"));
}

static void test_settings_from_the_environment(void) {
  g_autoptr(Outcome) failed = run_child("fail=2,fail_status=-6", "release"), mistyped = run_child("memroy=1M", "leak");
  g_assert_cmpint(failed->status, ==, -CL_OUT_OF_HOST_MEMORY);
  assert_outcome(mistyped, 125, "simcard: 'memroy=1M' is not a setting");
}

static void test_nth_call(void) {
  for (int for_good = 0; for_good < 2; for_good++) {
    simcard_fail(3, for_good);
    for (int call = 1; call <= 5; call++) {
      gboolean fails = call == 3 || (for_good && call > 3);
      g_assert_cmpint(clFlush(card.queue), ==, fails ? CL_OUT_OF_RESOURCES : CL_SUCCESS);
      g_assert_cmpint(simcard_state().failure_fired, ==, call >= 3);
      g_assert_cmpuint(simcard_state().calls, ==, call);
    }
  }
  simcard_fail(0, FALSE);
}

static void test_failed_cleanup_leaks_nothing(void) {
  cl_mem buffer = clCreateBuffer(card.context, 0, SMALL, NULL, NULL);
  void *host = card_context_map(buffer, CL_MAP_WRITE, SMALL);
  simcard_fail(1, FALSE);
  g_assert_cmpint(clEnqueueUnmapMemObject(card.queue, buffer, host, 0, NULL, NULL), ==, CL_OUT_OF_RESOURCES);
  simcard_fail(1, FALSE);
  g_assert_cmpint(clReleaseMemObject(buffer), ==, CL_OUT_OF_RESOURCES);
  assert_live("contexts: 1, queues: 2");
}

static void read_past_a_failed_wait(gboolean for_good, guint8 expected) {
  guint8 host[SMALL] = {0};
  assert_cl(clEnqueueReadBuffer(card.queue, card_context_buffer_of(1), CL_FALSE, 0, SMALL, host, 0, NULL, NULL));
  simcard_fail(1, for_good);
  g_assert_cmpint(clFinish(card.queue), ==, CL_OUT_OF_RESOURCES);
  assert_bytes(host, 0);
  simcard_fail(0, FALSE);
  assert_cl(clFinish(card.queue));
  assert_bytes(host, expected);
}

static void test_failed_wait(void) {
  read_past_a_failed_wait(FALSE, 1);
  read_past_a_failed_wait(TRUE, 0);
}

/* A careful program: it stops at the first error, and waits before it frees. */
static gboolean round_trip(void) {
  g_autofree guint8 *result = g_malloc0(SMALL);
  cl_mem pinned = clCreateBuffer(card.context, CL_MEM_ALLOC_HOST_PTR, SMALL, NULL, NULL);
  cl_mem buffer = pinned ? clCreateBuffer(card.context, 0, SMALL, NULL, NULL) : NULL;
  void *host =
      buffer ? clEnqueueMapBuffer(card.queue, pinned, CL_TRUE, CL_MAP_WRITE, 0, SMALL, 0, NULL, NULL, NULL) : NULL;
  cl_event written = NULL;
  gboolean done = host && !card_context_write(buffer, memset(host, 3, SMALL), SMALL, &written) &&
                  !clFlush(card.queue) &&
                  !clEnqueueReadBuffer(card.other_queue, buffer, CL_FALSE, 0, SMALL, result, 1, &written, NULL) &&
                  !clFinish(card.other_queue);
  if (done)
    assert_bytes(result, 3);
  else
    clFinish(card.other_queue);
  if (host)
    clEnqueueUnmapMemObject(card.queue, pinned, host, 0, NULL, NULL);
  g_clear_pointer(&written, clReleaseEvent);
  g_clear_pointer(&buffer, clReleaseMemObject);
  g_clear_pointer(&pinned, clReleaseMemObject);
  return done;
}

static void test_sweep(void) {
  const guint64 calls_of_work = 7, calls_of_cleanup = 4;
  for (int for_good = 0; for_good < 2; for_good++)
    for (guint64 nth = 1; nth <= calls_of_work + calls_of_cleanup + 1; nth++) {
      simcard_fail(nth, for_good);
      g_assert_cmpint(round_trip(), ==, nth > calls_of_work);
      g_assert_cmpint(simcard_state().failure_fired, ==, nth <= calls_of_work + calls_of_cleanup);
      assert_live("contexts: 1, queues: 2");
    }
  simcard_fail(0, FALSE);
}

static void test_program_from_binary(void) {
  size_t size = 0;
  card_context_kernel();
  assert_cl(clGetProgramInfo(card.program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
  g_autofree const guint8 *binary = g_malloc(size);
  assert_cl(clGetProgramInfo(card.program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
  assert_cl(clReleaseKernel(card.add));
  assert_cl(clReleaseProgram(card.program));
  card.program = clCreateProgramWithBinary(card.context, 1, &card.device, &size, &binary, NULL, NULL);
  simcard_fail(1, FALSE);
  g_assert_cmpint(clBuildProgram(card.program, 0, NULL, NULL, NULL, NULL), ==, CL_OUT_OF_RESOURCES);
  assert_cl(clBuildProgram(card.program, 0, NULL, NULL, NULL, NULL));
  card.add = clCreateKernel(card.program, "add", NULL);
  cl_mem buffer = card_context_buffer_of(1);
  assert_cl(card_context_launch(buffer, buffer, 1, NULL));
  assert_buffer(buffer, 2);
}

int main(int argc, char **argv) {
  simcard_install();
  if (argc == 2 && argv[1][0] != '-')
    return make_a_context(g_str_equal(argv[1], "leak"));
  harness_init(&argc, &argv);
  card_context_add("/simcard/faults/live-objects", "", test_live_objects);
  card_context_add("/simcard/faults/abandoned-mapping", "", test_abandoned_mapping);
  g_test_add_func("/simcard/faults/report-at-exit", test_report_at_exit);
  g_test_add_func("/simcard/faults/settings-from-the-environment", test_settings_from_the_environment);
  card_context_add("/simcard/faults/nth-call", "", test_nth_call);
  card_context_add("/simcard/faults/failed-cleanup-leaks-nothing", "", test_failed_cleanup_leaks_nothing);
  card_context_add("/simcard/faults/failed-wait", "hold=600000", test_failed_wait);
  card_context_add("/simcard/faults/sweep", "", test_sweep);
  card_context_add("/simcard/faults/program-from-binary", "", test_program_from_binary);
  return harness_run();
}

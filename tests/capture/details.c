/* What the layer records of kernels' arguments, builds, events and contents. */
#include "capture/layer/build-log.h"
#include "device/opencl.h"
#include "recording.h"

#define WRITE "clEnqueueWriteBuffer"
#define READ "clEnqueueReadBuffer"

/* Counts from 0. `bytes` of 0 matches any size. */
static const TraceRecord *nth_call(const CapturedRun *recording, const char *name, guint64 bytes, guint index) {
  for (guint i = 0; i < recording->records->len; i++) {
    const TraceRecord *call = &g_array_index(recording->records, TraceRecord, i);
    if (call->kind == RECORD_CALL && g_str_equal(call->name, name) && (!bytes || call->bytes == bytes) && index-- == 0)
      return call;
  }
  g_error("too few calls of %s were recorded", name);
}

static const KernelLaunch *nth_launch(const CapturedRun *recording, guint index) {
  const KernelLaunch *launch = side_tables_get_launch(trace_get_side_tables(recording->trace),
                                                      nth_call(recording, "clEnqueueNDRangeKernel", 0, index)->launch);
  g_assert_nonnull(launch);
  return launch;
}

static void test_arguments(void) {
  g_autoptr(CapturedRun) recording = record_cleanly("subject arguments");
  const BufferArgument expected[] = {
      {.buffer = nth_call(recording, "clCreateBuffer", 0, 0)->id,
       .offset = 1024,
       .bytes = 512,
       .access = ARGUMENT_MAY_READ},
      {.buffer = nth_call(recording, "clCreateBuffer", 0, 1)->id, .bytes = 4096, .access = ARGUMENT_MAY_WRITE}};
  const KernelLaunch *first = nth_launch(recording, 0);
  g_assert_cmpmem(first->arguments, first->count * sizeof *expected, expected, sizeof expected);
  g_assert_false(first->reaches_more);
  g_assert_true(nth_launch(recording, 1) == first);

  const KernelLaunch *with_null = nth_launch(recording, 2);
  g_assert_cmpmem(with_null->arguments, with_null->count * sizeof *expected, &expected[1], sizeof *expected);
  const KernelLaunch *clone = nth_launch(recording, 3);
  g_assert_cmpmem(clone->arguments, clone->count * sizeof *expected, expected, sizeof expected);
  const guint64 global_size[] = {3, 1, 0}, local_size[] = {1, 1, 0};
  g_assert_cmpmem(clone->global_size, sizeof global_size, global_size, sizeof global_size);
  g_assert_cmpmem(clone->local_size, sizeof local_size, local_size, sizeof local_size);

  const KernelLaunch *shared = nth_launch(recording, 4);
  g_assert_true(shared->reaches_more);
  g_assert_cmpuint(shared->arguments[0].buffer, ==, find_call(recording, "clSVMAlloc", 2048)->id);
  g_assert_cmpuint(find_call(recording, WRITE, 100)->offset, ==, 1040);
  g_assert_cmpuint(find_call(recording, WRITE, 100)->content, ==, 0);

  const TraceRecord *refused = find_call(recording, "clSetKernelArg", 0);
  g_assert_cmpint(refused->status, ==, CL_INVALID_ARG_INDEX);
  g_assert_cmpstr(refused->label, ==, "blend");
  g_assert_cmpint(nth_call(recording, "clCreateKernel", 0, 1)->status, ==, CL_INVALID_KERNEL_NAME);
  g_assert_cmpuint(recording->report.failed_calls, ==, 2);
}

static void test_builds(void) {
  g_autoptr(CapturedRun) recording = record("subject builds");
  g_assert_cmpint(recording->report.exit_code, ==, 0);
  const TraceRecord *builds[4];
  for (guint i = 0; i < G_N_ELEMENTS(builds); i++)
    builds[i] = nth_call(recording, "clBuildProgram", 0, i);
  g_assert_cmpuint(builds[0]->content, !=, 0);
  g_assert_cmpuint(builds[1]->content, ==, builds[0]->content);
  g_assert_cmpuint(builds[2]->content, !=, builds[0]->content);
  g_assert_cmpuint(builds[3]->content, !=, builds[0]->content);
  g_assert_cmpuint(builds[0]->log, ==, 0);
  const char *log = side_tables_get_log(trace_get_side_tables(recording->trace), builds[3]->log);
  g_assert_nonnull(strstr(log, "undeclared identifier 'missing'"));
  g_assert_null(strstr(log, "secret"));
  g_assert_null(strchr(log, '/'));
  g_assert_cmpint(find_call(recording, "clCreateProgramWithSource", 0)->activity, ==, ACTIVITY_SETUP);
}

static void test_logs_keep_only_messages(void) {
  static const struct {
    const char *log, *kept;
  } cases[] = {
      {"<kernel>:2:9: error: expected ';'\nputs(\"error: secret\")\n        ^~~\n        ;\n",
       "<kernel>:2:9: error: expected ';'"},
      {"/home/a user/k.cl:7:1: warning: unused\n10007 | error(secret,\n10008 | error);\n      | ^\n1 error generated.",
       "k.cl:7:1: warning: unused\n1 error generated."},
      {"error: /tmp/pocl/tempfile_Ab12.cl:1:5: bad operands to '/' in a / b\n",
       "error: <source>:1:5: bad operands to '/' in a / b"},
      {"\"/tmp/OCL1.cl\", line 3: error: no type\n  secret x;\n  ^\n", "\"OCL1.cl\", line 3: error: no type"},
      {"In file included from /home/me/a.cl:1:\nptxas fatal   : Unresolved extern function 'f'",
       "ptxas fatal   : Unresolved extern function 'f'"},
      {"error: cannot write /tmp/", "error: cannot write "},
      {"", ""},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *log = g_strdup(cases[i].log);
    build_log_keep_messages(log);
    g_assert_cmpstr(log, ==, cases[i].kept);
  }
}

/* The set of a callback may be logged before the set that let it run. */
static const TraceRecord *find_set(const CapturedRun *recording, guint64 gate) {
  const TraceRecord *set = nth_call(recording, "clSetUserEventStatus", 0, 0);
  return set->waits[0] == gate ? set : nth_call(recording, "clSetUserEventStatus", 0, 1);
}

static void test_events(void) {
  g_autoptr(CapturedRun) recording = record_cleanly("subject events");
  guint64 first_gate = nth_call(recording, "clCreateUserEvent", 0, 0)->id;
  guint64 second_gate = nth_call(recording, "clCreateUserEvent", 0, 1)->id;
  const TraceRecord *write = find_call(recording, WRITE, 1);
  g_assert_cmpuint(write->waits[0], ==, first_gate);
  g_assert_cmpuint(find_call(recording, "clWaitForEvents", 0)->waits[0], ==, second_gate);
  g_assert_cmpuint(find_set(recording, first_gate)->waits[1], ==, 0);
  g_assert_cmpuint(find_set(recording, second_gate)->waits[1], ==, write->id);

  g_assert_cmpuint(count_records(recording, RECORD_CALL, "clGetEventInfo"), ==, 2);
  for (guint i = 0; i < 2; i++) {
    const TraceRecord *run = nth_call(recording, "clGetEventInfo", 0, i);
    g_assert_true(run->activity == ACTIVITY_POLL && run->waits[0] == write->id);
    g_assert_cmpuint(run->flags, ==, i == 1 ? TRACE_POLL_SAW_END : 0);
  }
  g_assert_cmpint(find_call(recording, "clGetSupportedImageFormats", 0)->status, <, 0);
  g_assert_cmpuint(recording->report.failed_calls, ==, 1);
}

static guint64 content_of(const CapturedRun *recording, const TraceRecord *call) {
  return call->enqueued ? find_completion(recording, call)->content : call->content;
}

static void test_equal_bytes_have_equal_hashes(void) {
  g_autoptr(CapturedRun) recording = record_cleanly("--contents subject same-bytes");
  g_assert_true(trace_get_facts(recording->trace).has_contents);
  guint64 content = find_call(recording, "clCreateBuffer", 256)->content;
  g_assert_cmpuint(content, !=, 0);
  const char *const names[] = {
      READ, WRITE, WRITE "Rect", READ "Rect", "clCreateImage", "clEnqueueWriteImage", "clEnqueueReadImage"};
  for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
    g_assert_cmpuint(content_of(recording, nth_call(recording, names[i], 0, 0)), ==, content);
  g_assert_cmpuint(find_call(recording, WRITE, 255)->content, !=, content);

  const TraceRecord *rectangle = find_call(recording, WRITE "Rect", 256);
  g_assert_true(rectangle->offset == 136 && rectangle->row_bytes == 32);
  g_assert_cmpuint(find_call(recording, READ "Rect", 256)->row_bytes, ==, 0);
  const TraceRecord *image = find_call(recording, "clEnqueueWriteImage", 256);
  g_assert_true(image->offset == 196 && image->row_bytes == 32);

  g_assert_cmpuint(count_records(recording, RECORD_WORK, HASHING_WORK_NAME), >=, 8);
  g_autoptr(CapturedRun) again = record_cleanly("--contents subject same-bytes");
  g_assert_cmpuint(find_call(again, "clCreateBuffer", 256)->content, !=, content);
}

static void test_no_hash_is_early_or_late(void) {
  g_autoptr(CapturedRun) recording = record_cleanly("--contents subject late-bytes");
  const guint64 known[] = {101, 102, 104};
  for (gsize i = 0; i < G_N_ELEMENTS(known); i++) {
    guint64 content = content_of(recording, find_call(recording, READ, known[i]));
    g_assert_cmpuint(content, !=, 0);
    g_assert_cmpuint(content, ==, find_call(recording, WRITE, known[i])->content);
  }
  /* On a busy host, the layer's timer may see these reads end in time. */
  guint64 revealed = content_of(recording, find_call(recording, READ, 103));
  g_assert_true(revealed == 0 || revealed == find_call(recording, WRITE, 103)->content);
  guint64 filled = nth_call(recording, WRITE, 104, 1)->content;
  g_assert_true(filled == 0 || filled == find_call(recording, WRITE, 104)->content);
  g_assert_cmpuint(nth_call(recording, WRITE, 105, 1)->content, ==, 0);
  g_assert_cmpuint(content_of(recording, find_call(recording, READ, 106)), ==, 0);
}

static void test_withdrawn_memory_is_left_alone(void) {
  g_autoptr(CapturedRun) recording = record_cleanly("--contents subject withdrawn-bytes");
  g_assert_cmpuint(count_records(recording, RECORD_CALL, READ), >=, 2);
}

static void test_the_summary_counts_failures(void) {
  g_autoptr(Outcome) traced = harness_shell("riffle trace --contents -o t.json -- \"$RIFFLE_SUBJECT\" events");
  g_assert_nonnull(strstr(traced->err, "riffle: 1 OpenCL call failed"));
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/details/arguments", test_arguments);
  g_test_add_func("/details/builds", test_builds);
  g_test_add_func("/details/logs-keep-only-messages", test_logs_keep_only_messages);
  g_test_add_func("/details/events", test_events);
  g_test_add_func("/details/equal-bytes-have-equal-hashes", test_equal_bytes_have_equal_hashes);
  g_test_add_func("/details/no-hash-is-early-or-late", test_no_hash_is_early_or_late);
  g_test_add_func("/details/withdrawn-memory-is-left-alone", test_withdrawn_memory_is_left_alone);
  g_test_add_func("/details/the-summary-counts-failures", test_the_summary_counts_failures);
  return harness_run();
}

/* Stored traces, sound and damaged, through the command line and into a Trace. */
#include "device/link-rate.h"
#include "made-up-run.h"
#include "support/json.h"
#include "trace/chrome.h"

#include <string.h>

#define QUEUE_NAME                                                                                                     \
  "{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":1,\"tid\":\"1.1\",\"args\":{\"name\":\"IOQ 0x1.0.0 Card (A) "        \
  "(CL_DEVICE_TYPE_GPU)\"}}"
#define SLICE(tid, name, ts, dur, id)                                                                                  \
  ",\n{\"ph\":\"X\",\"pid\":1,\"tid\":" tid ",\"name\":\"" name "\",\"ts\":" ts ",\"dur\":" dur                        \
  ",\"args\":{\"id\":" id "}}"
/* A gigabyte in a second. The command stands before its call, as cliloader may have it. */
#define SLOW_WRITE                                                                                                     \
  "[" QUEUE_NAME SLICE("\"1.1\"", "clEnqueueWriteBuffer( 1000000000 bytes )", "10", "1e6", "0")                        \
      SLICE("1", "clEnqueueWriteBuffer( blocking )", "5", "1000010", "0")

static json_object *dup_report(const char *arguments) {
  g_autoptr(Outcome) outcome = harness_shell("riffle diagnose --json %s", arguments);
  assert_outcome(outcome, 0, "");
  json_object *report = json_tokener_parse(outcome->out);
  g_assert_nonnull(report);
  return report;
}

static json_object *at(json_object *report, const char *pointer) {
  json_object *found = NULL;
  return json_pointer_get(report, pointer, &found) == 0 ? found : NULL;
}

#define text_at(report, pointer) json_object_get_string(at(report, pointer))
#define number_at(report, pointer) json_object_get_double(at(report, pointer))

static void test_format_1(void) {
  g_autofree char *path = harness_dup_data("trace-format-1.json");
  g_autofree char *quoted = g_shell_quote(path);
  g_autoptr(json_object) report = dup_report(quoted);
  g_assert_cmpfloat(number_at(report, "/format"), ==, 1);
  g_assert_cmpstr(text_at(report, "/verdict"), ==, "link-bound");
  g_assert_cmpstr(text_at(report, "/findings/0/rule"), ==, "pageable-transfer");
  g_assert_cmpstr(text_at(report, "/findings/0/remedy"), ==, "Run with --transfer pinned.");
  g_assert_cmpstr(text_at(report, "/findings/0/options/transfer"), ==, "pinned");
  g_assert_cmpfloat(number_at(report, "/findings/0/event_count"), ==, 4);
  g_assert_cmpfloat(number_at(report, "/transfers/0/bytes"), ==, 4 * MIB);
  g_assert_null(at(report, "/unchecked/0"));

  g_autoptr(Outcome) text = harness_shell("gzip <%s | riffle diagnose /dev/stdin", quoted);
  assert_contains(text->out, "Verdict  link-bound: the link is busy for ");
  assert_contains(text->out, "\nOverlap  ");
  assert_contains(text->out, "\nupload     heap                    4       4 MiB ");
  assert_contains(text->out, "\n1. pageable-transfer: ");
}

static Trace *load(const char *path) {
  g_autoptr(GError) error = NULL;
  Trace *trace = trace_load(path, TRACE_DEFAULT_CAPACITY, NULL, NULL, &error);
  g_assert_no_error(error);
  return trace;
}

static void save(Trace *trace, const char *path) {
  FILE *stream = fopen(path, "w");
  g_assert_nonnull(stream);
  trace_write_chrome(trace, stream);
  g_assert_no_errno(fclose(stream));
}

static void test_round_trip(void) {
  g_auto(MadeUpRun) made_up = made_up_start(TRUE);
  trace_set_facts(made_up.trace,
                  &(TraceFacts){.program = "made \"up\"", .dropped_records = 27, .lost_records = 7, .end = 987654});
  guint64 buffer = made_up_call(&made_up, (Step){ACTIVITY_ALLOCATE, MEMORY_USE_HOST, MIB, 1, 8, 4097, .call = 3});
  guint64 map = made_up_enqueue(
      &made_up, (Step){ACTIVITY_MAP, MEMORY_USE_HOST, MIB, buffer, 2, .blocking = TRUE, .run = 9, .on_core = 4});
  made_up_sample_core_wait(&made_up, 5);
  made_up_stage(&made_up, 20);
  made_up_enqueue(&made_up, (Step){ACTIVITY_KERNEL, .label = "é", .queue = 1, .after = map, .call = 2, .run = 30});
  made_up_call(&made_up, (Step){ACTIVITY_WRITE, .status = -4});
  made_up_phase(&made_up, "search", 1);
  save(made_up.trace, "first.json");
  g_autoptr(Trace) loaded = load("first.json");
  save(loaded, "second.json");
  g_autofree char *first = harness_dup_contents("first.json");
  g_autofree char *second = harness_dup_contents("second.json");
  g_assert_cmpstr(first, ==, second);
  assert_contains(second, "\"processor_time\":4.000");
  assert_contains(second, "\"microseconds\":5.000");
}

static void test_older_command_line_goes_no_further(void) {
  harness_write("old.json",
                "[{\"ph\":\"M\",\"name\":\"riffle_trace\",\"args\":{\"format\":1,\"program\":\"/home/hunter2/app -p "
                "a/hunter2\"}}]",
                -1);
  g_autoptr(Trace) trace = load("old.json");
  g_assert_cmpstr(trace_get_program(trace), ==, "app");
  save(trace, "new.json");
  g_autofree char *saved = harness_dup_contents("new.json");
  g_assert_null(strstr(saved, "hunter2"));
}

/* cliloader does not record whether threads had a core. */
static void test_cliloader_slow_wait(void) {
  harness_write("t.json",
                "[" QUEUE_NAME SLICE("1", "clEnqueueMapBuffer( WI; blocking )", "0", "4", "0")
                    SLICE("1", "clEnqueueUnmapMemObject( WI )", "10", "5", "1")
                        SLICE("1", "clFinish", "16", "1000000", "2")
                            SLICE("\"1.1\"", "clEnqueueUnmapMemObject( WI; 536870912 bytes )", "14", "0.002", "1"),
                -1);
  g_autoptr(json_object) report = dup_report("t.json");
  g_assert_null(at(report, "/findings/0"));
  g_assert_null(at(report, "/transfers/0"));
  g_assert_null(at(report, "/verdict"));
  assert_contains(text_at(report, "/no_verdict"), "maps held the device up for 1 s that no event shows");
  assert_contains(text_at(report, "/unchecked"), "missing-flush");
}

/* The first barrier has no command, and the second's spans its wait. */
static void test_cliloader_barriers(void) {
  harness_write("t.json",
                SLOW_WRITE SLICE("1", "clEnqueueBarrier", "1", "1", "0")
                    SLICE("1", "clEnqueueBarrierWithWaitList", "3", "1", "7")
                        SLICE("\"1.1\"", "clEnqueueBarrierWithWaitList", "4", "1000010", "7"),
                -1);
  g_autoptr(json_object) report = dup_report("t.json");
  g_assert_cmpstr(text_at(report, "/verdict"), ==, "link-bound");
  g_assert_cmpfloat(number_at(report, "/commands"), ==, 2);
  g_assert_cmpfloat(number_at(report, "/busy_seconds/kernel"), <, 1e-6);
}

static void test_cliloader_samples(void) {
  const char *const samples[][2] = {{"cliloader/map-loop-h200.json", "map-readback"},
                                    {"cliloader/clpeak-pocl.json", "copy-on-shared-memory"}};
  for (gsize i = 0; i < G_N_ELEMENTS(samples); i++) {
    g_autofree char *path = harness_dup_sample(samples[i][0]);
    if (!path)
      return;
    g_autoptr(Trace) trace = load(path);
    save(trace, "saved.json");
    g_autofree char *quoted = g_shell_quote(path);
    const char *paths[] = {quoted, "saved.json"};
    for (gsize j = 0; j < G_N_ELEMENTS(paths); j++) {
      g_autoptr(json_object) report = dup_report(paths[j]);
      g_assert_cmpstr(text_at(report, "/findings/0/rule"), ==, samples[i][1]);
      g_assert_null(at(report, "/findings/1"));
    }
  }
}

static void test_link_rates(void) {
  harness_write("t.json", SLOW_WRITE, -1);
  g_autoptr(json_object) unjudged = dup_report("t.json");
  g_assert_null(at(unjudged, "/findings/0"));
  assert_contains(text_at(unjudged, "/unchecked"), "pageable-transfer");

  link_rate_store("Card (A)", "any", (LinkRate){4e9, 4e9});
  g_autoptr(json_object) cached = dup_report("t.json");
  g_assert_cmpfloat_with_epsilon(number_at(cached, "/findings/0/seconds_lost"), 0.75, 1e-4);

  harness_write("bench.json",
                "{\"format\": 1, \"device\": \"Card (A)\", \"results\": [], \"link\": "
                "{\"upload_bytes_per_second\": 2e9, \"download_bytes_per_second\": 9e9}}",
                -1);
  g_autoptr(json_object) given = dup_report("t.json --link bench.json");
  g_assert_cmpfloat_with_epsilon(number_at(given, "/findings/0/seconds_lost"), 0.5, 1e-4);
  g_autoptr(Outcome) wrong = harness_shell("riffle diagnose t.json --link t.json");
  assert_outcome(wrong, 2, "t.json");
}

static void test_accepted_forms(void) {
  const char *const forms[] = {SLOW_WRITE "]",
                               SLOW_WRITE,
                               SLOW_WRITE ",\r\n",
                               SLOW_WRITE ",{\"ph\":\"X\",\"na",
                               "\xef\xbb\xbf" SLOW_WRITE "\n]\n\n",
                               "{\"meta\": {\"a\": [1]}, \"n\": 5, \"traceEvents\": " SLOW_WRITE "], \"z\": 1}"};
  for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
    harness_write("t.json", forms[i], -1);
    g_autoptr(Outcome) outcome = harness_shell("riffle diagnose t.json");
    assert_outcome(outcome, 0, "");
    assert_contains(outcome->out, "Device   Card (A)\nRun      1 s and 1 command,");
    g_assert_cmpint(strstr(outcome->err, "ends in the middle of an event") != NULL, ==, i == 3);
  }
}

static void test_refusals(void) {
  g_autofree char *deep = g_strnfill(100000, '[');
  g_autofree char *filler = g_strnfill(17 * MIB, 'a');
  g_autofree char *huge = g_strconcat("[{\"name\":\"", filler, "\"}]", NULL);
  const char *const cases[][2] = {
      {"", "t.json, line 1: the file is empty"},
      {"probe\trank\n", "this is not Chrome trace JSON"},
      {"[]", "t.json holds no OpenCL calls"},
      {"{\"format\": 1}", "it has no \"traceEvents\" array"},
      {"[1, 2]", "each event must be an object"},
      {SLOW_WRITE ",\n{\"ph\" \"X\"}]", "t.json, line 4: the JSON is damaged"},
      {SLOW_WRITE "{}]", "a comma or ']' must follow an event"},
      {SLOW_WRITE "] [", "text follows the trace's closing bracket"},
      {SLOW_WRITE SLICE("1", "clFinish", "\"soon\"", "1", "1"), "line 4: the trace is damaged: a slice needs a time"},
      {SLOW_WRITE SLICE("1", "clFinish", "1e300", "1", "1"), "a slice needs a time"},
      {SLOW_WRITE SLICE("1", "clFinish", "1", "-1", "1"), "a slice needs a time"},
      {"[{\"ph\":\"M\",\"name\":\"riffle_trace\",\"args\":{\"format\":99}}]", "has format 99"},
      {deep, "nested more than 32 deep"},
      {huge, "an event is longer than the limit of 16 MiB"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    harness_write("t.json", cases[i][0], -1);
    g_autoptr(Outcome) outcome = harness_shell("riffle diagnose t.json");
    assert_outcome(outcome, 2, cases[i][1]);
    g_assert_cmpstr(outcome->out, ==, "");
  }
  const char *const usages[][2] = {
      {"", "name one trace"}, {"absent.json", "cannot open absent.json"}, {".", "cannot read .: Is a directory"}};
  for (gsize i = 0; i < G_N_ELEMENTS(usages); i++) {
    g_autoptr(Outcome) outcome = harness_shell("riffle diagnose %s", usages[i][0]);
    assert_outcome(outcome, 2, usages[i][1]);
  }
}

/* Whatever the damage, the reader refuses the file or the diagnosis adds up. */
static void test_random_damage(void) {
  g_autofree char *path = harness_dup_data("trace-format-1.json");
  g_autofree char *own = harness_dup_contents(path);
  for (int i = 0; i < 300; i++) {
    g_autofree char *text = g_strdup(i % 2 ? own : SLOW_WRITE);
    gint32 length = (gint32)strlen(text);
    for (int j = 0; j < 40; j++) {
      char *victim = text + g_test_rand_int_range(0, length);
      if (g_ascii_isalnum(*victim) || j == 0)
        *victim = (g_ascii_isdigit(*victim) ? "19e" : "ax-")[g_test_rand_int_range(0, j < 2 ? 3 : 2)];
    }
    harness_write("t.json", text, -1);
    g_autoptr(GError) error = NULL;
    g_autoptr(OperationTable) table = operation_table_read("t.json", NULL, NULL, &error);
    g_autoptr(Diagnosis) diagnosis = table ? diagnosis_new(table, NULL) : NULL;
    g_assert_true(diagnosis || g_error_matches(error, RIFFLE_ERROR, RIFFLE_ERROR_INPUT));
    if (diagnosis && diagnosis->findings->len > 0)
      g_assert_cmpfloat(diagnosis_get_finding(diagnosis, 0)->seconds_lost, <=, diagnosis->seconds);
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_autofree char *cache = g_canonicalize_filename("cache", NULL);
  g_setenv("XDG_CACHE_HOME", cache, TRUE);
  g_test_add_func("/diagnose/files/format-1", test_format_1);
  g_test_add_func("/diagnose/files/round-trip", test_round_trip);
  g_test_add_func("/diagnose/files/older-command-line", test_older_command_line_goes_no_further);
  g_test_add_func("/diagnose/files/cliloader-slow-wait", test_cliloader_slow_wait);
  g_test_add_func("/diagnose/files/cliloader-barriers", test_cliloader_barriers);
  g_test_add_func("/diagnose/files/cliloader-samples", test_cliloader_samples);
  g_test_add_func("/diagnose/files/link-rates", test_link_rates);
  g_test_add_func("/diagnose/files/accepted-forms", test_accepted_forms);
  g_test_add_func("/diagnose/files/refusals", test_refusals);
  g_test_add_func("/diagnose/files/random-damage", test_random_damage);
  return harness_run();
}

/* The text and the JSON of a diagnosis, and the options of `riffle diagnose`. */
#include "diagnose/report.h"
#include "made-up-run.h"
#include "support/json.h"

#include <stdlib.h>
#include <string.h>

static char *dup_printed(const Diagnosis *diagnosis, void (*print)(const Diagnosis *, FILE *)) {
  char *text = NULL;
  size_t length = 0;
  FILE *stream = open_memstream(&text, &length);
  print(diagnosis, stream);
  g_assert_cmpint(fclose(stream), ==, 0);
  return text;
}

static json_object *at(json_object *document, const char *pointer) {
  json_object *found = NULL;
  g_assert_cmpint(json_pointer_get(document, pointer, &found), ==, 0);
  return found;
}

#define assert_member(document, pointer, expected)                                                                     \
  g_assert_cmpstr(json_object_get_string(at(document, pointer)), ==, expected)

static guint32 add_stack(const MadeUpRun *made_up, const char *function, guint64 line) {
  g_autofree Stack *stack = g_malloc0(stack_size(3));
  stack->count = 3;
  stack->site = 1;
  stack->frames[0] = (StackFrame){.module = g_intern_string("binding.so"), .offset = 64};
  stack->frames[1] = (StackFrame){.function = g_intern_string(function), .file = g_intern_string("a.py"), .line = line};
  stack->frames[2] = (StackFrame){.file = g_intern_string("b.py"), .line = 7};
  return side_tables_add_stack(trace_get_side_tables(made_up->trace), stack);
}

static void write_slowly(MadeUpRun *made_up, guint32 stack, gint64 time) {
  made_up_enqueue(made_up, (Step){.activity = ACTIVITY_WRITE,
                                  .memory = MEMORY_HEAP,
                                  .bytes = 10000000,
                                  .blocking = TRUE,
                                  .run = time,
                                  .stack = stack});
}

static void run_kernel(MadeUpRun *made_up, const char *name, gint64 time) {
  made_up_enqueue(made_up, (Step){.activity = ACTIVITY_KERNEL, .label = name, .run = time});
}

static void test_sites(void) {
  harness_write("a.py", "import x\n    send(frame)\n", -1);
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  write_slowly(&made_up, add_stack(&made_up, "main\033", 2), 101010);
  for (guint line = 3; line < 203; line++)
    write_slowly(&made_up, add_stack(&made_up, "other", line), 10000);
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);

  g_autofree char *text = dup_printed(diagnosis, diagnosis_print);
  assert_contains(text, "\n   Where     a.py:2 in main\\u001b: 100 ms, 1 call\n               | send(frame)\n");
  assert_contains(text, "| send(frame)\n               called from b.py:7\n");
  assert_contains(text, " and 198 more");
  g_assert_null(strchr(text, '\033'));

  g_autofree char *json = dup_printed(diagnosis, diagnosis_print_json);
  g_assert_null(strstr(json, "send(frame)"));
  g_autoptr(json_object) document = json_tokener_parse(json);
  assert_member(document, "/findings/0/site_count", "201");
  g_assert_cmpuint(json_object_array_length(at(document, "/findings/0/sites")), ==, 100);
  json_object *site = at(document, "/findings/0/sites/0");
  assert_member(site, "/function", "main\033");
  assert_member(site, "/file", "a.py");
  assert_member(site, "/line", "2");
  assert_member(site, "/module", NULL);
  assert_member(site, "/count", "1");
  assert_member(site, "/seconds_lost", "0.1");
  assert_member(site, "/stack/0/module", "binding.so");
  assert_member(site, "/stack/0/offset", "64");
  assert_member(site, "/stack/1/line", "2");
}

static void test_kernels(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  run_kernel(&made_up, "sharpen", 15000);
  run_kernel(&made_up, "blur", 30000);
  run_kernel(&made_up, "blur", 50000);
  run_kernel(&made_up, "clear", 5000);
  made_up_finish(&made_up, 0, 0);
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, 0);

  g_autofree char *verdict = diagnosis_dup_verdict(diagnosis);
  g_assert_cmpstr(verdict, ==,
                  "kernel-bound: kernels run for 100% of the time, in blur (80%), sharpen (15%) and 1 other");
  g_autofree char *text = dup_printed(diagnosis, diagnosis_print);
  assert_contains(text, "\nKernel   Count  Total  Median  Worst\nblur         2  80 ms   40 ms  50 ms\n");
  g_autofree char *json = dup_printed(diagnosis, diagnosis_print_json);
  g_autoptr(json_object) document = json_tokener_parse(json);
  assert_member(document, "/verdict", "kernel-bound");
  assert_member(document, "/profile/kernels/0/name", "blur");
  assert_member(document, "/profile/kernels/0/count", "2");
  assert_member(document, "/profile/kernels/0/seconds", "0.08");
  assert_member(document, "/profile/kernels/0/median_seconds", "0.04");
  assert_member(document, "/profile/kernels/0/worst_seconds", "0.05");
  assert_member(document, "/profile/calls/0/name", "wait");
}

static void test_fills_are_not_blamed_on_kernels(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  made_up_enqueue(&made_up, (Step){.name = "clEnqueueFillBuffer", .bytes = GIB, .run = 90000});
  run_kernel(&made_up, "blur", 10000);
  made_up_finish(&made_up, 0, 0);
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, 0);
  g_autofree char *verdict = diagnosis_dup_verdict(diagnosis);
  assert_contains(verdict, "mostly as fills and copies");
}

static void test_health_without_a_command(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  made_up_call(&made_up, (Step){.activity = ACTIVITY_ALLOCATE, .bytes = GIB, .status = -4, .call = 10});
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, 0);
  g_autofree char *text = dup_printed(diagnosis, diagnosis_print);
  g_assert_true(g_str_has_prefix(text, "Health   "));
  assert_contains(text, "Not checked:\n  every rule about time: ");
  g_assert_null(strstr(text, "no-overlap"));
  assert_contains(text, "\n1. device-memory-exhausted: a fault of correctness.");
}

static Outcome *diagnose_stored(const char *options) {
  g_autofree char *path = harness_dup_data("trace-format-1-captured.json");
  g_autofree char *quoted = g_shell_quote(path);
  return harness_shell("riffle diagnose %s %s", quoted, options);
}

static void test_wrong_options(void) {
  static const char *const cases[][2] = {
      {"--from 5", "--from: '5' is not a time"},
      {"--to=-1s", "--to: '-1s' is not a time"},
      {"--to 1e300s", "is not a time"},
      {"--to=", "is not a time"},
      {"--from 2s --to 1500ms", "reversed: --from 2s is later than --to 1500ms"},
      {"--from 1s --to 1000ms", "the range is empty"},
      {"--from 2min", "the range is empty: the trace only reaches from"},
      {"--to 0", "the range is empty"},
      {"--min-loss lots", "--min-loss: 'lots' is not a percentage"},
      {"--min-loss 101", "is over 100"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Outcome) outcome = diagnose_stored(cases[i][0]);
    assert_outcome(outcome, 2, cases[i][1]);
  }
}

static void test_options(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  for (guint i = 0; i < 10; i++)
    write_slowly(&made_up, 0, 10000);
  run_kernel(&made_up, "blur", 400000);
  made_up_finish(&made_up, 0, 0);
  made_up_save(&made_up, "t.json");

  g_autoptr(Outcome) early = harness_shell("riffle diagnose t.json --from 25000us --to .095s");
  assert_contains(early->out, "Verdict  link-bound");
  assert_contains(early->out, "Run      70 ms and 8 commands, from 25 ms to 95 ms\n");
  g_autoptr(Outcome) late = harness_shell("riffle diagnose t.json --from 250ms");
  assert_contains(late->out, "Verdict  kernel-bound");
  assert_contains(late->out, "No findings: no fault costs 5% of the range.");
  g_autoptr(Outcome) whole = harness_shell("riffle diagnose t.json");
  assert_contains(whole->out, "1. pageable-transfer");
  g_autoptr(Outcome) lenient = harness_shell("riffle diagnose t.json --min-loss 32.5%%");
  assert_contains(lenient->out, "No findings: no fault costs 32.5% of the run.");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/report/sites", test_sites);
  g_test_add_func("/report/kernels", test_kernels);
  g_test_add_func("/report/fills", test_fills_are_not_blamed_on_kernels);
  g_test_add_func("/report/health-without-a-command", test_health_without_a_command);
  g_test_add_func("/report/wrong-options", test_wrong_options);
  g_test_add_func("/report/options", test_options);
  return harness_run();
}

/* How findings are split by site, and how a site and its source are shown. */
#include "diagnose/report/site.h"
#include "made-up-run.h"

#include <string.h>
#include <sys/stat.h>

/* The site, with a library's frame inside it and a caller outside. */
static guint32 add_stack(const MadeUpRun *made_up, StackFrame site, guint64 caller_line) {
  g_autofree Stack *stack = g_malloc0(stack_size(3));
  site.function = g_intern_string(site.function);
  site.file = g_intern_string(site.file);
  site.module = g_intern_string(site.module);
  stack->count = 3;
  stack->site = 1;
  stack->frames[0] = (StackFrame){.module = g_intern_string("libbinding.so"), .offset = 64};
  stack->frames[1] = site;
  stack->frames[2] = (StackFrame){.file = g_intern_string("main.c"), .line = caller_line, .module = site.module};
  return side_tables_add_stack(trace_get_side_tables(made_up->trace), stack);
}

/* Each takes 10 ms, of which the link needs 1. */
static void write_slowly(MadeUpRun *made_up, guint32 stack, guint count) {
  for (guint i = 0; i < count; i++) {
    made_up_enqueue(made_up, (Step){.activity = ACTIVITY_WRITE,
                                    .memory = MEMORY_HEAP,
                                    .bytes = 10000000,
                                    .blocking = TRUE,
                                    .run = 10000,
                                    .stack = stack});
  }
}

static const FindingSite *assert_site(const Diagnosis *diagnosis, guint index, const char *expected, guint64 count) {
  const FindingSite *site = &g_array_index(diagnosis_get_finding(diagnosis, 0)->sites, FindingSite, index);
  g_autofree char *text = site_dup_text(side_tables_get_stack(diagnosis->side_tables, site->stack));
  g_assert_cmpstr(text, ==, expected);
  g_assert_cmpuint(site->count, ==, count);
  return site;
}

static void test_grouping(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  StackFrame line = {.function = "send", .file = "/home/ann/io.c", .line = 9, .module = "app", .offset = 1};
  write_slowly(&made_up, add_stack(&made_up, (StackFrame){.module = "app", .offset = 0x1f}, 1), 1);
  write_slowly(&made_up, add_stack(&made_up, (StackFrame){.function = "load", .module = "app", .offset = 2}, 1), 2);
  write_slowly(&made_up, add_stack(&made_up, (StackFrame){.function = "load", .module = "app", .offset = 3}, 1), 3);
  write_slowly(&made_up, add_stack(&made_up, line, 1), 2);
  guint32 costliest = add_stack(&made_up, line, 2);
  write_slowly(&made_up, costliest, 4);
  line.line = 10;
  write_slowly(&made_up, add_stack(&made_up, line, 1), 3);
  write_slowly(&made_up, 0, 2);

  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  assert_findings(diagnosis, "pageable-transfer");
  const Finding *finding = diagnosis_get_finding(diagnosis, 0);
  g_assert_cmpuint(finding->sites->len, ==, 5);
  const FindingSite *first = assert_site(diagnosis, 0, "io.c:9 in send", 6);
  g_assert_cmpuint(first->stack, ==, costliest);
  g_assert_cmpuint(first->bytes, ==, 60000000);
  g_assert_cmpfloat_with_epsilon(first->seconds_lost, finding->seconds_lost * 6 / 17, 1e-9);
  g_assert_true(first->has_other_callers);
  g_assert_false(assert_site(diagnosis, 1, "load in app", 5)->has_other_callers);
  assert_site(diagnosis, 2, "io.c:10 in send", 3);
  assert_site(diagnosis, 3, "no stack was recorded", 2);
  assert_site(diagnosis, 4, "app+0x1f", 1);
}

static void test_without_stacks(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  write_slowly(&made_up, 0, 4);
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, MADE_UP_LINK);
  assert_findings(diagnosis, "pageable-transfer");
  g_assert_cmpuint(diagnosis_get_finding(diagnosis, 0)->sites->len, ==, 0);
}

static void test_order_without_loss(void) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  for (guint i = 0; i < 3; i++) {
    guint32 stack = add_stack(&made_up, (StackFrame){.file = "make.c", .line = i == 0 ? 5 : 6}, 1);
    made_up_call(&made_up, (Step){.activity = ACTIVITY_ALLOCATE, .bytes = GIB, .status = -4, .stack = stack});
  }
  g_autoptr(Diagnosis) diagnosis = made_up_diagnose(&made_up, 0);
  g_assert_cmpfloat(assert_site(diagnosis, 0, "make.c:6", 2)->seconds_lost, ==, 0);
  assert_site(diagnosis, 1, "make.c:5", 1);
}

static void test_names_stay_text(void) {
  g_autofree char *text = frame_dup_text(&(StackFrame){.function = "a\n\033[2J\xff", .file = "/x/b\t.c", .line = 1});
  g_assert_cmpstr(text, ==, "b .c:1 in a \\u001b[2J\\xff");
}

static void assert_source(const char *file, guint64 line, const char *expected) {
  g_autofree char *source = frame_dup_source(&(StackFrame){.file = file, .line = line});
  g_assert_cmpstr(source, ==, expected);
}

static void test_source(void) {
  harness_write("a.c", "first\r\n\t  second(\"\033]0;\");  \n\nlast", -1);
  assert_source("a.c", 1, "first");
  assert_source("a.c", 2, "second(\"\\u001b]0;\");");
  assert_source("a.c", 3, NULL);
  assert_source("a.c", 4, "last");
  assert_source("a.c", 5, NULL);
  assert_source("a.c", G_MAXUINT64, NULL);
  assert_source("a.c", 0, NULL);

  g_autofree char *long_line = g_strnfill(100000, 'x');
  harness_write("long.c", long_line, -1);
  g_autofree char *cut = frame_dup_source(&(StackFrame){.file = "long.c", .line = 1});
  g_assert_cmpuint(strlen(cut), <, 200);
  g_assert_true(g_str_has_suffix(cut, "x..."));
}

static void test_what_is_not_source(void) {
  harness_write("binary", "text\n\0", 6);
  assert_source("binary", 1, NULL);
  g_assert_cmpint(mkfifo("fifo", 0600), ==, 0);
  assert_source("fifo", 1, NULL);
  assert_source(".", 1, NULL);
  assert_source("missing.c", 1, NULL);
  assert_source(NULL, 1, NULL);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/sites/grouping", test_grouping);
  g_test_add_func("/sites/without-stacks", test_without_stacks);
  g_test_add_func("/sites/order-without-loss", test_order_without_loss);
  g_test_add_func("/sites/names-stay-text", test_names_stay_text);
  g_test_add_func("/sites/source", test_source);
  g_test_add_func("/sites/what-is-not-source", test_what_is_not_source);
  return harness_run();
}

/* Sites, the profile and a range's findings in the real window, on a made-up program whose every figure is known. */
#include "test-window.h"

#include "../diagnose/made-up-run.h"
#include "device/opencl.h"
#include "trace-view/trace-view.h"

#define MS (NS_PER_SECOND / 1000)
#define UPLOAD_SITES 5
#define SOURCE "send(a < b && \"<b>\");"
#define LOG "<source>:1:9: error: expected ';' & <more>"

static TraceView *view;
static TraceModel *model;

/* A call in a library, under `line` of the user's program. */
static guint32 add_stack(MadeUpRun *run, guint64 line) {
  g_autofree char *file = g_canonicalize_filename("<i>app.c", NULL);
  g_autofree Stack *stack = g_malloc0(stack_size(3));
  stack->count = 3;
  stack->site = 1;
  stack->frames[0] = (StackFrame){.function = g_intern_string("enqueue<T>"), .module = g_intern_string("libwrap.so")};
  stack->frames[1] = (StackFrame){.function = g_intern_string("step"), .file = g_intern_string(file), .line = line};
  stack->frames[2] = (StackFrame){.function = g_intern_string("main"), .file = g_intern_string(file), .line = 1};
  return side_tables_add_stack(trace_get_side_tables(run->trace), stack);
}

static guint64 allocate(MadeUpRun *run, guint64 bytes) {
  return made_up_call(run, (Step){.activity = ACTIVITY_ALLOCATE,
                                  .name = "clCreateBuffer",
                                  .memory = MEMORY_DEVICE,
                                  .bytes = bytes,
                                  .stack = add_stack(run, 1)});
}

/* Ten uploads from the heap take the first 100 ms, and twenty launches the next 214 ms. One of those takes 24 ms. */
static MadeUpRun start_program(void) {
  MadeUpRun run = made_up_start(FALSE);
  made_up_set_details(&run, (TraceFacts){0});
  guint64 input = allocate(&run, 100 * MIB), output = allocate(&run, 2 * MIB);
  for (guint64 i = 0; i < 10; i++)
    made_up_enqueue(&run, (Step){.activity = ACTIVITY_WRITE,
                                 .name = "clEnqueueWriteBuffer",
                                 .memory = MEMORY_HEAP,
                                 .bytes = 10 * MIB,
                                 .buffer = input,
                                 .offset = i * 10 * MIB,
                                 .address = 4096,
                                 .blocking = TRUE,
                                 .run = 10000,
                                 .on_core = 10000,
                                 .stack = add_stack(&run, i < UPLOAD_SITES ? 2 + i : 2)});
  g_autofree KernelLaunch *launch = g_malloc0(kernel_launch_size(2));
  *launch = (KernelLaunch){.global_size = {640, 480}, .local_size = {16, 8}, .count = 2};
  launch->arguments[0] = (BufferArgument){.buffer = input, .bytes = 100 * MIB, .access = ARGUMENT_MAY_READ};
  launch->arguments[1] = (BufferArgument){.buffer = output, .bytes = 2 * MIB, .access = ARGUMENT_MAY_WRITE};
  for (int i = 0; i < 20; i++)
    made_up_enqueue(&run, (Step){.activity = ACTIVITY_KERNEL,
                                 .name = "clEnqueueNDRangeKernel",
                                 .label = i < 15 ? "<b>blur" : "add",
                                 .run = i == 7 ? 24000 : 10000,
                                 .stack = add_stack(&run, 7),
                                 .launch = side_tables_add_launch(trace_get_side_tables(run.trace), launch)});
  made_up_finish(&run, 0, 0);
  made_up_call(&run, (Step){.activity = ACTIVITY_RELEASE, .name = "clReleaseMemObject", .buffer = input});
  return run;
}

static void show(const MadeUpRun *run, const char *pane) {
  trace_view_set_trace(view, run->trace);
  timeline_view_set_ceiling(trace_view_get_timeline(view), (LinkRate){MADE_UP_LINK, MADE_UP_LINK});
  trace_view_finish(view);
  wait_until(trace_model_is_complete(model) && trace_view_get_diagnosis(view));
  trace_view_show_pane(view, pane);
}

static void press_on(GtkWidget *widget, const char *keys) {
  g_assert_true(gtk_widget_grab_focus(widget));
  test_window_press(keys);
}

static void unfold(const char *pattern) {
  press_on(gtk_widget_get_ancestor(test_window_wait_for(pattern), GTK_TYPE_EXPANDER), "space");
}

static void test_a_finding_has_its_sites(void) {
  g_auto(MadeUpRun) run = start_program();
  show(&run, "findings");
  GtkWidget *site = test_window_wait_for("<i>app.c:2 in step");
  g_assert_true(
      g_pattern_match_simple("* ms, 6 calls*", gtk_label_get_text(GTK_LABEL(gtk_widget_get_prev_sibling(site)))));
  g_assert_cmpstr(gtk_label_get_text(GTK_LABEL(gtk_widget_get_next_sibling(site))), ==, SOURCE);
  g_assert_null(test_window_find("enqueue<T> in libwrap.so"));
  unfold("<i>app.c:2 in step");
  test_window_wait_for("enqueue<T> in libwrap.so");
  test_window_wait_for("<i>app.c:1 in main");
  unfold("2 more sites");
  for (int line = 2; line < 2 + UPLOAD_SITES; line++) {
    g_autofree char *text = g_strdup_printf("<i>app.c:%d in step", line);
    test_window_wait_for(text);
  }
  g_autofree char *markdown = findings_dup_markdown(trace_view_get_diagnosis(view), NULL);
  assert_contains(markdown, "**Site:** \\<i\\>app.c:2 in step: ");
  assert_contains(markdown, "\n    " SOURCE "\n");
}

static void test_the_summary_leads_to_the_worst_launch(void) {
  g_auto(MadeUpRun) run = start_program();
  show(&run, "summary");
  wait_until(test_window_table_starts_with("<b>blur\t15\t164 ms\t10 ms\t24 ms\nadd\t5\t50 ms\t10 ms\t10 ms\n"));
  test_window_wait_for("Work size 640 x 480 in groups of 16 x 8");
  g_autoptr(GPtrArray) areas = test_window_list_shown(GTK_TYPE_DRAWING_AREA);
  g_assert_cmpstr(gtk_widget_get_tooltip_text(areas->pdata[areas->len - 1]), ==,
                  "14 from 8.39 ms to 16.8 ms\n1 from 16.8 ms to 33.6 ms");

  g_assert_true(gtk_widget_activate_action(test_window_find("Sort By"), "table.sort", "u", 1));
  wait_until(test_window_table_starts_with("add\t"));
  test_window_click("Show Worst");
  wait_until(trace_model_get_selected(model));
  const Event *worst = trace_model_get_selected(model);
  g_assert_cmpint(worst->begin, ==, 170 * MS);
  g_assert_cmpint(worst->end, ==, 194 * MS);

  test_window_click("Selection");
  static const char *const facts[] = {"<i>app.c:7 in step", "640 x 480 in groups of 16 x 8",
                                      "It may read 100 MiB of buffer 1", "It may write 2 MiB of buffer 2"};
  for (gsize i = 0; i < G_N_ELEMENTS(facts); i++)
    test_window_wait_for(facts[i]);
}

static void test_buffers_have_lifetimes_and_traffic(void) {
  g_auto(MadeUpRun) run = start_program();
  show(&run, "buffers");
  test_window_wait_for("2 buffers · at most 102 MiB held at once · 2 MiB unreleased at the end");
  wait_until(
      test_window_table_starts_with("buffer 1\t100 MiB\t314 ms\t100 MiB\t\t100 ms\t20\tdevice\t<i>app.c:1 in step\n"
                                    "buffer 2\t2 MiB\t314 ms, unreleased\t\t\t\t20\t"));
  test_window_click_widget(test_window_find_type(GTK_TYPE_INSCRIPTION));
  test_window_press("Down Return");
  wait_until(trace_model_get_selected(model));
  g_assert_cmpstr(trace_model_get_selected(model)->name, ==, "clCreateBuffer");
  g_assert_cmpuint(trace_model_get_selected(model)->id, ==, 2);
}

static void test_a_range_has_findings_of_its_own(void) {
  g_auto(MadeUpRun) run = start_program();
  show(&run, "selection");
  trace_model_select(model, 0, (Span){274 * MS, 314 * MS});
  test_window_click("Diagnose Range");
  test_window_wait_for("Findings, Summary and Buffers are of the range from 274.0 ms to 314.0 ms");
  test_window_wait_for("No findings*");
  test_window_wait_for("Judged 40 ms and * commands on Made-up, from 274.0 ms to 314.0 ms. *");
  test_window_click("Summary");
  wait_until(test_window_table_starts_with("add\t4\t40 ms\t"));
  test_window_click("Show Whole Run");
  test_window_click("Findings (*)");
  test_window_wait_for("pageable*");
  g_assert_null(test_window_find("*of the range*"));

  /* A new trace comes while the range is being diagnosed. */
  g_action_group_activate_action(trace_view_get_actions(view), "diagnose-range", NULL);
  show(&run, "findings");
  test_window_wait_for("pageable*");
  g_assert_null(test_window_find("*of the range*"));
}

static void test_a_finding_may_be_priced_in_bytes(void) {
  g_auto(MadeUpRun) run = start_program();
  guint64 unused = allocate(&run, 256 * MIB);
  made_up_call(&run, (Step){.activity = ACTIVITY_RELEASE, .buffer = unused});
  show(&run, "findings");
  test_window_wait_for("256 MiB wasted");
}

static void test_failures_show(void) {
  g_auto(MadeUpRun) run = start_program();
  gint64 end = trace_get_origin(run.trace) + 320 * MS;
  trace_append(run.trace, &(TraceRecord){.activity = ACTIVITY_BUILD,
                                         .name = "clBuildProgram",
                                         .id = 1000,
                                         .status = CL_BUILD_PROGRAM_FAILURE,
                                         .begin = end - MS,
                                         .end = end,
                                         .log = side_tables_add_log(trace_get_side_tables(run.trace), LOG)});
  trace_append(run.trace, &(TraceRecord){.activity = ACTIVITY_WAIT,
                                         .name = "clFinish",
                                         .id = 1001,
                                         .queue = 1,
                                         .unreturned = TRUE,
                                         .begin = end,
                                         .end = end + MS});
  show(&run, "findings");
  test_window_wait_for("*" LOG "*");
  trace_view_show_pane(view, "selection");
  trace_model_select(model, trace_model_find_event(model, EVENT_CALL, (Span){319 * MS, 320 * MS}), (Span){0});
  test_window_wait_for(LOG);
  trace_model_select(model, trace_model_find_event(model, EVENT_CALL, (Span){320 * MS, 321 * MS}), (Span){0});
  test_window_wait_for("Never returned*");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  test_window_start();
  harness_write("<i>app.c", "start();\n  " SOURCE "\n", -1);
  test_window_open("");
  gtk_widget_activate_action(GTK_WIDGET(test_window_get_page("Trace")), "tracer.example", "(sb)", "heap", FALSE);
  test_window_await_task("Trace", RUN_FINISHED);
  view = RIFFLE_TRACE_VIEW(test_window_find_type(trace_view_get_type()));
  model = timeline_view_get_model(trace_view_get_timeline(view));
  g_test_add_func("/panes/a-finding-has-its-sites", test_a_finding_has_its_sites);
  g_test_add_func("/panes/a-range-has-findings-of-its-own", test_a_range_has_findings_of_its_own);
  g_test_add_func("/panes/the-summary-leads-to-the-worst-launch", test_the_summary_leads_to_the_worst_launch);
  g_test_add_func("/panes/buffers-have-lifetimes-and-traffic", test_buffers_have_lifetimes_and_traffic);
  g_test_add_func("/panes/priced-in-bytes", test_a_finding_may_be_priced_in_bytes);
  g_test_add_func("/panes/failures-show", test_failures_show);
  int status = harness_run();
  test_window_close();
  return status;
}

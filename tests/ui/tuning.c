/* Edits of a run until stopped, on a simulated card whose uploads from the heap are far too slow for any load to hide.
 */
#include "test-window.h"

#include "../bench/cards.h"
#include "match/pass-strip.h"
#include "support/units.h"
#include "trace-view/trace-view.h"

#define INPUTS "gallery.npy probes.npy --metric hamming"

static const RunFacts *get_facts(void) {
  return run_get_facts(test_window_get_run());
}

static gboolean has_passes_in(const char *transfer, guint64 passes) {
  return get_facts()->passes >= passes && g_str_equal(get_facts()->placement.transfer, transfer);
}

static gboolean has_style(const char *pattern, const char *style) {
  return test_window_find(pattern) && gtk_widget_has_css_class(test_window_find(pattern), style);
}

static void open_and_run(const char *options) {
  cards_get("memory=256M,link=1G,pageable=4M");
  g_autofree char *arguments = g_strconcat(INPUTS " --device gpu --transfer pinned ", options, NULL);
  test_window_open(arguments);
  test_window_press("ctrl+shift+Return");
  wait_until(test_window_get_run() && has_passes_in("pinned", 3));
}

static void test_tune_a_live_run_and_go_back_to_the_best(void) {
  open_and_run("--chunk 512K -o tuned.tsv");
  Trace *trace = run_get_trace(test_window_get_run());
  test_window_wait_for("A pass typically takes * (* to *). Change a setting*");
  TraceView *view = RIFFLE_TRACE_VIEW(test_window_find_type(trace_view_get_type()));
  /* The tab's label is made anew with each diagnosis, so there is none to hold on to for a click. */
  trace_view_show_pane(view, "findings");
  test_window_wait_for("Judged *");
  g_assert_null(test_window_find("pageable-transfer"));

  test_window_click("Transfer");
  test_window_click("pageable");
  wait_until(has_passes_in("pageable", 2));
  g_assert_true(run_get_trace(test_window_get_run()) == trace);
  wait_until(has_style("With Transfer pageable, a pass takes * times as long (* to *)", "error"));
  test_window_wait_for("pageable-transfer");
  g_assert_cmpint(get_facts()->state, ==, RUN_ACTIVE);

  PassStrip *strip = RIFFLE_PASS_STRIP(test_window_find_type(pass_strip_get_type()));
  test_window_click_widget(GTK_WIDGET(strip));
  Span picked = pass_strip_get_pass(strip), shown = timeline_view_get_span(trace_view_get_timeline(view));
  g_assert_true(span_length(picked) > 0 && shown.begin == picked.begin && shown.end == picked.end);
  test_window_press("Left");
  g_assert_cmpint(timeline_view_get_span(trace_view_get_timeline(view)).end, <=, picked.begin);

  test_window_click("Go Back to Best");
  wait_until(has_passes_in("pinned", 3));
  wait_until(has_style("With Transfer pinned, a pass is * times as fast (*)", "success"));
  test_window_click("Stop");
  test_window_expect(RUN_FINISHED);
  g_autofree char *command = test_window_dup_command();
  assert_contains(command, "--transfer pinned --chunk 512K");
  assert_same_as_riffle("tuned.tsv", INPUTS);

  /* The last verdict is of the last settings, and each of the three is a run of its own. */
  wait_until(trace_view_get_diagnosis(view));
  g_assert_cmpuint(trace_view_get_diagnosis(view)->transfers[TRAFFIC_UPLOAD][MEMORY_HEAP].bytes, ==, 0);
  g_assert_null(trace_view_get_diagnosis(view)->no_verdict);
  test_window_wait_for("Run 3");
  g_assert_nonnull(test_window_find("Transfer pageable, Device gpu, *"));
  test_window_close();
  assert_card_is_clean();
}

static void test_an_edit_that_cannot_run_is_refused_and_results_go_stale(void) {
  open_and_run("");
  test_window_fill("Chunk", "1");
  test_window_wait_for("The run goes on with its earlier settings: *");
  test_window_wait_for("These results are of earlier settings. Now: Chunk 1 *");
  wait_until(has_passes_in("pinned", 1));
  g_assert_cmpint(get_facts()->state, ==, RUN_ACTIVE);

  test_window_fill("Chunk", "256K");
  wait_until(get_facts()->passes > 0 && get_facts()->placement.chunk_bytes == 256 * KIB);
  wait_until(!test_window_find("These results are of *"));
  test_window_click("Stop");
  test_window_expect(RUN_FINISHED);

  GtkWidget *timeline = test_window_find_type(timeline_view_get_type());
  test_window_fill("Buffers", "3");
  test_window_wait_for("These results are of earlier settings. Now: Buffers 3");
  g_assert_true(gtk_widget_has_css_class(timeline, "stale"));
  test_window_click("Run Again");
  wait_until(get_facts()->state == RUN_FINISHED && get_facts()->placement.buffers == 3);
  g_assert_false(test_window_find("These results are of *") || gtk_widget_has_css_class(timeline, "stale"));
  test_window_close();
  assert_card_is_clean();
}

int main(int argc, char **argv) {
  cards_init(&argc, &argv, TRUE);
  test_window_start();
  make_inputs(32768);
  g_test_add_func("/tuning/tune-and-go-back", test_tune_a_live_run_and_go_back_to_the_best);
  g_test_add_func("/tuning/refused-and-stale", test_an_edit_that_cannot_run_is_refused_and_results_go_stale);
  return harness_run();
}

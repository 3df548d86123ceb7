/* The window on a discrete card, which is simulated. */
#include "test-window.h"

#include "../bench/cards.h"
#include "bench/stored.h"
#include "link/bench-task.h"
#include "support/units.h"
#include "trace-view/trace-view.h"

#define ON_THE_CARD "gallery.npy probes.npy --metric hamming --device gpu"

static void test_closing_in_mid_run_releases_the_card(void) {
  cards_get("memory=256M");
  make_inputs(50000);
  test_window_open("gallery.npy probes.npy --metric hamming --transfer pinned --chunk 64K");
  test_window_click("Device");
  test_window_click("0: gpu");
  test_window_press("ctrl+shift+Return");
  test_window_wait_for("200 found");
  const RunFacts *facts = run_get_facts(test_window_get_run());
  assert_contains(facts->placement.device, "Simulated");
  g_assert_cmpfloat(facts->ceiling, >, 0);
  g_assert_cmpint(facts->state, ==, RUN_ACTIVE);
  test_window_close();
  assert_card_is_clean();
}

/* Heap uploads are made a hundred times too slow, so that no load on the machine can hide them. */
static void test_run_badly_show_and_try_fix(void) {
  cards_get("memory=256M,link=1G,pageable=4M");
  make_inputs(131072);
  test_window_open(ON_THE_CARD " --transfer pageable --chunk 1M -o fixed.tsv");
  test_window_click("Run");
  test_window_await_task("Match", RUN_FINISHED);
  g_autoptr(Run) slow = run_ref(test_window_get_run());
  test_window_click("Findings (*)");
  test_window_wait_for("pageable-transfer");
  TraceView *view = RIFFLE_TRACE_VIEW(test_window_find_type(trace_view_get_type()));
  const Finding *finding = diagnosis_get_finding(trace_view_get_diagnosis(view), 0);
  g_assert_cmpstr(finding->rule, ==, "pageable-transfer");

  TimelineView *timeline = trace_view_get_timeline(view);
  timeline_view_show_span(timeline, (Span){0, 1000});
  test_window_click("Show");
  wait_until(timeline_view_get_span(timeline).end >= finding->worst_end);
  g_assert_cmpint(timeline_view_get_span(timeline).begin, <=, finding->worst_begin);

  test_window_click("Try Fix");
  wait_until(test_window_get_run() != slow);
  test_window_await_task("Match", RUN_FINISHED);
  g_assert_cmpstr(run_get_facts(test_window_get_run())->placement.transfer, ==, "pinned");
  Timing control = run_get_control(test_window_get_run()),
         fixed = pass_log_get_timing(run_get_passes(test_window_get_run()));
  g_assert_cmpuint(fixed.count, >, 1);
  g_autofree char *before = g_strconcat("Before ", duration_text(control.typical).text, NULL);
  g_autofree char *measured = g_strconcat("Measured ", duration_text(fixed.typical).text, NULL);
  test_window_wait_for("With Transfer pinned, a pass is * times as fast (* to *)*");
  test_window_wait_for(before);
  test_window_wait_for("Predicted *s");
  test_window_wait_for(measured);
  g_autofree char *command = test_window_dup_command();
  assert_contains(command, "--transfer pinned");
  assert_same_as_riffle("fixed.tsv", "gallery.npy probes.npy --metric hamming");

  test_window_switch_to("Compare");
  test_window_click("Side by Side");
  test_window_wait_for("Run 1: gallery.npy, *Transfer pageable*");
  test_window_wait_for("Run 2: gallery.npy, *Transfer pinned*");
  test_window_wait_for("Change");

  test_window_switch_to("Match");
  test_window_click("Undo");
  wait_until(run_get_facts(test_window_get_run())->placed_at && !test_window_find("Undo"));
  g_assert_cmpstr(run_get_facts(test_window_get_run())->placement.transfer, ==, "pageable");
  test_window_close();
  assert_card_is_clean();
}

/* A new window has the figures, and its line on updates names the mode that leads that plot's legend. */
static void assert_last_figures_return(const BenchReport *report) {
  test_window_open(ON_THE_CARD);
  test_window_switch_to("Link");
  test_window_wait_for("Last Measured");
  guint64 count = 0;
  for (guint i = 0; i < report->results->len; i++) {
    const BenchResult *result = &g_array_index(report->results, BenchResult, i);
    count = result->suite == BENCH_UPDATES ? MAX(count, result->count) : count;
  }
  const BenchResult *fastest = bench_report_find(report, BENCH_UPDATES, NULL, BENCH_UPLOAD, 0, count);
  ShortText rate = rate_text(bench_result_get_rate(fastest), "B/s");
  g_autofree char *sentence =
      g_strdup_printf("For *updates of *, %s is the fastest mode: %s*", fastest->method, rate.text);
  test_window_wait_for(sentence);
  test_window_click("Updates");
  g_autofree char *plot = g_strconcat(count_text(count).text, count == 1 ? " update" : " updates", NULL);
  test_window_wait_for(plot);
  g_assert_cmpstr(gtk_label_get_text(GTK_LABEL(gtk_widget_get_next_sibling(test_window_find(fastest->method)))), ==,
                  rate.text);
  test_window_click("Set Update to *");
  test_window_switch_to("Match");
  g_autofree char *command = test_window_dup_command();
  g_autofree char *flag = g_strconcat("--update ", fastest->method, NULL);
  assert_contains(command, flag);
  test_window_close();

  harness_write("riffle/link.json", "{\"format\": 1", -1);
  test_window_open(ON_THE_CARD);
  test_window_switch_to("Link");
  test_window_wait_for("*link.json is not JSON*");
  test_window_wait_for("Measure the Link");
  test_window_close();
  g_assert_no_errno(remove("riffle/link.json"));
}

static void test_link_is_measured_after_a_cancel(void) {
  cards_get("memory=32M");
  test_window_open(ON_THE_CARD);
  test_window_switch_to("Link");
  test_window_wait_for("Measure the Link");
  test_window_press("ctrl+Return");
  test_window_wait_for("pinned");
  test_window_press("Escape");
  test_window_await_task("Link", RUN_CANCELLED);
  test_window_click("Measure");
  wait_until(page_get_state(test_window_get_page("Link")) != RUN_CANCELLED);
  const BenchTask *bench_task = test_window_await_task("Link", RUN_FINISHED);

  static const BenchSuite suites[] = {BENCH_LINK, BENCH_READBACK, BENCH_UPDATES, BENCH_MEMORY};
  test_window_click("Details");
  for (gsize i = 0; i < G_N_ELEMENTS(suites); i++)
    g_assert_nonnull(test_window_wait_for(bench_task->report->suites[suites[i]].answers->pdata[0]));
  test_window_click("Uploads");
  test_window_wait_for("pinned");
  const BenchResult *pinned = bench_report_find(bench_task->report, BENCH_LINK, "pinned", BENCH_UPLOAD, 0, 0);
  g_assert_cmpstr(gtk_label_get_text(GTK_LABEL(gtk_widget_get_next_sibling(test_window_find("pinned")))), ==,
                  rate_text(bench_result_get_rate(pinned), "B/s").text);
  test_window_click("Upload");
  test_window_click("Readback of 1 result");
  test_window_wait_for("read-pinned");

  /* What follows is of the whole measurement, which a cancelled one must leave as it was. */
  test_window_press("ctrl+Return");
  wait_until(page_get_task(test_window_get_page("Link")) != &bench_task->task);
  test_window_wait_for("pinned");
  test_window_press("Escape");
  test_window_click("Show Earlier Results");
  test_window_wait_for("The latest run was cancelled. These are earlier results, of *Simulated*");
  test_window_click("Details");
  g_assert_nonnull(test_window_wait_for(bench_task->report->suites[BENCH_MEMORY].answers->pdata[0]));

  test_window_press("ctrl+s");
  test_window_choose("bench.json");
  test_window_wait_for_toast("Figures saved");
  g_autoptr(BenchReport) saved = bench_report_load("bench.json", NULL);
  g_assert_cmpuint(saved->results->len, ==, bench_task->report->results->len);
  g_autofree char *command = test_window_dup_command();
  g_assert_cmpstr(command, ==, "riffle bench link readback updates memory --device gpu --quick");
  test_window_close();
  assert_last_figures_return(saved);
  assert_card_is_clean();
}

static void test_closing_a_busy_page_releases_the_card(gconstpointer title) {
  cards_get("memory=256M,link=20M");
  make_inputs(50000);
  test_window_open(ON_THE_CARD);
  test_window_switch_to(title);
  test_window_press("ctrl+Return");
  test_window_wait_for("*Simulated*");
  g_assert_true(page_is_busy(test_window_get_page(title)));
  test_window_close();
  assert_card_is_clean();
}

int main(int argc, char **argv) {
  cards_init(&argc, &argv, TRUE);
  test_window_start();
  g_test_add_func("/card/closing-in-mid-run-releases-the-card", test_closing_in_mid_run_releases_the_card);
  g_test_add_func("/card/run-badly-show-and-try-fix", test_run_badly_show_and_try_fix);
  g_test_add_func("/card/link-is-measured-after-a-cancel", test_link_is_measured_after_a_cancel);
  g_test_add_data_func("/card/closing-the-link-page", "Link", test_closing_a_busy_page_releases_the_card);
  g_test_add_data_func("/card/closing-the-compare-page", "Compare", test_closing_a_busy_page_releases_the_card);
  return harness_run();
}

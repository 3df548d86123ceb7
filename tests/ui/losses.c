/* Nothing that took work to get is lost unasked: a recording, or the results before a run that broke. */
#include "test-window.h"

#include "record/tracing.h"
#include "trace-view/trace-view.h"

#define INPUTS "gallery.npy probes.npy --metric hamming"
#define PROGRAM "sh -c 'exec \"$RIFFLE_PROGRAM\" match " INPUTS " -q -o found.tsv'"
#define QUESTION "Save the Recording?"

static void shell(const char *line) {
  g_autoptr(Outcome) outcome = harness_shell("%s", line);
  assert_outcome(outcome, 0, "");
}

static Trace *get_shown_trace(void) {
  wait_until(test_window_find_type(trace_view_get_type()));
  TraceView *view = RIFFLE_TRACE_VIEW(test_window_find_type(trace_view_get_type()));
  return trace_model_get_trace(timeline_view_get_model(trace_view_get_timeline(view)));
}

static void type_and_record(const char *command) {
  test_window_press("ctrl+shift+t");
  test_window_fill("Command", command);
  test_window_press("Return");
}

static Trace *open_and_record(void) {
  test_window_open("");
  type_and_record(PROGRAM);
  const Tracing *tracing = test_window_await_task("Trace", RUN_FINISHED);
  g_assert_cmpuint(tracing->report.commands, >, 0);
  return trace_ref(tracing->trace);
}

static void cancel_and_expect(const Trace *recorded) {
  const Task *task = page_get_task(test_window_get_page("Trace"));
  test_window_answer(QUESTION, "Cancel");
  g_assert_true(test_window_is_open());
  g_assert_true(page_get_task(test_window_get_page("Trace")) == task);
  g_assert_true(get_shown_trace() == recorded);
}

static void test_every_way_to_lose_a_recording_asks(void) {
  g_autoptr(Trace) recorded = open_and_record();
  test_window_drop("Finished", "stored.json");
  cancel_and_expect(recorded);
  test_window_press("ctrl+t");
  test_window_choose("stored.json");
  cancel_and_expect(recorded);
  test_window_press("ctrl+Return");
  cancel_and_expect(recorded);
  test_window_press("alt+1");
  test_window_click("See a Slow Run");
  cancel_and_expect(recorded);
  test_window_press("alt+3");
  test_window_press("ctrl+q");
  cancel_and_expect(recorded);

  test_window_press("ctrl+q");
  test_window_answer(QUESTION, "Discard");
  wait_until(!test_window_is_open());
  test_window_close();
}

static void test_what_was_asked_for_waits_until_the_file_is_written(void) {
  g_autoptr(Trace) recorded = open_and_record();
  test_window_drop("Finished", "stored.json");
  test_window_answer(QUESTION, "Save…");
  test_window_choose("/proc/unwritable.json");
  test_window_wait_for("*/proc/unwritable.json*");
  g_assert_true(get_shown_trace() == recorded);

  test_window_drop("Finished", "stored.json");
  test_window_answer(QUESTION, "Save…");
  test_window_choose("kept.json");
  test_window_wait_for("stored.json");
  shell("riffle diagnose kept.json | grep -q commands");

  test_window_press("ctrl+q");
  wait_until(!test_window_is_open());
  test_window_close();
}

static void test_a_program_that_leaves_nothing_keeps_the_recording(void) {
  g_autoptr(Trace) recorded = open_and_record();
  static const char *const cases[][2] = {{"./absent", "Nothing was recorded. *earlier one."},
                                         {"true", "Exit code 0 · 0 calls*earlier one."}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    type_and_record(cases[i][0]);
    test_window_answer(QUESTION, "Discard");
    test_window_wait_for(cases[i][1]);
    g_assert_nonnull(test_window_find("sh, recorded at *"));
    g_assert_true(get_shown_trace() == recorded);
  }
  test_window_click("Save…");
  test_window_choose("saved.json");
  test_window_wait_for_toast("Trace saved");
  test_window_press("ctrl+q");
  wait_until(!test_window_is_open());
  test_window_close();
}

static void test_closing_in_mid_recording_asks(void) {
  test_window_open("");
  type_and_record("sh -c 'exec \"$RIFFLE_PROGRAM\" match " INPUTS " -q -o found.tsv --repeat 100000000'");
  wait_until(page_is_busy(test_window_get_page("Trace")) && trace_get_length(get_shown_trace()) > 0);
  test_window_press("ctrl+q");
  test_window_answer("Discard the Recording?", "Cancel");
  g_assert_true(page_is_busy(test_window_get_page("Trace")));
  test_window_press("Escape");
  test_window_await_task("Trace", RUN_FINISHED);

  test_window_drop("Finished", "stored.json");
  test_window_answer(QUESTION, "Discard");
  test_window_wait_for("stored.json");
  test_window_switch_to("Compare");
  test_window_click("Side by Side");
  test_window_wait_for("A was stopped, so the two do not compare");
  test_window_close();
}

static void assert_earlier_matches_show(const char *end, const char *table) {
  g_autofree char *banner =
      g_strdup_printf("The latest run %s. These are earlier results, of gallery.npy with probes.npy by hamming.", end);
  test_window_wait_for(banner);
  g_assert_nonnull(test_window_find("200 found"));
  g_autofree char *shown = test_window_dup_table();
  assert_contains(table, shown);
}

static void test_a_broken_run_keeps_the_matches(void) {
  test_window_open(INPUTS " --run");
  test_window_expect(RUN_FINISHED);
  Trace *trace = run_get_trace(test_window_get_run());
  g_autofree char *table = harness_dup_contents("expected.tsv");

  test_window_drop("Probes", "absent.npy");
  test_window_fill("k", "3");
  for (int i = 0; i < 2; i++) {
    test_window_run(RUN_FAILED);
    assert_earlier_matches_show("failed", table);
    g_assert_nonnull(test_window_find("*absent.npy*No such file*"));
  }
  g_assert_true(get_shown_trace() == trace);
  test_window_press("ctrl+e");
  test_window_choose("exported.tsv");
  test_window_wait_for_toast("Matches exported");
  assert_same_as_riffle("exported.tsv", INPUTS);
  test_window_click("Show Latest Run");
  test_window_wait_for("Failed to Start");
  g_assert_null(test_window_find("200 found"));

  test_window_drop("Probes", "probes.npy");
  test_window_click("More");
  test_window_fill("Repeat", "100000000");
  test_window_press("ctrl+Return");
  test_window_wait_for("60 found");
  g_assert_null(test_window_find("*arlier results*"));
  test_window_click("Cancel");
  test_window_wait_for("This run was cancelled. *");
  test_window_click("Show Earlier Results");
  assert_earlier_matches_show("was cancelled", table);

  test_window_fill("Repeat", "1");
  test_window_run(RUN_FINISHED);
  g_assert_nonnull(test_window_find("60 found"));
  g_assert_null(test_window_find("*arlier results*"));
  test_window_close();
}

static void test_a_failed_comparison_keeps_the_ranking(void) {
  test_window_open(INPUTS " --device cpu");
  test_window_switch_to("Compare");
  test_window_click("Transfer modes");
  test_window_click("Buffer counts");
  test_window_press("ctrl+Return");
  test_window_await_task("Compare", RUN_FINISHED);
  test_window_drop("Finished", "absent.npy");
  test_window_switch_to("Compare");
  test_window_press("ctrl+Return");
  test_window_wait_for(
      "The latest run failed. These are earlier results, of the buffer counts for gallery.npy with probes.npy.");
  test_window_click("fastest");
  test_window_wait_for("Compared: Buffers *, gallery.npy");
  test_window_wait_for("Change");
  test_window_close();
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  test_window_start();
  test_window_keep_no_runs();
  make_inputs(5000);
  shell("riffle match " INPUTS " -o expected.tsv --trace stored.json");
  g_test_add_func("/losses/every-way-to-lose-a-recording-asks", test_every_way_to_lose_a_recording_asks);
  g_test_add_func("/losses/saving-comes-first", test_what_was_asked_for_waits_until_the_file_is_written);
  g_test_add_func("/losses/an-empty-recording-replaces-nothing",
                  test_a_program_that_leaves_nothing_keeps_the_recording);
  g_test_add_func("/losses/closing-in-mid-recording-asks", test_closing_in_mid_recording_asks);
  g_test_add_func("/losses/a-broken-run-keeps-the-matches", test_a_broken_run_keeps_the_matches);
  g_test_add_func("/losses/a-failed-comparison-keeps-the-ranking", test_a_failed_comparison_keeps_the_ranking);
  return harness_run();
}

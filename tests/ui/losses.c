/* Nothing that took work to get is lost unasked: a recording, or the results before a run that broke. */
#include "desk.h"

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
  wait_until(desk_find_type(trace_view_get_type()));
  TraceView *view = RIFFLE_TRACE_VIEW(desk_find_type(trace_view_get_type()));
  return trace_model_get_trace(timeline_view_get_model(trace_view_get_timeline(view)));
}

static void type_and_record(const char *command) {
  desk_press("ctrl+shift+t");
  desk_fill("Command", command);
  desk_press("Return");
}

static Trace *open_and_record(void) {
  desk_open("");
  type_and_record(PROGRAM);
  const Tracing *tracing = desk_await_task("Trace", RUN_FINISHED);
  g_assert_cmpuint(tracing->report.commands, >, 0);
  return trace_ref(tracing->trace);
}

static void cancel_and_expect(const Trace *recorded) {
  const Task *task = page_get_task(desk_get_page("Trace"));
  desk_answer(QUESTION, "Cancel");
  g_assert_true(desk_is_open());
  g_assert_true(page_get_task(desk_get_page("Trace")) == task);
  g_assert_true(get_shown_trace() == recorded);
}

static void test_every_way_to_lose_a_recording_asks(void) {
  g_autoptr(Trace) recorded = open_and_record();
  desk_drop("Finished", "stored.json");
  cancel_and_expect(recorded);
  desk_press("ctrl+t");
  desk_choose("stored.json");
  cancel_and_expect(recorded);
  desk_press("ctrl+Return");
  cancel_and_expect(recorded);
  desk_press("alt+1");
  desk_click("See a Slow Run");
  cancel_and_expect(recorded);
  desk_press("alt+2");
  desk_press("ctrl+q");
  cancel_and_expect(recorded);

  desk_press("ctrl+q");
  desk_answer(QUESTION, "Discard");
  wait_until(!desk_is_open());
  desk_close();
}

static void test_what_was_asked_for_waits_until_the_file_is_written(void) {
  g_autoptr(Trace) recorded = open_and_record();
  desk_drop("Finished", "stored.json");
  desk_answer(QUESTION, "Save…");
  desk_choose("/proc/unwritable.json");
  desk_wait_for("*/proc/unwritable.json*");
  g_assert_true(get_shown_trace() == recorded);

  desk_drop("Finished", "stored.json");
  desk_answer(QUESTION, "Save…");
  desk_choose("kept.json");
  desk_wait_for("stored.json");
  shell("riffle diagnose kept.json | grep -q commands");

  desk_press("ctrl+q");
  wait_until(!desk_is_open());
  desk_close();
}

static void test_a_program_that_leaves_nothing_keeps_the_recording(void) {
  g_autoptr(Trace) recorded = open_and_record();
  static const char *const cases[][2] = {{"./absent", "Nothing was recorded. *earlier one."},
                                         {"true", "Exit code 0 · 0 calls*earlier one."}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    type_and_record(cases[i][0]);
    desk_answer(QUESTION, "Discard");
    desk_wait_for(cases[i][1]);
    g_assert_nonnull(desk_find("sh, recorded at *"));
    g_assert_true(get_shown_trace() == recorded);
  }
  desk_click("Save…");
  desk_choose("saved.json");
  desk_wait_for_toast("Trace saved");
  desk_press("ctrl+q");
  wait_until(!desk_is_open());
  desk_close();
}

static void test_closing_in_mid_recording_asks(void) {
  desk_open("");
  type_and_record("sh -c 'exec \"$RIFFLE_PROGRAM\" match " INPUTS " -q -o found.tsv --repeat 100000000'");
  wait_until(page_is_busy(desk_get_page("Trace")) && trace_get_length(get_shown_trace()) > 0);
  desk_press("ctrl+q");
  desk_answer("Discard the Recording?", "Cancel");
  g_assert_true(page_is_busy(desk_get_page("Trace")));
  desk_press("Escape");
  desk_await_task("Trace", RUN_FINISHED);

  desk_drop("Finished", "stored.json");
  desk_answer(QUESTION, "Discard");
  desk_wait_for("stored.json");
  desk_switch_to("Compare");
  desk_click("Side by Side");
  desk_wait_for("A was stopped, so the two do not compare");
  desk_close();
}

static void assert_earlier_matches_show(const char *end, const char *table) {
  g_autofree char *banner =
      g_strdup_printf("The latest run %s. These are earlier results, of gallery.npy with probes.npy by hamming.", end);
  desk_wait_for(banner);
  g_assert_nonnull(desk_find("200 found"));
  g_autofree char *shown = desk_dup_table();
  assert_contains(table, shown);
}

static void test_a_broken_run_keeps_the_matches(void) {
  desk_open(INPUTS " --run");
  desk_expect(RUN_FINISHED);
  Trace *trace = run_get_trace(desk_get_run());
  g_autofree char *table = harness_dup_contents("expected.tsv");

  desk_drop("Probes", "absent.npy");
  desk_fill("k", "3");
  for (int i = 0; i < 2; i++) {
    desk_run(RUN_FAILED);
    assert_earlier_matches_show("failed", table);
    g_assert_nonnull(desk_find("*absent.npy*No such file*"));
  }
  g_assert_true(get_shown_trace() == trace);
  desk_press("ctrl+e");
  desk_choose("exported.tsv");
  desk_wait_for_toast("Matches exported");
  assert_same_as_riffle("exported.tsv", INPUTS);
  desk_click("Show Latest Run");
  desk_wait_for("Failed to Start");
  g_assert_null(desk_find("200 found"));

  desk_drop("Probes", "probes.npy");
  desk_click("More");
  desk_fill("Repeat", "100000000");
  desk_press("ctrl+Return");
  desk_wait_for("60 found");
  g_assert_null(desk_find("*arlier results*"));
  desk_click("Cancel");
  desk_wait_for("This run was cancelled. *");
  desk_click("Show Earlier Results");
  assert_earlier_matches_show("was cancelled", table);

  desk_fill("Repeat", "1");
  desk_run(RUN_FINISHED);
  g_assert_nonnull(desk_find("60 found"));
  g_assert_null(desk_find("*arlier results*"));
  desk_close();
}

static void test_a_failed_comparison_keeps_the_ranking(void) {
  desk_open(INPUTS " --device cpu");
  desk_switch_to("Compare");
  desk_click("Transfer modes");
  desk_click("Buffer counts");
  desk_press("ctrl+Return");
  desk_await_task("Compare", RUN_FINISHED);
  desk_drop("Finished", "absent.npy");
  desk_switch_to("Compare");
  desk_press("ctrl+Return");
  desk_wait_for("The latest run failed. These are earlier results, of each --buffers for gallery.npy with probes.npy.");
  desk_click("fastest");
  desk_wait_for("Compared: gallery.npy --buffers *");
  desk_wait_for("Change");
  desk_close();
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  desk_start();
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

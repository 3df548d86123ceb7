/* What the window keeps of a long run or recording, with a capacity so small that it is soon passed. */
#include "test-window.h"

#include "model/history.h"
#include "model/recording.h"
#include "record/tracing.h"
#include "support/units.h"
#include "trace-view/trace-view.h"

#define CAPACITY 1000
#define INPUTS "gallery.npy probes.npy --metric hamming --transfer staged --chunk 32K"
/* The rows of a timeline whose threads and queues stay the same: far fewer than the passes that it takes to fill it. */
#define MAX_LANES 12

static guint64 count_slices(const Timeline *timeline) {
  guint64 count = 0;
  for (guint i = 0; i < timeline_get_lane_count(timeline); i++)
    count += lane_count_between(timeline_get_lane(timeline, i), G_MININT64, G_MAXINT64);
  return count;
}

static void assert_bounded_and_said(Trace *trace) {
  TraceView *view = RIFFLE_TRACE_VIEW(test_window_find_type(trace_view_get_type()));
  TraceModel *model = timeline_view_get_model(trace_view_get_timeline(view));
  wait_until(trace_model_is_complete(model) && trace_view_get_diagnosis(view));
  guint64 dropped = trace_get_dropped(trace);
  g_assert_cmpuint(dropped, >, CAPACITY);
  g_assert_cmpuint(trace_get_length(trace) - dropped, ==, CAPACITY);

  const Timeline *timeline = trace_model_get_timeline(model);
  const EventLog *log = timeline_get_log(timeline);
  guint64 events = event_log_get_next(log) - event_log_get_first(log);
  g_assert_cmpuint(events, <=, CAPACITY);
  g_assert_cmpuint(count_slices(timeline), ==, events);
  g_assert_cmpuint(timeline_get_lane_count(timeline), <=, MAX_LANES);
  g_assert_cmpuint(trace_view_get_diagnosis(view)->commands, <, CAPACITY);

  g_autofree char *loss = g_strconcat(count_text(dropped).text, " records dropped; the timeline starts at *s", NULL);
  g_assert_nonnull(test_window_find(loss));
  test_window_click("Findings*");
  g_autofree char *note = g_strconcat("* ", count_text(dropped).text, " records were dropped*not judged.*", NULL);
  test_window_wait_for(note);
  test_window_click("Events");
  g_autofree char *listed = g_strconcat(count_text(events).text, " events", NULL);
  test_window_wait_for(listed);
}

static void run_far_past_the_capacity(void) {
  g_autoptr(Run) earlier = test_window_get_run() ? run_ref(test_window_get_run()) : NULL;
  test_window_press("ctrl+shift+Return");
  wait_until(test_window_get_run() != earlier);
  wait_until(trace_get_length(run_get_trace(test_window_get_run())) > 5L * CAPACITY);
  test_window_wait_for("* records dropped; the timeline starts at *");
  test_window_press("Escape");
  test_window_expect(RUN_FINISHED);
}

static void test_a_run_until_stopped(void) {
  test_window_open(INPUTS);
  run_far_past_the_capacity();
  assert_bounded_and_said(run_get_trace(test_window_get_run()));

  run_far_past_the_capacity();
  run_far_past_the_capacity();
  GListModel *shelf = G_LIST_MODEL(page_get_session(test_window_get_page("Match"))->shelf);
  g_assert_cmpuint(g_list_model_get_n_items(shelf), ==, 2);

  test_window_run(RUN_FINISHED);
  wait_until(!test_window_find("* records dropped; *"));
  test_window_close();
}

static void test_a_long_program(void) {
  test_window_open("");
  test_window_press("ctrl+shift+t");
  test_window_fill("Command", "sh -c 'exec \"$RIFFLE_PROGRAM\" match " INPUTS " --repeat 1000000'");
  test_window_press("Return");
  test_window_wait_for("* records dropped; the timeline starts at *");
  const Tracing *tracing = (Tracing *)page_get_task(test_window_get_page("Trace"));
  wait_until(trace_get_length(tracing->trace) > 5L * CAPACITY);
  test_window_press("Escape");
  test_window_await_task("Trace", RUN_FINISHED);
  assert_bounded_and_said(tracing->trace);
  test_window_close();
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  test_window_start();
  history_set_capacity(CAPACITY);
  make_inputs(5000);
  g_test_add_func("/history/a-run-until-stopped", test_a_run_until_stopped);
  g_test_add_func("/history/a-long-program", test_a_long_program);
  return harness_run();
}
